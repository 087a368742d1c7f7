"""Seeds made from any image-to-image ONNX model, such as the paper's one network per seed."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import scube
from scube_plugins.locations import MODELS
from scube_plugins.stylizers.links import TYPES, Step, link

_DTYPES = {"float": "float32", "float16": "float16", "double": "float64", "uint8": "uint8"}
_RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))
_MULTIPLES = (8, 16, 32, 64, 128, 256, 48, 80, 112)
_CARD_SIDE = 128


@dataclass(frozen=True)
class Layout:
    """How a model wants its pixels."""

    channels_first: bool
    batched: bool
    dtype: str
    size: tuple[int, int] | None
    """Height and width, if the model fixes either; 0 stands for any length."""
    input_range: tuple[float, float] = _RANGES[-1]
    output_range: tuple[float, float] = _RANGES[-1]

    def settings(self, multiple: int) -> dict[str, NDArray[np.float32]]:
        """The constants of the graphs before and after the model."""
        values = {
            "fixed": self.size or (0, 0),
            "multiple": multiple,
            "input_range": self.input_range,
            "output_range": self.output_range,
        }
        return {name: np.array(each, np.float32) for name, each in values.items()}


class OnnxStylizer(scube.GraphStylizer):
    """A seed has a `model`, and the `layout` that was worked out when it was added."""

    identity = "onnx 1"
    parameters = dict.fromkeys(("model", "layout"), scube.Parameter())

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        model, layout = _wrapped(scube.load_model(seed.file("model"))), _stored_layout(seed)
        models = [*model.steps, scube.load_model(MODELS / "from_model.onnx")]
        return scube.Graphs(models, layout.settings(model.multiple))

    def accepts(self, source: Path | IO[bytes]) -> bool:
        return str(getattr(source, "name", "")).lower().endswith(".onnx")

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        if not isinstance(source, Path):
            raise scube.InputError("give an ONNX model's path, not an open file")
        model = _wrapped(scube.load_model(source))
        layout = json.loads(json.dumps(asdict(_with_ranges(model))))
        return scube.Seed(name, "onnx", {"model": model.path, "layout": layout})


class _NotANumberError(scube.ModelError):
    """The model ran, but perhaps on the wrong range."""


class _UsersModel(scube.OnnxModel):
    """Refuses an answer that is no picture. The next graph would turn NaN into black."""

    def run(self, /, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        picture, *_ = outputs = super().run(**inputs)
        channels = -3 if self.layout.channels_first else -1
        if np.ndim(picture) != 3 + self.layout.batched or picture.shape[channels] != 3:
            raise scube.ModelError(f"{self.path} returns {np.shape(picture)}, not an RGB picture")
        if not np.isfinite(picture).all():
            raise _NotANumberError(f"{self.path} returns NaN")
        return outputs

    @cached_property
    def layout(self) -> Layout:
        """What the file itself declares."""
        shapes = [each.shape for each in self.session.get_inputs()]
        if len(shapes) != 1 or len(shapes[0]) not in (3, 4) or 3 not in shapes[0][-3::2]:
            raise scube.ModelError(f"{self.path} must take one RGB picture, not {shapes}")
        shape = shapes[0][-3:]
        channels_first = shape[0] == 3
        sides = shape[1:] if channels_first else shape[:2]
        height, width = (max(each, 0) if isinstance(each, int) else 0 for each in sides)
        dtype = self._dtype(self.session.get_inputs()[0])
        size = (height, width) if height or width else None
        return Layout(channels_first, len(shapes[0]) == 4, dtype, size)

    @cached_property
    def steps(self) -> list[scube.OnnxModel]:
        """From `image`, through this model, to `from_users_model`."""
        layout, output = self.layout, self.session.get_outputs()[0]
        inward: list[Step] = []
        outward: list[Step] = [("Cast", "to", TYPES["float32"])]
        if not layout.channels_first:
            inward.append(("Transpose", "perm", [0, 2, 3, 1]))
        if not layout.batched:
            inward.append(("Squeeze", "axes", [0]))
            outward.append(("Unsqueeze", "axes", [0]))
        if not layout.channels_first:
            outward.append(("Transpose", "perm", [0, 3, 1, 2]))
        inward.append(("Cast", "to", TYPES[layout.dtype]))
        axes = 3 + layout.batched
        before = link(
            ("to_users_model", "float32", 4), inward, (self.inputs[0], layout.dtype, axes)
        )
        after = link(
            (output.name, self._dtype(output), axes), outward, ("from_users_model", "float32", 4)
        )
        into = scube.load_model(MODELS / "into_model.onnx")
        return [into, scube.load_model(before), self, scube.load_model(after)]

    @cached_property
    def multiple(self) -> int:
        """What sides must be a multiple of. ONNX doesn't say, so sizes are tried."""
        for multiple in _MULTIPLES:
            odd = _CARD_SIDE // multiple | 1
            card = _card(multiple * odd, multiple * (odd + 2))
            try:
                with suppress(_NotANumberError):
                    self.answer(card, self.layout, multiple)
                return multiple
            except scube.ModelError as error:
                fault = error
        raise fault

    def answer(self, image: scube.Pixels, layout: Layout, multiple: int) -> NDArray[np.float32]:
        """1×3×h×w, in the model's own range."""
        values: dict[str, NDArray[Any]] = {"image": image, **layout.settings(multiple)}
        for step in self.steps:
            values |= step.outputs(**{name: values[name] for name in step.inputs})
        return values["from_users_model"]

    def _dtype(self, value: Any) -> str:
        if dtype := _DTYPES.get(value.type.removeprefix("tensor(").removesuffix(")")):
            return dtype
        raise scube.ModelError(f"{self.path}: {value.name} is a {value.type}, not float or uint8")


