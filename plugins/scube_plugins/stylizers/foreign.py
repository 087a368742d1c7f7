"""Seeds made from any image-to-image ONNX model, such as the paper's one network per seed."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import scube
from scube.render.compositing import SIZE_MULTIPLE

_DTYPES = {"tensor(float)": "float32", "tensor(float16)": "float16", "tensor(uint8)": "uint8"}
_RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))


@dataclass(frozen=True)
class Layout:
    """How a model wants its pixels."""

    channels_first: bool
    batched: bool
    dtype: str
    size: tuple[int, int] | None
    """Height and width, if the model fixes them."""
    input_range: tuple[float, float] = _RANGES[-1]
    output_range: tuple[float, float] = _RANGES[-1]


class OnnxStylizer:
    """A seed has a `model`, and the `layout` that was worked out when it was added."""

    def layout(self, seed: scube.Seed) -> Layout:
        return Layout(**seed.parameters["layout"])

    def stylize(self, image: scube.Pixels, seed: scube.Seed) -> scube.Pixels:
        layout = self.layout(seed)
        values = _run(scube.load_model(seed.file("model")), layout, image)
        if not np.isfinite(values).all():
            raise scube.ModelError(f"the model of seed {seed.name!r} returned NaN")
        black, white = layout.output_range
        levels = np.clip((values - black) * (255 / (white - black)) + 0.5, 0, 255)
        return _resized(levels.astype(np.uint8), image.shape[:2])

    def accepts(self, source: Any) -> bool:
        return isinstance(source, Path) and source.suffix.lower() == ".onnx"

    def make_seed(self, path: Path, name: str) -> scube.Seed:
        model = scube.load_model(path)
        layout = _with_ranges(model, _declared_layout(model))
        return scube.Seed(
            name, "onnx", {"model": model.path, "layout": json.loads(json.dumps(asdict(layout)))}
        )


def _resized(pixels: scube.Pixels, size: tuple[int, ...]) -> scube.Pixels:
    return np.asarray(Image.fromarray(pixels).resize((size[1], size[0]), Image.Resampling.BILINEAR))


def _run(model: scube.OnnxModel, layout: Layout, image: scube.Pixels) -> NDArray[np.float32]:
    size = layout.size or [-(-side // SIZE_MULTIPLE) * SIZE_MULTIPLE for side in image.shape[:2]]
    black, white = layout.input_range
    values = _resized(image, tuple(size)) * np.float32((white - black) / 255) + black
    values = values.transpose(2, 0, 1) if layout.channels_first else values
    values = (values[None] if layout.batched else values).astype(layout.dtype)
    output = model.run(**{model.session.get_inputs()[0].name: values})[0]
    if output.ndim != values.ndim or output.shape[-3 if layout.channels_first else -1] != 3:
        raise scube.ModelError(f"{model.path} returns shape {output.shape}, not an RGB picture")
    output = output[0] if layout.batched else output
    return (output.transpose(1, 2, 0) if layout.channels_first else output).astype(np.float32)


def _declared_layout(model: scube.OnnxModel) -> Layout:
    first, *others = model.session.get_inputs()
    shape = first.shape[-3:]
    if others or len(first.shape) not in (3, 4) or first.type not in _DTYPES or 3 not in shape[::2]:
        raise scube.ModelError(f"{model.path} must take one RGB picture, not {first.shape}")
    channels_first = shape[0] == 3
    height, width = shape[1:] if channels_first else shape[:2]
    size = (height, width) if isinstance(height, int) and isinstance(width, int) else None
    return Layout(channels_first, len(first.shape) == 4, _DTYPES[first.type], size)


def _with_ranges(model: scube.OnnxModel, layout: Layout) -> Layout:
    """ONNX doesn't say whether white is 1 or 255, so a test card decides.

    Fed the wrong range, a model goes blank or burns out. Of the ranges that give a lively picture,
    the same range in and out is the likeliest.
    """
    noise = np.random.default_rng(0).integers(0, 256, (8, 8, 3), dtype=np.uint8)
    card = _resized(noise, (128, 128))
    candidates = []
    for given in _RANGES[-1:] if layout.dtype == "uint8" else _RANGES:
        values = _run(model, replace(layout, input_range=given), card)
        for returned in _RANGES:
            shares = (values - returned[0]) / (returned[1] - returned[0])
            inside = np.mean((shares > -0.02) & (shares < 1.02))
            burnt = np.mean((shares < 0.01) | (shares > 0.99))
            spread = np.clip(shares, 0, 1).std((0, 1)).mean()
            merit = inside - burnt / 2 + min(spread, 0.15) * 4 - abs(shares.mean() - 0.5) / 4
            candidates.append((merit + 0.15 * (given == returned), given, returned))
    usable = [each for each in candidates if np.isfinite(each[0])]
    if not usable:
        raise scube.ModelError(f"{model.path} returns NaN")
    _, given, returned = max(usable)
    return replace(layout, input_range=given, output_range=returned)
