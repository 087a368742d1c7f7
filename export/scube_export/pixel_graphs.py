"""The graphs without weights, which resize and composite pixels for Python and every other host.

`python -m scube_export.pixel_graphs` rewrites the copies that ship in the package.

A graph that takes `rows` and `top` works on a strip, so a large photo never needs a float copy.
Full-size pixels stay interleaved, because nothing is done to them but products and sums.
"""

from pathlib import Path

import scube
import scube_plugins
from scube_export import lens, stylizer_graphs
from scube_export.onnx_files import CODE_LICENCE, parse_graph, save_model

# Each row of the photo adds to two rows of the proxy. The last two that a strip reaches are
# unfinished, and the host adds them to the next strip's first two. So strips can run in any order.
# Rounding is folded into the finished rows.
SHRINK = """
shrink (uint8[R,W,3] rows, float top, float height) => (float[r,w,3] sums)
<float zero = {0}, float half = {0.5}, float one = {1}, float two = {2}, float tiny = {1e-9},
 int64[1] first = {0}, int64[1] second = {1}, int64[1] last = {-1}, int64[2] flat = {0, -1},
 int64[1] three = {3}>
{
    strip = Shape<end=1>(rows)
    across = Shape<start=1, end=2>(rows)
    count = scube.Number(strip)
    bottom = Add(top, count)
    down = scube.AsSize(height, rows)
    tall = Unsqueeze(down, first)
    wide = Cast<to=1>(across)
    lengths = Concat<axis=0>(tall, wide)
    working = scube.WorkingSize(lengths)
    is_smaller = Less(working, lengths)
    size = Where(is_smaller, working, lengths)
    new_height, new_width = Split<num_outputs=2>(size)
    total = Squeeze(new_height)
    width = Cast<to=7>(new_width)

    scale = Div(total, height)
    numbers = Range(top, bottom, one)
    positions = scube.Positions(numbers, scale)
    start = scube.AsSize(top, rows)
    entry = scube.Positions(start, scale)
    exit = scube.Positions(bottom, scale)
    entered = Clip(entry, zero)
    goes_on = Less(bottom, height)
    leaving = Clip(exit, zero)
    left = Where(goes_on, leaving, total)
    lowest = Floor(entered)
    unfinished = Floor(left)
    stop = Add(unfinished, two)
    reached = Range(lowest, stop, one)
    column = Unsqueeze(reached, second)
    shares = scube.Triangle(positions, column, one)

    span = Div(two, scale)
    reach = Ceil(span)
    above = Sub(start, reach)
    below = Add(bottom, reach)
    highest = Clip(above, zero)
    end = Clip(below, zero, down)
    around = Range(highest, end, one)
    all_positions = scube.Positions(around, scale)
    all_shares = scube.Triangle(all_positions, column, one)
    totals = ReduceSum(all_shares, second)
    divisors = Add(totals, tiny)
    weights = Div(shares, divisors)

    levels = Cast<to=1>(rows)
    lines = Reshape(levels, flat)
    lower = MatMul(weights, lines)
    columns = Transpose<perm=[1,0]>(lower)
    by_column = Concat<axis=0>(second, across, last)
    stacked = Reshape(columns, by_column)
    narrower = scube.ResizeRows(stacked, width)
    lines_reached = Shape(reached)
    by_row = Concat<axis=0>(last, lines_reached)
    sideways = Reshape(narrower, by_row)
    exact = Transpose<perm=[1,0]>(sideways)
    to_go = Sub(unfinished, column)
    is_finished = Clip(to_go, zero, one)
    rounding = Mul(is_finished, half)
    raised = Add(exact, rounding)
    shape = Concat<axis=0>(lines_reached, width, three)
    sums = Reshape(raised, shape)
}
"""

# `count` rows, from `top` on, of a map at another size.
RESIZE = """
resize (float[h,w] values, float top, float count, float height, float width)
    => (float[R,W] resized)
<int64[1] first = {0}>
{
    new_count = scube.AsSize(count, values)
    new_width = scube.AsSize(width, values)
    counts = Unsqueeze(new_count, first)
    widths = Unsqueeze(new_width, first)
    down = Cast<to=7>(counts)
    across = Cast<to=7>(widths)
    lines = Unsqueeze(values, first)
    rows = scube.SomeRows(lines, height, top, down)
    columns = Transpose<perm=[0,2,1]>(rows)
    both = scube.ResizeRows(columns, across)
    upright = Transpose<perm=[0,2,1]>(both)
    resized = Squeeze(upright, first)
}
"""

BLEND = """
blend (uint8[H,W,3] photo, uint8[H,W,3] styled, float strength) => (uint8[H,W,3] blended)
<float zero = {0}, float one = {1}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(styled)
    share = Clip(strength, zero, one)
    blended = scube.MixPixels(before, after, share)
}
"""

