"""The painter's graphs that have no twin in PyTorch: its ends, and its way to full size."""

import numpy as np
import onnx

from scube_export import impasto
from scube_export.onnx_files import parse_graph
from scube_training.stylizer.brushwork import BLOCK
from scube_training.stylizer.photos import RULER_RANGE, SIDE_PER_BLOCK, SMALLEST_SIDE

_EDGES = 0.014
"""How far a level of the photo's own detail moves a pixel between the paint's two tones."""
_AXIS = (0.75, 0.6, -0.35)
"""Two tones differ along this. Warm counts as light, so strokes of one lightness get edges too."""

# What `sketch_inputs` does in training.
_BEFORE_SKETCH = f"""
before_sketch (uint8[H,W,3] image, float[H,W] subject, float[H,W] faces, float[H,W] skin,
    float[H,W] text) => (float[1,3,h,w] photo, float[1,4,h,w] maps, float[n] ruler)
<int64[2] leading = {{1, 4}}, int64[6] elsewhere = {{0, 0, 0, 0, 0, 0}},
 float level = {{0.003921569}}, float half = {{0.5}}, float one = {{1}},
 float block = {{{BLOCK}}}, float unit = {{{SIDE_PER_BLOCK}}}, float least = {{{SMALLEST_SIDE}}},
 float fewest = {{{RULER_RANGE[0]}}}, float most = {{{RULER_RANGE[1]}}}>
{{
    size = Shape<end=2>(image)
    lengths = Cast<to=1>(size)
    enough = Clip(lengths, least)
    fractions = Div(enough, block)
    blocks = Ceil(fractions)
    whole = Mul(blocks, block)
    missing = Sub(whole, lengths)
    after = Cast<to=7>(missing)
    pads = Concat<axis=0>(elsewhere, after)

    planes = scube.Planes(image)
    shares = Mul(planes, level)
    photo = Pad<mode="edge">(shares, pads)
    listed = Concat<axis=0>(subject, faces, skin, text)
    shape = Concat<axis=0>(leading, size)
    stacked = Reshape(listed, shape)
    maps = Pad<mode="edge">(stacked, pads)

    area = ReduceProd<keepdims=0>(lengths)
    side = Sqrt(area)
    exact = Div(side, unit)
    raised = Add(exact, half)
    wanted = Floor(raised)
    count = Clip(wanted, fewest, most)
    end = Add(count, half)
    ruler = Range(one, end, one)
}}
"""

_BEFORE_PAINT = """
before_paint (uint8[S,S,3] tile) => (float[1,3,S,S] tile_planes)
<float level = {0.003921569}>
{
    planes = scube.Planes(tile)
    tile_planes = Mul(planes, level)
}
"""

_AFTER_PAINT = """
after_paint (uint8[H,W,3] image, float[1,3,h,w] painted, float[1,1,h,w] padded_cover)
    => (uint8[H,W,3] styled, float[1,1,H,W] covered)
<int64[2] corner = {0, 0}, int64[2] axes = {2, 3}, float white = {255}>
{
    size = Shape<end=2>(image)
    covered = Slice(padded_cover, corner, size, axes)
    cut = Slice(painted, corner, size, axes)
    levels = Mul(cut, white)
    styled = scube.Picture(levels)
}
"""

