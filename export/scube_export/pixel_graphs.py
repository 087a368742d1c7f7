"""The graphs without weights, which resize and composite pixels for Python and every other host.

`python -m scube_export.pixel_graphs` rewrites the copies that ship in the package.
"""

from pathlib import Path

import scube
import scube_plugins
from scube.render.compositing import LONGEST_SIDE, OWN_PROXY_AREA, SIZE_MULTIPLE, WORKING_SIDE
from scube_export.onnx_files import parse_graph, save_model

# From `image` and `side` to `limited`: the lengths at the working size. A picture that is close to
# that size keeps its own, so a proxy is never resized again.
WORKING_LENGTHS = f"""
    unit = Constant<value_float=1.0>()
    close = Constant<value_float=0.06>()
    multiple = Constant<value_float={SIZE_MULTIPLE}.0>()
    longest = Constant<value_float={LONGEST_SIDE}.0>()
    given = Shape<end=2>(image)
    lengths = Cast<to=1>(given)
    area = ReduceProd<keepdims=0>(lengths)
    root = Sqrt(area)
    exact = Div(side, root)
    excess = Sub(exact, unit)
    distance = Abs(excess)
    near = Less(distance, close)
    scale = Where(near, unit, exact)
    scaled = Mul(lengths, scale)
    fractions = Div(scaled, multiple)
    multiples = Round(fractions)
    rounded = Mul(multiples, multiple)
    limited = Clip(rounded, multiple, longest)
"""

SHRINK = f"""
shrink (uint8[H,W,3] image) => (uint8[h,w,3] proxy)
<int64[1] first = {{0}}, int64[1] one = {{1}}, int64[1] three = {{3}},
 float side = {{{WORKING_SIDE}}}, float most = {{{OWN_PROXY_AREA}}}>
{{
    {WORKING_LENGTHS}
    reduced = Min(limited, lengths)
    is_large = Greater(area, most)
    chosen = Where(is_large, reduced, lengths)
    size = Cast<to=7>(chosen)
    sizes = Concat<axis=0>(one, size, three)
    batch = Unsqueeze(image, first)
    resized = Resize<mode="linear", antialias=1>(batch, , , sizes)
    proxy = Squeeze(resized, first)
}}
"""

# QuantizeLinear with a scale of one rounds and saturates to uint8 in a single pass.
BLEND = """
blend (uint8[H,W,3] photo, uint8[H,W,3] styled, float strength) => (uint8[H,W,3] blended)
<float one = {1}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(styled)
    change = Sub(after, before)
    step = Mul(change, strength)
    result = Add(before, step)
    blended = QuantizeLinear(result, one)
}
"""

KEEP_COLOURS = """
keep_colours (uint8[H,W,3] photo, uint8[H,W,3] styled) => (uint8[H,W,3] recoloured)
<float one = {1}, float[3,3] luma = {0.299, 0.299, 0.299, 0.587, 0.587, 0.587, 0.114, 0.114, 0.114}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(styled)
    change = Sub(after, before)
    light = MatMul(change, luma)
    result = Add(before, light)
    recoloured = QuantizeLinear(result, one)
}
"""

PROTECT = """
protect (uint8[H,W,3] photo, uint8[H,W,3] edited, uint8[H,W] mask) => (uint8[H,W,3] protected)
<float one = {1}, int64[1] last = {2}, float[1,3] unit = {0.003921569, 0.003921569, 0.003921569}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(edited)
    levels = Cast<to=1>(mask)
    column = Unsqueeze(levels, last)
    kept = MatMul(column, unit)
    change = Sub(before, after)
    undone = Mul(change, kept)
    result = Add(after, undone)
    protected = QuantizeLinear(result, one)
}
"""

