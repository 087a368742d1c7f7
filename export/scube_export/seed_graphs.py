"""Each kind of data-only seed, as graphs from `image` to `styled` that any host can run."""

from dataclasses import dataclass, field

import numpy as np
import onnx
from numpy.typing import NDArray

import scube
from scube.render.compositing import SIZE_MULTIPLE
from scube_export.onnx_files import parse_graph, stamped
from scube_plugins.stylizers.foreign import Layout, OnnxStylizer
from scube_plugins.stylizers.lut import LutStylizer

_LUT = """
lut (uint8[H,W,3] image, float[B,G,R,3] table) => (uint8[H,W,3] styled)
<int64[1] first = {0}, int64[2] leading = {0, 1}, int64[2] unit = {0, 2}, float one = {1},
 float half_range = {127.5}, float level = {0.003921569}>
{
    levels = Cast<to=1>(image)
    doubled = Div(levels, half_range)
    positions = Sub(doubled, one)
    grid = Unsqueeze(positions, leading)
    channels = Transpose<perm=[3,0,1,2]>(table)
    cube = Unsqueeze(channels, first)
    sampled = GridSample<align_corners=1, padding_mode="border">(cube, grid)
    planes = Squeeze(sampled, unit)
    colours = Transpose<perm=[1,2,0]>(planes)
    styled = QuantizeLinear(colours, level)
}
"""

_INTO_MODEL = """
into_model (uint8[H,W,3] image) => ({type}[{shape}] tensor)
<int64[1] first = {{0}}>
{{
    given = Shape<end=2>(image)
    padded = Add(given, round_up)
    multiples = Div(padded, multiple)
    rounded = Mul(multiples, keep)
    size = Add(rounded, fixed)
    levels = Cast<to=1>(image)
    planes = Transpose<perm=[2,0,1]>(levels)
    batch = Unsqueeze(planes, first)
    leading = Shape<end=2>(batch)
    sizes = Concat<axis=0>(leading, size)
    resized = Resize<mode="linear", antialias=1>(batch, , , sizes)
    scaled = Mul(resized, scale)
    values = Add(scaled, black)
    ordered = Transpose<perm={order}>(values)
    shaped = {reshape}
    tensor = Cast<to={type_code}>(shaped)
}}
"""

_FROM_MODEL = """
from_model (uint8[H,W,3] image, {type}[{shape}] tensor) => (uint8[H,W,3] styled)
<int64[1] first = {{0}}, float zero = {{0}}, float one = {{1}}, float white = {{255}}>
{{
    values = Cast<to=1>(tensor)
    batch = {reshape}
    planes = Transpose<perm={order}>(batch)
    shifted = Sub(planes, black)
    scaled = Mul(shifted, scale)
    levels = Clip(scaled, zero, white)
    size = Shape<end=2>(image)
    leading = Shape<end=2>(levels)
    sizes = Concat<axis=0>(leading, size)
    resized = Resize<mode="linear", antialias=1>(levels, , , sizes)
    single = Squeeze(resized, first)
    colours = Transpose<perm=[1,2,0]>(single)
    styled = QuantizeLinear(colours, one)
}}
"""


@dataclass(frozen=True)
class SeedGraphs:
    """Models to run in order, each fed by name from `image`, `constants` and earlier outputs."""

    models: list[bytes]
    constants: dict[str, NDArray[np.float32]] = field(default_factory=dict)


def seed_graphs(seed: scube.Seed, stylizer: object) -> SeedGraphs | None:
    """None when the seed needs Python code."""
    if isinstance(stylizer, LutStylizer):
        lut = stamped(parse_graph(_LUT), {"kind": "pixels"})
        return SeedGraphs([lut], {"table": seed.array("table")})
    if isinstance(stylizer, OnnxStylizer):
        model = onnx.load_from_string(seed.file("model").read_bytes())
        return SeedGraphs(_adapted(onnx.compose.add_prefix(model, "seed/"), stylizer.layout(seed)))
    return None


def _adapted(model: onnx.ModelProto, layout: Layout) -> list[bytes]:
    """The model stays a file of its own, so that its opset needs no converting."""
    weights = {weight.name for weight in model.graph.initializer}
    entrance = next(value for value in model.graph.input if value.name not in weights)

    def adapter(
        source: str,
        tensor: onnx.ValueInfoProto,
        order: list[int],
        reshape: str,
        **constants: object,
    ) -> bytes:
        code = tensor.type.tensor_type.elem_type
        text = source.format(
            type=onnx.TensorProto.DataType.Name(code).lower(),
            type_code=code,
            shape=",".join("?" * (3 + layout.batched)),
            order=[0, 1, 2, 3] if layout.channels_first else order,
            reshape=reshape,
        )
        arrays = {name: np.asarray(value) for name, value in constants.items()}
        graph = parse_graph(text.replace("tensor", f'"{tensor.name}"'), **arrays)
        return stamped(graph, {"kind": "pixels"})

    (in_black, in_white), (out_black, out_white) = layout.input_range, layout.output_range
    before = adapter(
        _INTO_MODEL,
        entrance,
        [0, 2, 3, 1],
        "Identity(ordered)" if layout.batched else "Squeeze(ordered, first)",
        round_up=SIZE_MULTIPLE - 1,
        multiple=SIZE_MULTIPLE,
        keep=0 if layout.size else SIZE_MULTIPLE,
        fixed=layout.size or (0, 0),
        scale=np.float32((in_white - in_black) / 255),
        black=np.float32(in_black),
    )
    after = adapter(
        _FROM_MODEL,
        model.graph.output[0],
        [0, 3, 1, 2],
        "Identity(values)" if layout.batched else "Unsqueeze(values, first)",
        scale=np.float32(255 / (out_white - out_black)),
        black=np.float32(out_black),
    )
    return [before, model.SerializeToString(), after]
