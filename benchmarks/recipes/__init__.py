"""The recipes of the shipped models. Run one with `python -m threeq.benchmarks.recipes.NAME`."""
