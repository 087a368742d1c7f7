"""The graph that puts a float network behind the pixel contract: uint8 in, any size."""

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


def squash(height: int, width: int) -> onnx.ModelProto:
    """`images` to `pixels`: N×3×height×width in [0, 1]."""
    return parse_graph(_SQUASH.format(height=height, width=width))
