"""What a Pipeline returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from PIL import Image

from scube.edit import Edit
from scube.images.photo import Photo
from scube.images.write import ImageTarget, write_image
from scube.render.canvas import Rendering
from scube.scene import Scene
from scube.search.choice import Choice
from scube.search.trials import Search


class Ranked(NamedTuple):
    seed: str
    gain: float


@dataclass(frozen=True, eq=False)
class Result:
    """An Edit on a photo. If it crops, all figures are the cropped picture's, before and after."""

    edit: Edit
    score_before: float
    score_after: float
    gain: float
    """The predicted change towards the goal."""
    fidelity: float
    """An estimate of the content kept: 1 is all of it."""
    familiar: bool | None
    """False if the scorer doesn't know such pictures; None if it can't tell."""
    original: Photo = field(repr=False)
    _rendering: Rendering = field(repr=False)
    reason: str | None = None
    """Why the photo was left alone."""
    cut: tuple[str, ...] = ()
    """What the crop couldn't keep whole: any of "faces", "text", "protected" and "subject"."""
    alternatives: tuple[Result, ...] = field(default=(), repr=False)
    """The runners-up, best first. They were scored on the proxy, and render when first used."""

    @classmethod
    def of(
        cls, original: Photo, search: Search, choice: Choice, cut: tuple[str, ...] = ()
    ) -> Result:
        before, trial = search.before, choice.winner
        if trial is None:
            rendering, after = Rendering(search.canvas), (before.score, 0.0, 1.0)
        else:
            rendering = Rendering(search.canvas, trial.seed, trial.strength, choice.frame)
            after = (trial.score, trial.gain, trial.fidelity)
        others = tuple(cls.of(original, search, Choice(each), cut) for each in choice.alternatives)
        figures = (before.score, *after, before.familiar)
        return cls(rendering.edit, *figures, original, rendering, choice.reason, cut, others)

    @property
    def seed(self) -> str | None:
        """None when the photo is best left alone."""
        return self.edit.seed

    @property
    def strength(self) -> float:
        return self.edit.strength

    @property
    def scene(self) -> Scene:
        """The analysis of the picture before the edit, but after the crop."""
        return self._rendering.canvas.scene

    @cached_property
    def image(self) -> Image.Image:
        """The picture at full size, RGB or RGBA. Of an animation, the first frame."""
        return self._rendering.first_frame.to_image()

    @property
    def photo(self) -> Photo:
        """All frames, with the metadata."""
        return self._rendering.photo

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON values, with `crop` and `cut` if it was cropped."""
        names = "seed strength score_before score_after gain fidelity familiar reason"
        figures = {name: getattr(self, name) for name in names.split()}
        crop = self.edit.crop
        return figures | ({"crop": list(crop), "cut": list(self.cut)} if crop else {})

    def save(
        self,
        target: ImageTarget,
        format: str | None = None,
        *,
        overwrite: bool = False,
        keep_private: bool = False,
        quality: int | None = None,
    ) -> tuple[str, ...]:
        """Write every frame atomically, with the capture date, copyright and DPI.

        The input file is replaced only with `overwrite`. GPS and serial numbers are dropped
        unless `keep_private` is set. Returns what else the input had and the output lacks.
        """
        return write_image(
            self.photo,
            target,
            format,
            untouched=self.strength == 0,
            overwrite=overwrite,
            keep_private=keep_private,
            quality=quality,
        )

    def _repr_png_(self) -> bytes:
        from scube.render import notebook

        return notebook.as_png(notebook.result_tiles(self))

    def _repr_html_(self) -> str:
        from scube.render import notebook

        return notebook.as_html(notebook.result_tiles(self))
