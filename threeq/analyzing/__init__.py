"""The parts of `Analyzer`."""
