"""Users' files as they really are: tables in, results out."""

import lazy_loader

# The names are listed once, in __init__.pyi, and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
