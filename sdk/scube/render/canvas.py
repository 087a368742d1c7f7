"""The one renderer: small for the search, full size for the user, and every page of a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.edit import Edit
from scube.errors import InputError
from scube.images.photo import Frame, Photo
from scube.interfaces import Painted, Pixels
from scube.plugins.plugin import Looks, Plugin
from scube.render import compositing
from scube.render.masks import draw_mask
from scube.render.regions import Box
from scube.scene import Scene
from scube.seeds.seed import Seed


@dataclass(frozen=True)
class Draft:
    """A seed at one strength, before masks."""

    painted: Painted
    share: float
    """How much of it is blended into the photo: all, if the seed rendered the strength itself."""


class Canvas:
    """A Scene under an Edit's colours, masks and crop, on which any seed can be drawn."""

    def __init__(
        self, scene: Scene, edit: Edit, stylizers: Mapping[str, Plugin], window: Box
    ) -> None:
        """`scene` shows the `window` of the photo that the Edit was made for."""
        self.scene, self.edit, self.stylizers, self.window = scene, edit, stylizers, window
        self._looks: dict[str, Looks] = {}
        self._proxy_mask: NDArray[np.uint8] | None = None

    @classmethod
    def of(cls, scene: Scene, edit: Edit, stylizers: Mapping[str, Plugin]) -> Canvas:
        edit.check_fits(scene.photo.size)
        whole = Box(0, 0, *scene.photo.size)
        if edit.crop and edit.crop != whole:
            scene = scene.of_frames(*_cropped(scene.photo, edit.crop))
        return cls(scene, edit, stylizers, edit.crop or whole)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_looks": {}}

    def drafts(self, seed: Seed) -> Callable[[float], Draft]:
        """The seed on the proxy, by strength. One whose strengths are blends is stylized once."""
        if seed.stylizer not in self._looks:
            self._looks[seed.stylizer] = self.stylizers[seed.stylizer].prepare(self.scene)
        return _by_strength(self._looks[seed.stylizer](seed))

    def preview(self, draft: Draft) -> Pixels:
        """The proxy of what `render` would give."""
        proxy, alpha = self.scene.image, self.scene.frame.alpha
        edited = self._blended(proxy, draft.painted.image, draft.share)
        if not self.edit.protect and alpha is None:
            return edited
        if self._proxy_mask is None:
            hidden = 0 if alpha is None else compositing.resize_map(~alpha, proxy.shape)
            self._proxy_mask = np.maximum(self._mask(proxy), hidden)
        return compositing.protect(edited, proxy, self._proxy_mask)

    def render(self, seed: Seed, strength: float, draft: Draft | None = None) -> Frame:
        """The first frame at full size. `draft` saves a pass when the search already made it."""
        frame, pixels = self.scene.frame, self.scene.frame.pixels
        with self.scene.analysers.runtime.active():
            edited = self._at_full_size(seed, strength, draft)
            # Masks go on after the edit is enlarged, so their edges get no halo.
            if self.edit.protect:
                edited = compositing.protect(edited, pixels, self._mask(pixels))
            if frame.alpha is not None:
                edited = compositing.protect(edited, pixels, (frame.alpha == 0) * np.uint8(255))
        return replace(frame, pixels=edited)

    def for_page(self, frame: Frame) -> Canvas:
        """Each page is analysed for itself. Boxes and masks stretch to its size."""
        return Canvas(self.scene.of_frames(frame), self.edit, self.stylizers, self.window)

    def _at_full_size(self, seed: Seed, strength: float, draft: Draft | None) -> Pixels:
        frame, stylizer = self.scene.frame, self.stylizers[seed.stylizer]
        is_small = compositing.is_own_proxy(frame.pixels)
        if not is_small and stylizer.full_size:
            draft = _by_strength(stylizer.prepare(self.scene.at_full_size())(seed))(strength)
            return self._blended(frame.pixels, draft.painted.image, draft.share)
        draft = draft or self.drafts(seed)(strength)
        styled, enlarge = draft.painted
        if is_small:
            return self._blended(frame.pixels, styled, draft.share)
        if enlarge:
            return self._blended(frame.pixels, enlarge(frame.visible), draft.share)
        edited = self._blended(frame.proxy, styled, draft.share)
        return compositing.upscale(frame.pixels, frame.proxy, edited)

    def _blended(self, photo: Pixels, styled: Pixels, share: float) -> Pixels:
        if self.edit.keep_colours:
            styled = compositing.keep_colours(photo, styled)
        return styled if share == 1 else compositing.blend(photo, styled, share)

    def _mask(self, picture: Pixels) -> NDArray[np.uint8]:
        return draw_mask(self.edit.protect, self.scene, self.window, picture.shape)


@dataclass(eq=False)
class Rendering:
    """One seed and strength on a Canvas. Nothing is drawn until it is needed."""

    canvas: Canvas
    seed: Seed | None = None
    strength: float = 0
    _first: Frame | None = None
    _photo: Photo | None = None

    @property
    def edit(self) -> Edit:
        name = self.seed.name if self.seed else None
        return replace(self.canvas.edit, seed=name, strength=self.strength)

    @property
    def first_frame(self) -> Frame:
        if self.seed is None or self.strength == 0:
            return self.canvas.scene.frame
        self._first = self._first or self.canvas.render(self.seed, self.strength)
        return self._first

    @property
    def photo(self) -> Photo:
        """Every frame gets the one seed."""
        source = self.canvas.scene.photo
        if self.seed is None or self.strength == 0:
            return source
        if self._photo is None:
            pages = map(self.canvas.for_page, source.frames[1:])
            rest = [page.render(self.seed, self.strength) for page in pages]
            self._photo = replace(source, frames=(self.first_frame, *rest))
        return self._photo


def _by_strength(look: Painted | Callable[[float], Painted]) -> Callable[[float], Draft]:
    if isinstance(look, Painted):
        return lambda strength: Draft(look, strength)
    return lambda strength: Draft(look(strength), 1)


def _cropped(photo: Photo, box: Box) -> list[Frame]:
    if len({frame.pixels.shape for frame in photo.frames}) > 1:
        raise InputError(
            "the pages differ in size, so one crop can't fit them; crop each by itself"
        )
    return [
        replace(
            frame,
            pixels=np.ascontiguousarray(frame.pixels[box.slices]),
            alpha=None if frame.alpha is None else np.ascontiguousarray(frame.alpha[box.slices]),
        )
        for frame in photo.frames
    ]
