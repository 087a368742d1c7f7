"""The graphs that put a float network behind the pixel contract: uint8 in, any size."""

import onnx

from scube_export.onnx_files import parse_graph

_SQUASH = """
squash (uint8[N,H,W,3] images) => (float[N,3,{height},{width}] pixels)
<float level = {{0.003921569}}, int64[2] size = {{{height}, {width}}},
 int64[4] shape = {{-1, 3, {height}, {width}}}>
{{
    levels = Cast<to=1>(images)
    small = scube.Squash(levels, size)
    planes = Reshape(small, shape)
    pixels = Mul(planes, level)
}}
"""

# Strokes are drawn at one area, so their size is relative to the picture.
_TO_WORKING_SIZE = """
to_working_size (uint8[H,W,3] image) => (float[1,3,H,W] original, float[1,3,h,w] photo)
<float level = {0.003921569}>
{
    levels = scube.Planes(image)
    original = Mul(levels, level)
    given = Shape<end=2>(image)
    lengths = Cast<to=1>(given)
    working = scube.WorkingSize(lengths)
    size = Cast<to=7>(working)
    photo = scube.Shrink(original, size)
}
"""

# Only the change is resized, so the picture loses no detail on the way back.
_FROM_WORKING_SIZE = """
from_working_size (float[1,3,H,W] original, float[1,3,h,w] photo, float[1,3,h,w] painted)
    => (uint8[H,W,3] styled)
<float white = {255}>
{
    change = Sub(painted, photo)
    size = Shape<start=2>(original)
    resized = scube.Shrink(change, size)
    result = Add(original, resized)
    levels = Mul(result, white)
    styled = scube.Picture(levels)
}
"""


def squash(height: int, width: int) -> onnx.ModelProto:
    """`images` to `pixels`: N×3×height×width in [0, 1]."""
    return parse_graph(_SQUASH.format(height=height, width=width))


def to_working_size() -> onnx.ModelProto:
    """`image` to `original` and, at the working size, `photo`: 1×3×h×w in [0, 1]."""
    return parse_graph(_TO_WORKING_SIZE)


def from_working_size() -> onnx.ModelProto:
    """`original`, `photo` and its `painted` twin to `styled`."""
    return parse_graph(_FROM_WORKING_SIZE)