# A guided filter (He, Sun and Tang) on the edit: near each pixel, edited = slope × photo + offset.
# The offset is the exact remainder, so strokes survive; the slope carries the photo's fine edges.
GUIDE = """
guide (uint8[h,w,3] photo, uint8[h,w,3] edited) => (float[2,h,w,3] coefficients)
<int64[1] first = {0}, float one = {1}, float noise = {120},
 float lowest = {-1}, float highest = {1.8}, int64[4] window = {1, 3, 3, 1},
 int64[4] round_up = {0, 2, 2, 0}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(edited)
    change = Sub(after, before)
    squares = Mul(before, before)
    products = Mul(before, change)
    x = Unsqueeze(before, first)
    y = Unsqueeze(change, first)
    xx = Unsqueeze(squares, first)
    xy = Unsqueeze(products, first)
    terms = Concat<axis=0>(x, y, xx, xy)
    term_shape = Shape(terms)
    padded_shape = Add(term_shape, round_up)
    coarse_shape = Div(padded_shape, window)
    means = Resize<mode="linear", antialias=1>(terms, , , coarse_shape)
    mean_x, mean_y, mean_xx, mean_xy = Split<axis=0, num_outputs=4>(means)
    square = Mul(mean_x, mean_x)
    product = Mul(mean_x, mean_y)
    variance = Sub(mean_xx, square)
    covariance = Sub(mean_xy, product)
    damped = Add(variance, noise)
    ratio = Div(covariance, damped)
    rough = Add(ratio, one)
    limited = Clip(rough, lowest, highest)
    shape = Shape(x)
    slope = Resize<mode="linear">(limited, , , shape)
    explained = Mul(slope, before)
    offset = Sub(after, explained)
    coefficients = Concat<axis=0>(slope, offset)
}
"""

# Takes any run of a photo's rows, so that a large photo never needs a float copy. The vertical
# interpolation is a matrix product, which is many times faster than Resize.
UPSCALE = """
upscale (uint8[R,W,3] rows, float[2,h,w,3] coefficients, float top, float height)
    => (uint8[R,W,3] edited)
<float zero = {0}, float half = {0.5}, float one = {1}, int64 i0 = {0},
 int64 i1 = {1}, int64[1] axis1 = {1}, int64[3] flat = {2, 0, -1}>
{
    shape = Shape(rows)
    sizes = Cast<to=1>(shape)
    count = Gather(sizes, i0)
    small_shape = Shape(coefficients)
    small_sizes = Cast<to=1>(small_shape)
    small_height = Gather(small_sizes, i1)
    last_row = Sub(small_height, one)

    steps = Range(zero, count, one)
    start = Add(top, half)
    centres = Add(steps, start)
    scale = Div(small_height, height)
    scaled = Mul(centres, scale)
    unclipped = Sub(scaled, half)
    positions = Clip(unclipped, zero, last_row)
    lowest = ReduceMin<keepdims=0>(positions)
    highest = ReduceMax<keepdims=0>(positions)
    first = Floor(lowest)
    final = Ceil(highest)
    end = Add(final, one)
    sources = Range(first, end, one)
    column = Unsqueeze(positions, axis1)
    offsets = Sub(column, sources)
    distances = Abs(offsets)
    nearness = Sub(one, distances)
    weights = Relu(nearness)

    indices = Cast<to=7>(sources)
    band = Gather<axis=1>(coefficients, indices)
    leading = Shape<end=2>(band)
    trailing = Shape<start=1>(rows)
    wide_shape = Concat<axis=0>(leading, trailing)
    wide = Resize<mode="linear">(band, , , wide_shape)
    lines = Reshape(wide, flat)
    slope_lines = Gather(lines, i0)
    offset_lines = Gather(lines, i1)
    flat_slope = MatMul(weights, slope_lines)
    flat_offset = MatMul(weights, offset_lines)
    slope = Reshape(flat_slope, shape)
    offset = Reshape(flat_offset, shape)

    photo = Cast<to=1>(rows)
    sloped = Mul(photo, slope)
    result = Add(sloped, offset)
    edited = QuantizeLinear(result, one)
}
"""

