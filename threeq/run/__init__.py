"""One run of `threeq analyze`: its source, progress, journal and results."""
