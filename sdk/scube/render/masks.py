"""What an edit must spare: the subject, or a user's own mask."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import InputError, unknown_name
from scube.images.photo import Frame
from scube.images.read import ImageSource, read_image
from scube.interfaces import Pixels
from scube.plugins.plugin import Plugin
from scube.render.compositing import resize_map

Mask = NDArray[np.uint8]
"""Height × width. 255 keeps the photo's pixel, 0 lets it be styled."""
Protect = ImageSource | NDArray[np.floating] | NDArray[np.bool_] | None

_SUBJECT_KEPT = 0.9
_GREY_TOLERANCE = 8
_EDGE_RADIUS = 10


def choose_mask(protect: Protect, frame: Frame, saliency: Plugin) -> Mask | None:
    if protect is None:
        return None
    if isinstance(protect, str) and protect == "subject":
        return subject_mask(frame.proxy, saliency)
    if isinstance(protect, str) and protect.isalpha():
        raise InputError(f"{unknown_name('protect', protect, ['subject'])}, or a mask's path")
    mask = _read_mask(protect)
    if mask.shape != frame.pixels.shape[:2]:
        sizes = ["{1}×{0}".format(*each.shape) for each in (mask, frame.pixels)]
        raise InputError(f"the mask is {sizes[0]} but the photo is {sizes[1]}; they must match")
    return mask


def subject_mask(proxy: Pixels, saliency: Plugin) -> Mask:
    """The model's own outline if it has one, or else its map's peaks, snapped to the edges."""
    has_outline = hasattr(saliency.instance, "subject")
    rough = resize_map(saliency.map(proxy, "subject" if has_outline else "saliency"), proxy.shape)
    outline = _snap_to_edges(np.clip((rough - 0.2) / 0.35, 0, 1), proxy)
    return (np.clip((outline - 0.2) / 0.65, 0, 1) * _SUBJECT_KEPT * 255).astype(np.uint8)


def _snap_to_edges(mask: NDArray[np.float32], proxy: Pixels) -> NDArray[np.float32]:
    """A guided filter (He, Sun and Tang) with the colour photo as its guide, solved coarsely."""
    height, width = mask.shape
    coarse = (-(-height // _EDGE_RADIUS), -(-width // _EDGE_RADIUS))

    def local_mean(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return resize_map(np.ascontiguousarray(values), coarse)

    colours = np.ascontiguousarray(proxy.transpose(2, 0, 1)) / np.float32(255)
    mean = np.stack([local_mean(channel) for channel in colours], -1)
    moments = np.stack([local_mean(a * b) for a in colours for b in colours], -1)
    covariance = moments.reshape(*coarse, 3, 3) - mean[..., None] * mean[..., None, :]
    mask_mean = local_mean(mask)
    cross = np.stack([local_mean(channel * mask) for channel in colours], -1)
    cross -= mean * mask_mean[..., None]
    slopes = np.linalg.solve(covariance + np.eye(3) * 5e-4, cross[..., None])[..., 0]
    offset = mask_mean - (slopes * mean).sum(-1)
    terms = zip([*slopes.transpose(2, 0, 1), offset], [*colours, 1], strict=True)
    return np.sum([resize_map(t.astype(np.float32), mask.shape) * by for t, by in terms], axis=0)


def _read_mask(source: Any) -> Mask:
    if isinstance(source, np.ndarray) and source.ndim == 2:
        is_share = source.dtype.kind in "biuf" and ((source >= 0) & (source <= 1)).all()
        if is_share:
            return np.round(source * 255.0).astype(np.uint8)
        if source.dtype == np.uint8:
            return source
        raise InputError(f"a mask array must be bool, uint8 or from 0 to 1; got {source.dtype}")
    frame = read_image(source).frames[0]
    if frame.alpha is not None and frame.alpha.min() < 255:
        return frame.alpha
    if np.ptp(frame.pixels, axis=2).max() > _GREY_TOLERANCE:
        raise InputError(
            "the mask is a colour picture; use white on black, or a cut-out with alpha"
        )
    return _read_mask(frame.pixels[..., 1])
