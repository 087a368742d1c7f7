"""The graphs that put a float network behind the pixel contract: uint8 in, any size."""

import numpy as np
import onnx

from scube.render.compositing import WORKING_SIDE
from scube_export.onnx_files import parse_graph
from scube_export.pixel_graphs import WORKING_LENGTHS

_SQUASH = """
squash (uint8[N,H,W,3] images) => (float[N,3,h,w] pixels)
<float level = {0.003921569}>
{
    count = Shape<end=1>(images)
    sizes = Concat<axis=0>(count, size)
    small = Resize<mode="linear", antialias=1>(images, , , sizes)
    planes = Transpose<perm=[0,3,1,2]>(small)
    levels = Cast<to=1>(planes)
    pixels = Mul(levels, level)
}
"""

# Strokes are drawn at one area, so their size is relative to the picture. `side` has a default.
_TO_WORKING_SIZE = f"""
to_working_size (uint8[H,W,3] image, float side)
    => (uint8[1,H,W,3] images, float[1,3,H,W] original, float[1,3,h,w] photo)
<int64[1] first = {{0}}, int64[2] leading = {{1, 3}}, float level = {{0.003921569}}>
{{
    images = Unsqueeze(image, first)
    planes = Transpose<perm=[0,3,1,2]>(images)
    levels = Cast<to=1>(planes)
    original = Mul(levels, level)
    {WORKING_LENGTHS}
    working = Cast<to=7>(limited)
    sizes = Concat<axis=0>(leading, working)
    photo = Resize<mode="cubic", antialias=1, cubic_coeff_a=-0.5>(original, , , sizes)
}}
"""

# Only the change is resized, so the picture loses no detail on the way back.
_FROM_WORKING_SIZE = """
from_working_size (float[1,3,H,W] original, float[1,3,h,w] photo, float[1,3,h,w] painted)
    => (uint8[H,W,3] styled)
<int64[1] first = {0}, float level = {0.003921569}>
{
    change = Sub(painted, photo)
    sizes = Shape(original)
    resized = Resize<mode="cubic", antialias=1, cubic_coeff_a=-0.5>(change, , , sizes)
    result = Add(original, resized)
    levels = QuantizeLinear(result, level)
    planes = Squeeze(levels, first)
    styled = Transpose<perm=[1,2,0]>(planes)
}
"""

_AS_BATCH = """
as_batch (float[D] style) => (float[1,D] styles)
<int64[1] first = {0}>
{
    styles = Unsqueeze(style, first)
}
"""


def squash(height: int, width: int) -> onnx.ModelProto:
    """`images` to `pixels`: N×3×height×width in [0, 1]."""
    return parse_graph(_SQUASH, size=np.array([height, width, 3], np.int64))


def to_working_size() -> onnx.ModelProto:
    return parse_graph(_TO_WORKING_SIZE, side=np.array(WORKING_SIDE, np.float32))


def around_painter(painter: onnx.ModelProto) -> list[onnx.ModelProto]:
    return [parse_graph(_AS_BATCH), painter, parse_graph(_FROM_WORKING_SIZE)]