# Near each pixel, the painting is a mix of a darker and a lighter colour. At full size the mix is
# made steeper, and impasto and the photo's own edges decide where it flips, so strokes get crisp,
# ragged ends in place of a blur. Where there is no paint, the photo's detail is kept whole.
# Rounding is folded into the darker colour.
_PRIME = f"""
prime (uint8[h,w,3] image, uint8[h,w,3] styled, float[1,1,h,w] covered, float height, float width)
    => (float[1,8,h,w] layers, float[G,W] grain)
<int64[1] first = {{0}}, int64[2] leading = {{0, 1}},
 int64[1] second = {{1}}, float[1,3] axis = {{{str(_AXIS)[1:-1]}}},
 float zero = {{0}}, float half = {{0.5}},
 float one = {{1}}, float contrast = {{0.24}}, float least = {{0.01}}, float most = {{0.99}},
 float faint = {{2.5}}, float steep = {{1.9}}, float hidden = {{0.85}}, float edges = {{{_EDGES}}},
 float sheets = {{3.5}}, float largest = {{1280}},
 float deviation = {{{1 / impasto.LEVELS_PER_DEVIATION}}}>
{{
    photo = scube.Planes(image)
    painted = scube.Planes(styled)

    mean = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(painted)
    excess = Sub(painted, mean)
    lighter = scube.Weigh(excess, axis)
    odds = Mul(lighter, contrast)
    chance = Sigmoid(odds)
    is_light = Clip(chance, least, most)
    weighted = Mul(painted, is_light)
    lights = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(weighted)
    share = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(is_light)
    rest = Sub(one, share)
    light = Div(lights, share)
    lead = Sub(light, mean)
    span = Div(lead, rest)

    step = scube.Weigh(span, axis)
    rise = Relu(step)
    damped = Add(rise, faint)
    ratio = Div(lighter, damped)
    place = Add(ratio, share)
    tone = Clip(place, zero, one)
    to_light = Mul(span, covered)
    lost = Mul(covered, hidden)
    slope = Sub(one, lost)
    mixed = Mul(to_light, tone)
    detail = Mul(photo, slope)
    explained = Add(mixed, detail)
    exact_dark = Sub(painted, explained)
    dark = Add(exact_dark, half)

    centred = Sub(tone, half)
    steeper = Mul(centred, steep)
    light_before = scube.Weigh(photo, axis)
    expected = Mul(light_before, edges)
    remainder = Sub(steeper, expected)
    flip = Add(remainder, half)
    layers = Concat<axis=1>(dark, to_light, flip, slope)

    down = scube.AsSize(height, image)
    wide = scube.AsSize(width, image)
    area = Mul(down, wide)
    root = Sqrt(area)
    exact = Div(root, sheets)
    limited = Clip(exact, one, largest)
    side = Floor(limited)
    count = Cast<to=7>(side)
    length = Unsqueeze(count, first)
    size = Concat<axis=0>(length, length)
    stored = Cast<to=1>(impasto)
    sheet = Mul(stored, deviation)
    fitted = scube.Shrink(sheet, size)
    square = Squeeze(fitted, leading)
    fraction = Div(wide, side)
    enough = Ceil(fraction)
    copies = Cast<to=7>(enough)
    across = Unsqueeze(copies, first)
    repeats = Concat<axis=0>(second, across)
    band = Tile(square, repeats)
    columns = Cast<to=7>(wide)
    end = Unsqueeze(columns, first)
    grain = Slice(band, first, end, second)
}}
"""

_STRIP = """
strip (uint8[R,W,3] rows, float[1,8,h,w] layers, float[G,W] grain, float top, float height)
    => (uint8[R,W,3] edited)
<int64[1] first = {0}, int64[2] by_channel = {3, -1}, int64[4] parts = {3, 3, 1, 1},
 float half = {0.5}, float one = {1}, float black = {0}, float white = {255}, float ragged = {0.3},
 float relief = {4.2}, float under = {-0.1}, float over = {1.1}>
{
    band, weights = scube.Band(layers, rows, top, height)
    leading = Shape<end=3>(band)
    width = Shape<start=1, end=2>(rows)
    wide_shape = Concat<axis=0>(leading, width)
    wide = Resize<mode="linear">(band, , , wide_shape)
    lines = Squeeze(wide, first)
    dark_lines, light_lines, flip_lines, slope_lines = Split<axis=0>(lines, parts)
    dark = MatMul(weights, dark_lines)
    to_light = MatMul(weights, light_lines)
    flip = MatMul(weights, flip_lines)
    slope = MatMul(weights, slope_lines)

    given = Shape<end=1>(rows)
    count = scube.Number(given)
    steps = Range(half, count, one)
    start = scube.AsSize(top, rows)
    centres = Add(steps, start)
    period = Shape<end=1>(grain)
    side = scube.Number(period)
    fractions = Div(centres, side)
    laps = Floor(fractions)
    passed = Mul(laps, side)
    within = Sub(centres, passed)
    grain_rows = Cast<to=7>(within)
    bristles = Gather(grain, grain_rows)

    levels = Cast<to=1>(rows)
    photo = Transpose<perm=[2,0,1]>(levels)
    flat = Reshape(photo, by_channel)
    light = MatMul(edges, flat)
    plane = Shape(flip)
    guide = Reshape(light, plane)
    noise = Mul(bristles, ragged)
    guided = Add(flip, guide)
    place = Add(guided, noise)
    tone = Clip(place, under, over)
    thickness = Sub(one, slope)
    ridges = Mul(bristles, relief)
    shine = Mul(ridges, thickness)

    mixed = Mul(to_light, tone)
    detail = Mul(photo, slope)
    paint = Add(dark, mixed)
    lit = Add(paint, shine)
    result = Add(lit, detail)
    colours = Transpose<perm=[1,2,0]>(result)
    limited = Clip(colours, black, white)
    edited = Cast<to=2>(limited)
}
"""


def around_sketch(sketch: onnx.ModelProto) -> list[onnx.ModelProto]:
    return [parse_graph(_BEFORE_SKETCH), sketch]


def around_paint(paint: onnx.ModelProto) -> list[onnx.ModelProto]:
    return [parse_graph(_BEFORE_PAINT), paint, parse_graph(_AFTER_PAINT)]


def prime() -> onnx.ModelProto:
    return parse_graph(_PRIME, impasto=impasto.impasto()[np.newaxis, np.newaxis])


def strip() -> onnx.ModelProto:
    return parse_graph(_STRIP, edges=_EDGES * np.array(_AXIS, np.float32))
