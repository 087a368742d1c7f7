"""Portable stand-ins for the ONNX operators that CUDA or WebGPU lacks.

Any graph given to `parse_graph` can call them, as in `small = scube.Shrink(planes, size)`. They are
inlined, so a file holds only standard operators. Tensors are float; a `size` is int64[2].
"""

from scube.render.compositing import LONGEST_SIDE, SIZE_MULTIPLE, WORKING_SIDE


def _numbers(**values: float) -> str:
    return "\n".join(
        f"{name} = Constant<value_float={float(value)}>()" for name, value in values.items()
    )


def _lists(**values: list[int]) -> str:
    return "\n".join(f"{name} = Constant<value_ints={value}>()" for name, value in values.items())


# Planes takes a uint8 picture to 1×3×H×W levels, and Picture takes them back.
# Weigh sums N×3×H×W planes by 1×3 `weights`, far faster than onnxruntime's reductions do.
# Pixels rounds levels to uint8, and saturates. A mix of two pictures needs no saturating.
_PIXELS = f"""
Planes (picture) => (planes) {{
    {_lists(first=[0])}
    levels = Cast<to=1>(picture)
    channels = Transpose<perm=[2,0,1]>(levels)
    planes = Unsqueeze(channels, first)
}}
Picture (planes) => (picture) {{
    {_lists(first=[0])}
    channels = Squeeze(planes, first)
    levels = Transpose<perm=[1,2,0]>(channels)
    picture = scube.Pixels(levels)
}}
Weigh (planes, weights) => (plane) {{
    {_lists(flat=[0, 3, -1], leading=[-1, 1])}
    pixels = Reshape(planes, flat)
    sums = MatMul(weights, pixels)
    size = Shape<start=2>(planes)
    shape = Concat<axis=0>(leading, size)
    plane = Reshape(sums, shape)
}}
Mix (start, end, share) => (mixed) {{
    change = Sub(end, start)
    step = Mul(change, share)
    mixed = Add(start, step)
}}
MixPixels (start, end, share) => (pixels) {{
    {_numbers(half=0.5)}
    mixed = scube.Mix(start, end, share)
    raised = Add(mixed, half)
    pixels = Cast<to=2>(raised)
}}
Pixels (levels) => (pixels) {{
    {_numbers(half=0.5, black=0, white=255)}
    raised = Add(levels, half)
    limited = Clip(raised, black, white)
    pixels = Cast<to=2>(limited)
}}
"""

# Resizes axis 1 of N×L×M to `size` (int64[1]), with a triangular filter that widens as it shrinks.
# SomeRows gives only `size` rows, from `top` on, of a result that has `height`.
# Each block of 8 results is one small matrix product, so the cost is in step with the picture.
_RESIZE_ROWS = f"""
ResizeRows (lines, size) => (resized) {{
    {_numbers(top=0)}
    height = scube.Number(size)
    resized = scube.SomeRows(lines, height, top, size)
}}
SomeRows (lines, height, top, size) => (resized) {{
    {_numbers(zero=0, one=1, block=8)}
    {_lists(start=[0], second=[1], last=[-1], in_blocks=[-1, 8, 1])}
    given = Shape<start=1, end=2>(lines)
    length = scube.Number(given)
    count = scube.Number(size)
    scale = Div(length, height)
    reach = Clip(scale, one)

    fraction = Div(count, block)
    blocks = Ceil(fraction)
    padded = Mul(blocks, block)
    end = Add(top, padded)
    numbers = Range(top, end, one)
    positions = scube.Positions(numbers, scale)
    centres = Reshape(positions, in_blocks)

    leading = Slice(centres, start, second, second)
    edge = Sub(leading, reach)
    lowest = Ceil(edge)
    inner = Mul(scale, block)
    outer = Add(inner, reach)
    spare = Sub(reach, scale)
    span = Add(outer, spare)
    steps = Range(zero, span, one)
    taps = Add(lowest, steps)
    shares = scube.Triangle(taps, centres, reach)
    total = ReduceSum(shares, last)
    weights = Div(shares, total)

    final = Sub(length, one)
    inside = Clip(taps, zero, final)
    listed = Squeeze(inside, second)
    indices = Cast<to=7>(listed)
    bands = Gather<axis=1>(lines, indices)
    mixed = MatMul(weights, bands)
    all_blocks = scube.JoinBlocks(mixed)
    resized = Slice(all_blocks, start, size, second)
}}
JoinBlocks (blocks) => (lines) {{
    {_lists(any=[-1])}
    count = Shape<end=1>(blocks)
    width = Shape<start=3>(blocks)
    shape = Concat<axis=0>(count, any, width)
    lines = Reshape(blocks, shape)
}}
Positions (numbers, scale) => (positions) {{
    {_numbers(half=0.5)}
    middles = Add(numbers, half)
    scaled = Mul(middles, scale)
    positions = Sub(scaled, half)
}}
Triangle (taps, centres, reach) => (shares) {{
    offsets = Sub(taps, centres)
    distances = Abs(offsets)
    nearness = Sub(reach, distances)
    shares = Relu(nearness)
}}
Number (length) => (number) {{
    single = Squeeze(length)
    number = Cast<to=1>(single)
}}
"""

