"""Where people look, which regions move the score under any Scorer, and what an edit changed."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from scube.edit import Edit
from scube.errors import InputError
from scube.images.photo import Photo
from scube.interfaces import Map, Pixels
from scube.render import compositing, drawing, notebook
from scube.result import Result
from scube.review.changes import Change, attention_share, describe_changes, measure_changes
from scube.scene import Scene
from scube.search.objective import Objective

if TYPE_CHECKING:
    from scube.pipeline import Pipeline, Source

_GRID = 7
_REACH = 1.1
"""The radius of each hidden patch, in grid cells."""
_DRAWN_SIDE = 1280
_NOTEBOOK_SIZE = (400, 400)


@dataclass(frozen=True, eq=False)
class Explanation:
    """Of one picture. Its maps have the proxy's size."""

    scene: Scene = field(repr=False)
    score: float
    _objective: Objective = field(repr=False)
    after: Explanation | None = None
    """The same for the edited picture, if an edit was given."""

    @property
    def photo(self) -> Photo:
        return self.scene.photo

    @property
    def saliency(self) -> Map:
        return self.scene.saliency

    @cached_property
    def influence(self) -> Map:
        """How far the score falls when a region is hidden. Negative regions hold it down."""
        with self.scene.analysers.runtime.active():
            return _occlude(self.scene.image, self._objective)

    @cached_property
    def changes(self) -> dict[str, Change]:
        """Each measure before and after the edit, from 0 to 1."""
        with self.scene.analysers.runtime.active():
            return measure_changes(self.scene, self.after.scene) if self.after else {}

    @property
    def summary(self) -> str:
        """What was measured, in a sentence or two."""
        if self.after:
            return describe_changes(Change(self.score, self.after.score), self.changes)
        subject = self.scene.subject
        return (
            f"The predicted score is {self.score:.3f}. The subject covers {subject.mean():.0%} of "
            f"the picture, and draws {attention_share(self.saliency, subject):.0%} of the "
            "predicted attention."
        )

    @property
    def attention_image(self) -> Image.Image:
        return drawing.heat_overlay(self._backdrop, self.saliency)

    @property
    def influence_image(self) -> Image.Image:
        return drawing.signed_overlay(self._backdrop, self.influence)

    @property
    def image(self) -> Image.Image:
        """The photo beside both overlays, or with an edit, attention before and after it."""
        return drawing.contact_sheet(self._tiles, columns=2 if self.after else None)

    def to_dict(self) -> dict[str, Any]:
        figures = {"score": self.score, "summary": self.summary}
        if not self.after:
            return figures
        changes = {name: change._asdict() for name, change in self.changes.items()}
        return figures | {"score_after": self.after.score, "changes": changes}

    def _repr_png_(self) -> bytes:
        return notebook.as_png(self._tiles)

    def _repr_html_(self) -> str:
        tiles = [
            (ImageOps.contain(picture, _NOTEBOOK_SIZE), words) for picture, words in self._tiles
        ]
        return f"<p>{escape(self.summary)}</p>{notebook.as_html(tiles)}"

    @property
    def _tiles(self) -> list[tuple[Image.Image, str]]:
        if self.after:
            return [
                (self._backdrop, f"Before: predicted score {self.score:.3f}"),
                (self.after._backdrop, f"After: predicted score {self.after.score:.3f}"),
                (self.attention_image, "Where people look, before"),
                (self.after.attention_image, "Where people look, after"),
            ]
        return [
            (self._backdrop, f"Predicted score {self.score:.3f}"),
            (self.attention_image, "Where people look"),
            (self.influence_image, "Orange raises the score, blue lowers it"),
        ]

    @cached_property
    def _backdrop(self) -> Image.Image:
        return Image.fromarray(self.photo.reduced(_DRAWN_SIDE).frames[0].visible)


def explain(
    pipeline: Pipeline, image: Source | Result, edit: Edit | Result | Source | None = None
) -> Explanation:
    """`Pipeline.explain`."""
    if isinstance(image, Result):
        image, edit = image.original, image
    if isinstance(edit, Edit):
        edit = pipeline.apply(image, edit)
    if isinstance(edit, Result):
        image, edit = edit.scene, edit.image

    scene = pipeline.analyse(image)
    after = None if edit is None else explain(pipeline, edit)
    if after:
        (width, height), (new_width, new_height) = scene.photo.size, after.photo.size
        if abs(width * new_height / (height * new_width) - 1) > 0.02:
            raise InputError(
                f"the edited picture is {new_width}×{new_height} but the photo is "
                f"{width}×{height}; give one of the same shape, or an Edit with its crop"
            )
    return Explanation(scene, pipeline.score(scene), pipeline.objective, after)


def _occlude(proxy: Pixels, objective: Objective) -> NDArray[np.float32]:
    """Occlusion: fade one soft patch at a time to a featureless grey haze, and score again."""
    height, width, _ = proxy.shape
    haze = Image.fromarray(proxy).filter(ImageFilter.GaussianBlur(max(height, width) / 6))
    featureless = np.asarray(haze) // 2 + np.uint8(64)
    rows, columns = (
        np.clip(2 * (_REACH - np.abs(offsets)), 0, 1).astype(np.float32)
        for offsets in (
            (np.arange(length) + 0.5) * _GRID / length - np.arange(_GRID)[:, None] - 0.5
            for length in (height, width)
        )
    )
    (before,) = objective.score([proxy])
    drops = np.empty((_GRID, _GRID), np.float32)
    for index, row in enumerate(rows):
        masks = [(np.outer(row, column) * 255).astype(np.uint8) for column in columns]
        hidden = [compositing.protect(proxy, featureless, mask) for mask in masks]
        drops[index] = before - np.array(objective.score(hidden))
    return np.array(Image.fromarray(drops).resize((width, height), Image.Resampling.BICUBIC))
