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


# Rounds levels to uint8, and saturates.
_PIXELS = f"""
Pixels (levels) => (pixels) {{
    {_numbers(half=0.5, black=0, white=255)}
    raised = Add(levels, half)
    limited = Clip(raised, black, white)
    pixels = Cast<to=2>(limited)
}}
"""

# Resizes axis 1 of N×L×M to `size` (int64[1]), with a triangular filter that widens as it shrinks.
# Each block of 8 results is one small matrix product, so the cost is in step with the picture.
_RESIZE_ROWS = f"""
ResizeRows (lines, size) => (resized) {{
    {_numbers(zero=0, half=0.5, one=1, block=8)}
    {_lists(start=[0], second=[1], last=[-1], in_blocks=[-1, 8, 1])}
    given = Shape<start=1, end=2>(lines)
    length = scube.Number(given)
    count = scube.Number(size)
    scale = Div(length, count)
    reach = Clip(scale, one)

    fraction = Div(count, block)
    blocks = Ceil(fraction)
    padded = Mul(blocks, block)
    middles = Range(half, padded, one)
    scaled = Mul(middles, scale)
    positions = Sub(scaled, half)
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

OPERATORS = _PIXELS + _RESIZE_ROWS + _RESIZE + _WORKING_SIZE
