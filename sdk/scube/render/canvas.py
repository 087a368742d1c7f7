"""Applies seeds to one frame: small for the search, full size for the user."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scube.images.photo import Frame
from scube.interfaces import Pixels
from scube.plugins.plugin import Plugin
from scube.render import compositing
from scube.render.masks import Mask
from scube.seeds.seed import Seed


@dataclass(frozen=True)
class Canvas:
    frame: Frame
    stylizers: Mapping[str, Plugin]
    keep_colours: bool = False
    mask: Mask | None = None

    def stylize(self, seed: Seed) -> Pixels:
        """The proxy at full strength."""
        return self._stylize(self.frame.proxy, seed)

    def preview(self, styled: Pixels, strength: float) -> Pixels:
        """The proxy of what `render` would give."""
        edited = compositing.blend(self.frame.proxy, styled, strength)
        if self._proxy_mask is None:
            return edited
        return compositing.protect(edited, self.frame.proxy, self._proxy_mask)

    def render(self, seed: Seed, strength: float, styled: Pixels | None = None) -> Frame:
        """`styled` saves a pass when the search already made it."""
        frame, pixels = self.frame, self.frame.pixels
        if strength == 0:
            return frame
        is_small = compositing.is_own_proxy(pixels)
        if not is_small and getattr(self.stylizers[seed.stylizer].instance, "full_size", False):
            edited = compositing.blend(pixels, self._stylize(frame.visible, seed), strength)
        else:
            styled = self.stylize(seed) if styled is None else styled
            edited = compositing.blend(pixels if is_small else frame.proxy, styled, strength)
            if not is_small:
                edited = compositing.upscale(pixels, frame.proxy, edited)
        # Masks go on at full size, after the edit is enlarged, so their edges get no halo.
        if self.mask is not None:
            mask = compositing.resize_map(self.mask, pixels.shape)
            edited = compositing.protect(edited, pixels, mask)
        if frame.alpha is not None:
            edited = compositing.protect(edited, pixels, (frame.alpha == 0) * np.uint8(255))
        return replace(frame, pixels=edited)

    def _stylize(self, pixels: Pixels, seed: Seed) -> Pixels:
        styled = self.stylizers[seed.stylizer].stylize(pixels, seed)
        return compositing.keep_colours(pixels, styled) if self.keep_colours else styled

    @cached_property
    def _proxy_mask(self) -> Mask | None:
        hidden = None if self.frame.alpha is None else ~self.frame.alpha
        shape = self.frame.proxy.shape
        masks = [compositing.resize_map(m, shape) for m in (self.mask, hidden) if m is not None]
        return np.maximum.reduce(masks) if masks else None