@lru_cache(maxsize=128)
def _wrapped(model: scube.OnnxModel) -> _UsersModel:
    return _UsersModel(model.path)


def _stored_layout(seed: scube.Seed) -> Layout:
    """People correct its ranges by hand."""
    with suppress(KeyError, TypeError, ValueError):
        layout = Layout(**seed.parameters["layout"])
        black, white = np.array([layout.input_range, layout.output_range], float).T
        if (black != white).all() and np.shape(layout.size or (0, 0)) == (2,):
            return layout
    raise scube.InputError(
        f"seed {seed.name!r}: its layout is damaged; a range is two different numbers, "
        "or add the model again"
    )


def _card(height: int, width: int) -> scube.Pixels:
    noise = np.random.default_rng(0).integers(0, 256, (8, 8, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(noise).resize((width, height), Image.Resampling.BILINEAR))


def _with_ranges(model: _UsersModel) -> Layout:
    """ONNX doesn't say whether white is 1 or 255, so a test card decides.

    Fed the wrong range, a model goes blank or burns out. Of the ranges that give a lively picture,
    the same range in and out is the likeliest.
    """
    layout, card = model.layout, _card(_CARD_SIDE, _CARD_SIDE)
    candidates = []
    for given in _RANGES[-1:] if layout.dtype == "uint8" else _RANGES:
        try:
            values = model.answer(card, replace(layout, input_range=given), model.multiple)
        except _NotANumberError:
            continue
        for returned in _RANGES:
            shares = (values - returned[0]) / (returned[1] - returned[0])
            inside = np.mean((shares > -0.02) & (shares < 1.02))
            burnt = np.mean((shares < 0.01) | (shares > 0.99))
            spread = np.clip(shares, 0, 1).std((2, 3)).mean()
            merit = inside - burnt / 2 + min(spread, 0.15) * 4 - abs(shares.mean() - 0.5) / 4
            candidates.append((merit + 0.15 * (given == returned), given, returned))
    if not candidates:
        raise scube.ModelError(f"{model.path} returns NaN")
    _, given, returned = max(candidates)
    return replace(layout, input_range=given, output_range=returned)