# Both are Resize<mode="linear", antialias=1>, and enlarge too. Shrink takes N×C×H×W. Squash takes
# N×H×W×C, and its two transposes leave N×C×h×w at no further cost.
_RESIZE = f"""
Shrink (planes, size) => (resized) {{
    height, width = Split<num_outputs=2>(size)
    {_lists(any=[-1])}
    given = Shape<start=2>(planes)
    stacked = Concat<axis=0>(any, given)
    rows = Reshape(planes, stacked)
    lower = scube.ResizeRows(rows, height)
    columns = Transpose<perm=[0,2,1]>(lower)
    narrower = scube.ResizeRows(columns, width)
    upright = Transpose<perm=[0,2,1]>(narrower)
    leading = Shape<end=2>(planes)
    shape = Concat<axis=0>(leading, size)
    resized = Reshape(upright, shape)
}}
Squash (pictures, size) => (planes) {{
    height, width = Split<num_outputs=2>(size)
    {_lists(flat=[0, 0, -1], any=[-1])}
    rows = Reshape(pictures, flat)
    lower = scube.ResizeRows(rows, height)
    columns = Transpose<perm=[0,2,1]>(lower)
    count = Shape<end=1>(pictures)
    given = Shape<start=2, end=3>(pictures)
    by_column = Concat<axis=0>(count, given, any)
    lines = Reshape(columns, by_column)
    narrower = scube.ResizeRows(lines, width)
    upright = Transpose<perm=[0,2,1]>(narrower)
    shape = Concat<axis=0>(count, any, size)
    planes = Reshape(upright, shape)
}}
"""

# `value`, for sizes that come as inputs. onnxruntime keeps sums on the CPU only if they start from
# a Shape; any other size would go to the GPU and back. `tensor` is any whose size varies.
_AS_SIZE = """
AsSize (value, tensor) => (size) {
    shape = Shape(tensor)
    total = ReduceSum<keepdims=0>(shape)
    nothing = Sub(total, total)
    zero = Cast<to=1>(nothing)
    size = Add(value, zero)
}
"""

# The working size for `lengths`, a picture's height and width; both are float[2]. A picture that is
# close to that size keeps its own, so a proxy is never resized again.
_WORKING_SIZE = f"""
WorkingSize (lengths) => (working) {{
    {_numbers(half=0.5, one=1, close=0.06)}
    {_numbers(side=WORKING_SIDE, multiple=SIZE_MULTIPLE, longest=LONGEST_SIDE)}
    area = ReduceProd<keepdims=0>(lengths)
    root = Sqrt(area)
    exact = Div(side, root)
    excess = Sub(exact, one)
    distance = Abs(excess)
    near = Less(distance, close)
    scale = Where(near, one, exact)
    scaled = Mul(lengths, scale)
    fractions = Div(scaled, multiple)
    raised = Add(fractions, half)
    multiples = Floor(raised)
    rounded = Mul(multiples, multiple)
    working = Clip(rounded, multiple, longest)
}}
"""

