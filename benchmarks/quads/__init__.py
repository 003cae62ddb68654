"""Measuring quad extractors, and the quad paper's experiments."""
