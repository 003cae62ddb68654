"""Studies of the embedded model. Run one with `python -m threeq.benchmarks.embedded.NAME`."""
