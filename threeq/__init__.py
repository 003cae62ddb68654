"""Read what English and Chinese texts imply."""

import pkgutil

import lazy_loader

# Python started in the checkout finds this folder first; the subpackages are in the install.
__path__ = pkgutil.extend_path(__path__, __name__)
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
