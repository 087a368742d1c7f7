"""A decoded photo."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scube.images.metadata import Metadata
from scube.interfaces import Pixels
from scube.render import compositing

_BACKDROP = 128


@dataclass(frozen=True, eq=False)
class Frame:
    """One upright sRGB picture: a still, a page, or a frame of an animation."""

    pixels: Pixels
    alpha: NDArray[np.uint8] | None = None
    milliseconds: float | None = None
    """None outside an animation, and for its poster, which comes after its last frame."""

    @cached_property
    def visible(self) -> Pixels:
        """The pixels over a grey backdrop, so that hidden ones affect nothing."""
        if self.alpha is None:
            return self.pixels
        backdrop = np.broadcast_to(np.uint8(_BACKDROP), self.pixels.shape)
        return compositing.protect(self.pixels, backdrop, ~self.alpha)

    @cached_property
    def proxy(self) -> Pixels:
        """The working copy that plugins see."""
        return compositing.shrink(self.visible)

    def to_image(self) -> Image.Image:
        image = Image.fromarray(self.pixels)
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        return image


class Original(NamedTuple):
    """A file, and the very frames that it was decoded to."""

    content: bytes
    frames: tuple[Frame, ...]


@dataclass(frozen=True, eq=False)
class Photo:
    """What `read_image` returns. Pass it to several calls to decode a file only once."""

    frames: tuple[Frame, ...] = field(repr=False)
    format: str | None = None
    metadata: Metadata = field(default_factory=Metadata, repr=False)
    plays: int = 1
    """How often an animation plays; 0 is for ever."""
    path: Path | None = None
    extras: tuple[str, ...] = ()
    """What the file holds beyond these frames, in words: "HDR", "motion video" and so on."""
    lossy: bool = False
    encoded: Original | None = field(default=None, repr=False)
    """The source file. A copy of the photo with other frames doesn't have it."""

    def __post_init__(self) -> None:
        if self.encoded and self.encoded.frames != self.frames:
            object.__setattr__(self, "encoded", None)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        height, width, _ = self.frames[0].pixels.shape
        return width, height

    @property
    def image(self) -> Image.Image:
        """The first frame, RGB or RGBA."""
        return self.frames[0].to_image()

    def reduced(self, longest: int) -> Photo:
        """A smaller still for previews. It shares this photo's proxy, so it gets the same edit."""
        image = self.image
        image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
        alpha = np.asarray(image.getchannel("A")) if image.mode == "RGBA" else None
        frame = Frame(np.asarray(image.convert("RGB")), alpha)
        if not compositing.is_own_proxy(frame.pixels):
            vars(frame)["proxy"] = self.frames[0].proxy
        return Photo((frame,))
