"""Make photos more memorable while keeping what they show.

    result = scube.enhance("photo.jpg")
    result.save("memorable.jpg")

`__init__.pyi` lists the names. They load on first use, so importing scube loads no model.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
