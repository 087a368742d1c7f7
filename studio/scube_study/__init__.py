"""Test edits on people with the repeat-detection memory game: make, serve, simulate, analyse."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
