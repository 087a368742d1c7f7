"""The pictures that the page shows beside the edit itself, and their encoding."""

import base64
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from fastapi import Response
from PIL import Image, ImageOps

import scube
from scube_studio.photos import Frame

EXAMPLE = Path(__file__).parent / "static" / "example.jpg"

_THUMBNAIL_SIDE = 400
_SWATCH_SIDE = 192


def encoded(image: Image.Image) -> Response:
    format = "PNG" if image.mode == "RGBA" else "JPEG"
    image.save(file := BytesIO(), format, quality=92, subsampling=0, compress_level=1)
    return Response(file.getvalue(), media_type=Image.MIME[format])


def data_url(image: Image.Image) -> str:
    file = encoded(image)
    return f"data:{file.media_type};base64,{base64.b64encode(file.body).decode()}"


def thumbnail(image: Image.Image) -> Image.Image:
    small = image.copy()
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    return small


def protected(pipeline: scube.Pipeline, frame: Frame) -> Image.Image:
    """The photo under a veil, which the renderer lifts exactly where it would spare an edit."""
    veil = scube.Seed.from_function(_veil)
    return pipeline.stylize(frame.scene, veil, protect=frame.options["protect"])


def _veil(pixels: scube.Pixels) -> scube.Pixels:
    grey = Image.fromarray(pixels).convert("L")
    return np.asarray(ImageOps.colorize(ImageOps.equalize(grey), "#120e28", "#6a62a6"))


def swatch(pipeline: scube.Pipeline, seed: scube.Seed) -> Image.Image:
    """A painting's brushwork. Any other seed shows what it does to a test card."""
    tile = seed.parameters.get("tile")
    if seed.stylizer != "painter" or tile is None:
        return pipeline.stylize(_test_card(pipeline), seed)
    return scube.read_image(tile).reduced(_SWATCH_SIDE).image


@lru_cache(maxsize=1)
def _test_card(pipeline: scube.Pipeline) -> scube.Scene:
    """Muted hues, from light to dark, over steps of grey."""
    down, across = np.mgrid[:_SWATCH_SIDE, :_SWATCH_SIDE] / _SWATCH_SIDE
    steps = down > 0.75
    hue, saturation = np.floor(across * 6) / 7 + 0.03, np.where(steps, 0, 0.45)
    value = np.where(steps, np.floor(across * 6) / 5.5, 0.95 - 0.6 * down)
    channels = [Image.fromarray(np.uint8(255 * each)) for each in (hue, saturation, value)]
    return pipeline.analyse(Image.merge("HSV", channels).convert("RGB"))