# The photographic seeds. `style` holds a 3×3 colour matrix, a cubic tone curve for each channel,
# and the amounts of sharpening, local contrast and vignette.
GRADE = """
grade (uint8[H,W,3] image, float[24] style) => (uint8[H,W,3] styled)
<int64[5] parts = {9, 12, 1, 1, 1}, int64[2] square = {3, 3}, int64[4] terms = {4, 3, 1, 1},
 int64[2] pixels = {3, -1}, int64[1] first = {0}, int64[2] plane = {2, 3}, float zero = {0},
 float one = {1}, float level = {0.003921569}, float[1,3,1,1] to_luma = {0.299, 0.587, 0.114},
 int64[4] fine = {1, 1, 128, 128}, int64[4] coarse = {1, 1, 14, 14},
 float half = {0.5}, float floor = {0.05}, float contrast = {0.26}, float most = {1.5},
 float[1,1,1,7] across = {1, 0.44, 0.11, 0, 0.11, 0.44, 1},
 float[1,1,7,1] down = {1, 0.44, 0.11, 0, 0.11, 0.44, 1}>
{
    mixing, tones, sharpening, clarity, vignette = Split(style, parts)
    planes = Transpose<perm=[2,0,1]>(image)
    batch = Unsqueeze(planes, first)
    photo = DequantizeLinear(batch, level)
    shape = Shape(photo)

    luma = Conv(photo, to_luma)
    size = Shape(luma)
    fine_small = Resize<mode="linear", antialias=1>(luma, , , fine)
    coarse_small = Resize<mode="linear", antialias=1>(fine_small, , , coarse)
    coarse_smooth = Resize<mode="cubic">(coarse_small, , , fine)
    fine_blur = Resize<mode="linear">(fine_small, , , size)
    coarse_blur = Resize<mode="linear">(coarse_smooth, , , size)
    edges = Sub(luma, fine_blur)
    forms = Sub(luma, coarse_blur)
    sharper = Mul(edges, sharpening)
    clearer = Mul(forms, clarity)
    detail = Add(sharper, clearer)

    mean = ReduceMean(fine_small, plane)
    centred = Sub(fine_small, mean)
    squares = Mul(centred, centred)
    variance = ReduceMean(squares, plane)
    deviation = Sqrt(variance)
    spread = Add(deviation, floor)
    wanted = Div(contrast, spread)
    stretch = Clip(wanted, one, most)
    around_mean = Sub(photo, mean)
    stretched = Mul(around_mean, stretch)
    light = Add(detail, mean)
    lit = Add(stretched, light)

    matrix = Reshape(mixing, square)
    colours = Reshape(lit, pixels)
    flat = MatMul(matrix, colours)
    mixed = Reshape(flat, shape)
    x = Clip(mixed, zero, one)
    curves = Reshape(tones, terms)
    c3, c2, c1, c0 = Split<axis=0, num_outputs=4>(curves)
    t3 = Mul(x, c3)
    s2 = Add(t3, c2)
    t2 = Mul(s2, x)
    s1 = Add(t2, c1)
    t1 = Mul(s1, x)
    toned = Add(t1, c0)

    corners = Add(across, down)
    radius = Mul(corners, half)
    shade = Mul(radius, vignette)
    falloff_small = Sub(one, shade)
    falloff_smooth = Resize<mode="cubic">(falloff_small, , , fine)
    falloff = Resize<mode="linear">(falloff_smooth, , , size)
    result = Mul(toned, falloff)
    levels = QuantizeLinear(result, level)
    single = Squeeze(levels, first)
    styled = Transpose<perm=[1,2,0]>(single)
}
"""

_SHIPPED = {
    Path(scube.__file__).parent / "graphs": [SHRINK, BLEND, KEEP_COLOURS, PROTECT, GUIDE, UPSCALE],
    Path(scube_plugins.__file__).parent / "models": [GRADE],
}


def shipped_graphs() -> dict[Path, str]:
    """Each graph's source, by the file that it ships as."""
    return {
        folder / f"{source.split()[0]}.onnx": source
        for folder, sources in _SHIPPED.items()
        for source in sources
    }


if __name__ == "__main__":
    for path, source in shipped_graphs().items():
        save_model(parse_graph(source), path, {"kind": "stylizer" if source is GRADE else "pixels"})
