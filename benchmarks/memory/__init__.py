"""Benchmarks of the memory. Run one with `python -m threeq.benchmarks.memory.NAME`."""