# The statistics of a guided filter (He, Sun and Tang), in cells of `cell` (int64[1]) pixels.
# `guide` is 1×3×H×W, and `target` has three planes or one.
# Near each pixel, after = slope × before + offset. The offset is the exact remainder, so strokes
# survive; the slope carries the photo's fine edges.
_MOMENTS = f"""
Moments (guide, target, cell) => (mean_x, mean_y, variance, covariance) {{
    {_lists(one=[1])}
    given = Shape<start=2>(guide)
    spare = Sub(cell, one)
    padded = Add(given, spare)
    cells = Div(padded, cell)
    squares = Mul(guide, guide)
    products = Mul(guide, target)
    terms = Concat<axis=1>(guide, squares, products, target)
    means = scube.Shrink(terms, cells)
    mean_x, mean_xx, mean_xy, mean_y = Split<axis=1, num_outputs=4>(means)
    square = Mul(mean_x, mean_x)
    product = Mul(mean_x, mean_y)
    variance = Sub(mean_xx, square)
    covariance = Sub(mean_xy, product)
}}
Slope (before, after) => (slope) {{
    {_lists(cell=[3])}
    {_numbers(one=1, noise=120, lowest=-1, highest=1.8)}
    change = Sub(after, before)
    mean_x, mean_y, variance, covariance = scube.Moments(before, change, cell)
    damped = Add(variance, noise)
    ratio = Div(covariance, damped)
    rough = Add(ratio, one)
    limited = Clip(rough, lowest, highest)
    size = Shape<start=2>(before)
    slope = scube.Shrink(limited, size)
}}
Coefficients (before, after, slope) => (coefficients) {{
    explained = Mul(slope, before)
    offset = Sub(after, explained)
    coefficients = Concat<axis=0>(slope, offset)
}}
"""

# Solves a symmetric 3×3 system at each pixel, by Cramer's rule. Along axis 1, `diagonal` holds the
# entries xx, yy and zz, and `others` holds xy, yz and zx.
_SOLVE = f"""
Solve (diagonal, others, known) => (solution) {{
    {_lists(next=[1, 2, 0], previous=[2, 0, 1])}
    d1 = Gather<axis=1>(diagonal, next)
    d2 = Gather<axis=1>(diagonal, previous)
    o1 = Gather<axis=1>(others, next)
    o2 = Gather<axis=1>(others, previous)
    minors = scube.Cross(d1, d2, o1, o1)
    cofactors = scube.Cross(o1, o2, others, d2)
    earlier = Gather<axis=1>(cofactors, previous)
    determinant = scube.Dot(minors, diagonal, cofactors, others, earlier, o2)
    k1 = Gather<axis=1>(known, next)
    k2 = Gather<axis=1>(known, previous)
    scaled = scube.Dot(minors, known, cofactors, k1, earlier, k2)
    solution = Div(scaled, determinant)
}}
Cross (a, b, c, d) => (difference) {{
    ab = Mul(a, b)
    cd = Mul(c, d)
    difference = Sub(ab, cd)
}}
Dot (a, b, c, d, e, f) => (sum) {{
    ab = Mul(a, b)
    cd = Mul(c, d)
    ef = Mul(e, f)
    part = Add(ab, cd)
    sum = Add(part, ef)
}}
"""

# The rows of `planes` (N×C×h×w) that lie under a strip of a photo, and the matrix that spreads them
# over the strip's rows.
_BAND = f"""
Band (planes, rows, top, height) => (band, weights) {{
    {_numbers(zero=0, one=1)}
    {_lists(second=[1])}
    strip = Shape<end=1>(rows)
    count = scube.Number(strip)
    bottom = Add(top, count)
    down = Shape<start=2, end=3>(planes)
    small_height = scube.Number(down)
    last_row = Sub(small_height, one)
    scale = Div(small_height, height)
    numbers = Range(top, bottom, one)
    unclipped = scube.Positions(numbers, scale)
    positions = Clip(unclipped, zero, last_row)
    start = scube.AsSize(top, rows)
    entry = scube.Positions(start, scale)
    exit = scube.Positions(bottom, scale)
    entered = Clip(entry, zero, last_row)
    left = Clip(exit, zero, last_row)
    first = Floor(entered)
    final = Ceil(left)
    end = Add(final, one)
    sources = Range(first, end, one)
    column = Unsqueeze(positions, second)
    weights = scube.Triangle(sources, column, one)

    indices = Cast<to=7>(sources)
    band = Gather<axis=2>(planes, indices)
}}
"""

OPERATORS = _BAND + "".join(
    [_PIXELS, _RESIZE_ROWS, _RESIZE, _AS_SIZE, _WORKING_SIZE, _MOMENTS, _SOLVE]
)