KEEP_COLOURS = """
keep_colours (uint8[H,W,3] photo, uint8[H,W,3] styled) => (uint8[H,W,3] recoloured)
<float[3,3] luma = {0.299, 0.299, 0.299, 0.587, 0.587, 0.587, 0.114, 0.114, 0.114}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(styled)
    change = Sub(after, before)
    light = MatMul(change, luma)
    result = Add(before, light)
    recoloured = scube.Pixels(result)
}
"""

PROTECT = """
protect (uint8[H,W,3] photo, uint8[H,W,3] edited, uint8[H,W] mask) => (uint8[H,W,3] protected)
<int64[1] last = {2}, float[1,3] unit = {0.003921569, 0.003921569, 0.003921569}>
{
    before = Cast<to=1>(photo)
    after = Cast<to=1>(edited)
    levels = Cast<to=1>(mask)
    column = Unsqueeze(levels, last)
    kept = MatMul(column, unit)
    protected = scube.MixPixels(after, before, kept)
}
"""

# A guided filter on the edit.
GUIDE = """
guide (uint8[h,w,3] photo, uint8[h,w,3] edited) => (float[2,3,h,w] coefficients)
{
    before = scube.Planes(photo)
    after = scube.Planes(edited)
    slope = scube.Slope(before, after)
    coefficients = scube.Coefficients(before, after, slope)
}
"""

# Only the coefficients' rows that the strip needs are widened. A matrix product then spreads them
# over its rows, and interleaves the colours as it goes. Rounding is folded into the offset.
UPSCALE = """
upscale (uint8[R,W,3] rows, float[2,3,h,w] coefficients, float top, float height)
    => (uint8[R,W,3] edited)
<float zero = {0}, float white = {255}, float[2,1,1,1] rounding = {0, 0.5},
 int64[1] any = {-1}, int64[2] flat = {0, -1},
 int64[3] by_column = {0, 0, -1}>
{
    band, weights = scube.Band(coefficients, rows, top, height)
    raised = Add(band, rounding)
    columns = Transpose<perm=[0,3,1,2]>(raised)
    lines = Reshape(columns, by_column)
    width = Shape<start=1, end=2>(rows)
    wide = scube.ResizeRows(lines, width)
    depth = Shape<start=1>(weights)
    by_row = Concat<axis=0>(any, depth)
    sideways = Reshape(wide, by_row)
    slopes, offsets = Split<num_outputs=2>(sideways)

    levels = Cast<to=1>(rows)
    photo = Reshape(levels, flat)
    slope = Gemm<transB=1>(weights, slopes)
    sloped = Mul(photo, slope)
    result = Gemm<transB=1>(weights, offsets, sloped)
    limited = Clip(result, zero, white)
    shape = Shape(rows)
    picture = Reshape(limited, shape)
    edited = Cast<to=2>(picture)
}
"""

# The same filter snaps a `rough` map of any size to the photo's edges, by all three colours.
OUTLINE = """
outline (uint8[H,W,3] image, float[h,w] rough) => (float[H,W] subject)
<int64[1] cell = {10}, float[1,3] ones = {1, 1, 1}, int64[2] leading = {0, 1}, float noise = {32},
 int64[2] parts = {3, 1}, int64[3] next = {1, 2, 0}>
{
    photo = scube.Planes(image)
    size = Shape<start=2>(photo)
    plane = Unsqueeze(rough, leading)
    sized = scube.Shrink(plane, size)
    likely = HardSigmoid<alpha=2.857, beta=-0.571>(sized)
    mean_x, mean_y, variance, covariance = scube.Moments(photo, likely, cell)
    turned = Gather<axis=1>(photo, next)
    pairs = Mul(photo, turned)
    cells = Shape<start=2>(mean_x)
    mean_pairs = scube.Shrink(pairs, cells)
    mean_turned = Gather<axis=1>(mean_x, next)
    paired_means = Mul(mean_x, mean_turned)
    between = Sub(mean_pairs, paired_means)
    damped = Add(variance, noise)
    small_slope = scube.Solve(damped, between, covariance)
    terms = Mul(small_slope, mean_x)
    explained = scube.Weigh(terms, ones)
    small_offset = Sub(mean_y, explained)
    small = Concat<axis=1>(small_slope, small_offset)
    coefficients = scube.Shrink(small, size)
    slope, offset = Split<axis=1>(coefficients, parts)
    sloped = Mul(slope, photo)
    summed = scube.Weigh(sloped, ones)
    snapped = Add(summed, offset)
    firm = HardSigmoid<alpha=1.538, beta=-0.308>(snapped)
    subject = Squeeze(firm, leading)
}
"""

_SDK_GRAPHS = [SHRINK, RESIZE, BLEND, KEEP_COLOURS, PROTECT, GUIDE, UPSCALE, OUTLINE]
_SHIPPED = {
    Path(scube.__file__).parent / "graphs": _SDK_GRAPHS,
    Path(scube_plugins.__file__).parent / "models": [*stylizer_graphs.ALL, *lens.ALL, UPSCALE],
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
        kind = "pixels" if source in _SDK_GRAPHS else "stylizer"
        save_model(parse_graph(source), path, {"kind": kind, "licence": CODE_LICENCE})
