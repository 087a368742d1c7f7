"""What a Pipeline returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from PIL import Image

from scube.images.photo import Frame, Photo
from scube.images.write import ImageTarget, write_image
from scube.interfaces import Pixels
from scube.render.canvas import Canvas
from scube.runtime.sessions import Runtime
from scube.seeds.seed import Seed


class Ranked(NamedTuple):
    seed: str
    gain: float


@dataclass(frozen=True)
class Edit:
    """A seed at a strength on a photo. Nothing is rendered until it is needed."""

    source: Photo
    canvas: Canvas
    runtime: Runtime
    seed: Seed | None = None
    strength: float = 0
    styled: Pixels | None = None

    @cached_property
    def first_frame(self) -> Frame:
        return self._render(self.canvas, self.styled)

    @cached_property
    def photo(self) -> Photo:
        """Every frame gets the one seed."""
        if self.strength == 0:
            return self.source
        rest = [self._render(replace(self.canvas, frame=each)) for each in self.source.frames[1:]]
        return replace(self.source, frames=(self.first_frame, *rest), encoded=None)

    def _render(self, canvas: Canvas, styled: Pixels | None = None) -> Frame:
        if self.seed is None:
            return canvas.frame
        with self.runtime.active():
            return canvas.render(self.seed, self.strength, styled)


@dataclass(frozen=True, eq=False)
class Result:
    seed: str | None
    """None when the photo is best left alone."""
    strength: float
    score_before: float
    score_after: float
    gain: float
    """The predicted change towards the goal."""
    fidelity: float
    """An estimate of the content kept: 1 is all of it."""
    _edit: Edit = field(repr=False)
    alternatives: tuple["Result", ...] = field(default=(), repr=False)
    """The runners-up, best first. They were scored on the proxy, and render when first used."""

    @cached_property
    def image(self) -> Image.Image:
        """The picture at the input's size, RGB or RGBA. Of an animation, the first frame."""
        return self._edit.first_frame.to_image()

    @property
    def photo(self) -> Photo:
        """All frames, with the metadata."""
        return self._edit.photo

    @property
    def original(self) -> Photo:
        return self._edit.source

    def save(
        self,
        target: ImageTarget,
        format: str | None = None,
        *,
        overwrite: bool = False,
        keep_private: bool = False,
    ) -> None:
        """Write every frame as sRGB, atomically, with the capture date, copyright and DPI.

        The input file is replaced only with `overwrite`. GPS and serial numbers are dropped
        unless `keep_private` is set.
        """
        write_image(
            self.photo,
            target,
            format,
            untouched=self.strength == 0,
            overwrite=overwrite,
            keep_private=keep_private,
        )
