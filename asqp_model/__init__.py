"""Extractors of (aspect, category, opinion, polarity) quads."""

import lazy_loader

# The names are listed once, in __init__.pyi, and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
