"""The graphs of the built-in stylizers that learn nothing. `pixel_graphs` writes them."""

# The photographic seeds. `style` holds a 3×3 colour matrix, a cubic tone curve for each channel,
# and the amounts of sharpening, local contrast and vignette. A cubic Resize is slow, so it is
# applied only to constants, which are folded at load time.
GRADE = """
grade (uint8[H,W,3] image, float[24] style) => (uint8[H,W,3] styled, float[1,3,H,W] graded)
<int64[5] parts = {9, 12, 1, 1, 1}, int64[2] square = {3, 3}, int64[4] terms = {4, 3, 1, 1},
 int64[2] pixels = {3, -1}, int64[2] plane = {2, 3}, float zero = {0},
 float one = {1}, float level = {0.003921569}, float[3] to_luma = {0.299, 0.587, 0.114},
 int64[2] leading = {1, 1}, int64[4] tall = {1, 1, 128, 14}, int64[4] upright = {1, 1, 14, 1},
 float cells = {14},
 int64[2] fine = {128, 128}, int64[2] coarse = {14, 14}, int64[4] smooth = {1, 1, 128, 128},
 float half = {0.5}, float floor = {0.05}, float contrast = {0.26}, float most = {1.5},
 float[1,1,1,7] across = {1, 0.44, 0.11, 0, 0.11, 0.44, 1},
 float[1,1,7,1] down = {1, 0.44, 0.11, 0, 0.11, 0.44, 1}>
{
    mixing, tones, sharpening, clarity, vignette = Split(style, parts)
    planes = scube.Planes(image)
    photo = Mul(planes, level)
    shape = Shape(photo)

    lengths = Shape<start=2>(photo)
    size = Concat<axis=0>(leading, lengths)
    channels = Reshape(photo, pixels)
    lumas = MatMul(to_luma, channels)
    luma = Reshape(lumas, size)
    fine_small = scube.Shrink(luma, fine)
    coarse_small = scube.Shrink(fine_small, coarse)
    numbers = Range(zero, cells, one)
    column = Reshape(numbers, upright)
    identity = scube.Triangle(numbers, column, one)
    cubic_down = Resize<mode="cubic">(identity, , , tall)
    cubic_across = Transpose<perm=[0,1,3,2]>(cubic_down)
    coarse_tall = MatMul(cubic_down, coarse_small)
    coarse_smooth = MatMul(coarse_tall, cubic_across)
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
    radius_smooth = Resize<mode="cubic">(radius, , , smooth)
    shade = Mul(radius_smooth, vignette)
    falloff_smooth = Sub(one, shade)
    falloff = Resize<mode="linear">(falloff_smooth, , , size)
    result = Mul(toned, falloff)
    graded = Div(result, level)
    styled = scube.Picture(graded)
}
"""

# Follows GRADE. `emphasis` holds how far the subject is lifted and sharpened, how far its surround
# is calmed, and how far people and words keep their colour. With no subject, all is sharpened.
# Strong edges are sharpened least, or they would get a halo.
EMPHASIS = """
emphasis (uint8[H,W,3] image, float[1,3,H,W] graded, float[H,W] subject, float[H,W] faces,
    float[H,W] skin, float[H,W] text, float[3] emphasis)
    => (uint8[H,W,3] styled, float[1,3,H,W] emphasised, float[H,W] plain)
<float[1,3] thirds = {0.333333, 0.333333, 0.333333}, int64[2] fine = {72, 72}, float half = {0.5},
 float one = {1}, float level = {0.003921569}, float softer = {1.5}, float brighter = {0.16},
 float dimmer = {0.2}, float paler = {0.1}, float taming = {0.014}, float plainer = {0.35}>
{
    lift, calm, spare = Split<num_outputs=3>(emphasis)
    found = Add(faces, skin)
    marked = Add(found, text)
    precious = HardSigmoid<alpha=2.86, beta=-0.43>(marked)
    area = ReduceMean(subject)
    presence = HardSigmoid<alpha=20.0, beta=-0.4>(area)
    outside = Sub(one, subject)
    ordinary = Sub(one, precious)
    plain = Mul(outside, ordinary)
    surround = Mul(plain, presence)
    focus = Sub(one, surround)
    lifted = Mul(focus, lift)
    calmed = Mul(surround, calm)

    light = scube.Weigh(graded, thirds)
    small = scube.Shrink(light, fine)
    size = Shape(light)
    soft = Resize<mode="linear">(small, , , size)
    unlimited = Sub(light, soft)
    amplitude = Abs(unlimited)
    excess = Mul(amplitude, taming)
    divisor = Add(one, excess)
    detail = Div(unlimited, divisor)
    softening = Mul(calmed, softer)
    forgone = Mul(surround, plainer)
    reached = Sub(one, forgone)
    crispness = Mul(reached, lift)
    sharpening = Sub(crispness, softening)
    edges = Mul(detail, sharpening)
    share = Mul(light, level)
    headroom = Sub(one, share)
    middle = Mul(light, headroom)
    raising = Mul(lifted, brighter)
    lowering = Mul(calmed, dimmer)
    exposure = Sub(raising, lowering)
    glow = Mul(middle, exposure)
    change = Add(edges, glow)
    fading = Mul(calmed, paler)
    quiet = scube.Mix(graded, light, fading)
    result = Add(quiet, change)

    photo = scube.Planes(image)
    difference = Sub(result, photo)
    lighter = scube.Weigh(difference, thirds)
    wordless = HardSigmoid<alpha=-2.86, beta=1.43>(text)
    halfway = Mul(wordless, half)
    gently = Mul(lighter, halfway)
    natural = Add(photo, gently)
    spared = Mul(precious, spare)
    emphasised = scube.Mix(result, natural, spared)
    styled = scube.Picture(emphasised)
}
"""

# A colour look-up table. `curves` gives each level's place, from 0 to 1, along its axis of `table`.
# Red is interpolated here for all 256 levels, which halves the look-ups that a pixel needs.
LUT_TABLES = """
lut_tables (float[S,S,S,3] table, float[3,256] curves)
    => (float[3,A] colours, float[3,256] places, float[1,3] strides)
<float zero = {0}, float one = {1}, float levels = {256}, float white = {255},
 float almost = {0.999999}, int64[1] first = {0}, int64[1] second = {1}, int64[2] parts = {1, 2},
 int64[2] flat = {3, -1}, float[1,3] steps = {1, 256, 0}, float[1,3] per_size = {0, 0, 256}>
{
    given = Shape<end=1>(table)
    size = scube.Number(given)
    last = Sub(size, one)
    inside = Clip(curves, zero, almost)
    positions = Mul(inside, last)
    red, others = Split(positions, parts)
    numbers = Range(zero, size, one)
    column = Unsqueeze(numbers, second)
    shares = scube.Triangle(red, column, one)
    weights = Mul(shares, white)
    channels = Transpose<perm=[3,0,1,2]>(table)
    spread = MatMul(channels, weights)
    colours = Reshape(spread, flat)
    each_level = Range(zero, levels, one)
    own = Unsqueeze(each_level, first)
    places = Concat<axis=0>(own, others)
    blue_step = Mul(per_size, size)
    strides = Add(steps, blue_step)
}
"""

_LOOK_UP = """
{name} (uint8[H,W,3] {photo}, float[3,A] colours, float[3,256] places, float[1,3] strides)
    => (uint8[H,W,3] {result})
<int64[2] listed = {{-1, 3}}, int32[3,1] channels = {{0, 0, 0}}>
{{
    levels = Cast<to=1>({photo})
    pixels = Reshape(levels, listed)
    planes = Transpose<perm=[1,0]>(pixels)
    indices = Cast<to=6>(planes)
    positions = GatherElements<axis=1>(places, indices)
    cells = Floor(positions)
    fractions = Sub(positions, cells)
    unused, greener, bluer = Split<num_outputs=3>(fractions)
    offsets = MatMul(strides, cells)
    start = Cast<to=6>(offsets)
    steps = Cast<to=6>(strides)
    red_step, green_step, blue_step = Split<axis=1, num_outputs=3>(steps)
    at_00 = Add(start, channels)
    at_01 = Add(at_00, green_step)
    at_10 = Add(at_00, blue_step)
    at_11 = Add(at_10, green_step)
    c00 = GatherElements<axis=1>(colours, at_00)
    c01 = GatherElements<axis=1>(colours, at_01)
    c10 = GatherElements<axis=1>(colours, at_10)
    c11 = GatherElements<axis=1>(colours, at_11)
    c0 = scube.Mix(c00, c01, greener)
    c1 = scube.Mix(c10, c11, greener)
    mixed = scube.Mix(c0, c1, bluer)
    interleaved = Transpose<perm=[1,0]>(mixed)
    shape = Shape({photo})
    picture = Reshape(interleaved, shape)
    {result} = scube.Pixels(picture)
}}
"""
LUT = _LOOK_UP.format(name="lut", photo="image", result="styled")
LUT_ROWS = _LOOK_UP.format(name="lut_rows", photo="rows", result="edited")

# The two ends of a user's own model. Each side is stretched to the `fixed` length if that isn't 0,
# or else to the next `multiple`. A range holds the model's values for black and for white.
INTO_MODEL = """
into_model (uint8[H,W,3] image, float[2] fixed, float multiple, float[2] input_range)
    => (float[1,3,h,w] to_users_model, float[2] photo_size)
<float zero = {0}, float half = {0.5}, float top_level = {255}>
{
    given = Shape<end=2>(image)
    photo_size = Cast<to=1>(given)
    lowered = Sub(photo_size, half)
    fractions = Div(lowered, multiple)
    multiples = Ceil(fractions)
    rounded = Mul(multiples, multiple)
    wanted = scube.AsSize(fixed, image)
    is_fixed = Greater(wanted, zero)
    lengths = Where(is_fixed, fixed, rounded)
    size = Cast<to=7>(lengths)
    planes = scube.Planes(image)
    resized = scube.Shrink(planes, size)
    raised = Add(resized, half)
    levels = Floor(raised)
    black, white = Split<num_outputs=2>(input_range)
    span = Sub(white, black)
    step = Div(span, top_level)
    scaled = Mul(levels, step)
    to_users_model = Add(scaled, black)
}
"""

FROM_MODEL = """
from_model (float[1,3,h,w] from_users_model, float[2] photo_size, float[2] output_range)
    => (uint8[H,W,3] styled)
<float zero = {0}, float top_level = {255}>
{
    black, white = Split<num_outputs=2>(output_range)
    span = Sub(white, black)
    step = Div(top_level, span)
    shifted = Sub(from_users_model, black)
    scaled = Mul(shifted, step)
    levels = Clip(scaled, zero, top_level)
    lengths = scube.AsSize(photo_size, from_users_model)
    size = Cast<to=7>(lengths)
    resized = scube.Shrink(levels, size)
    styled = scube.Picture(resized)
}
"""

ALL = [GRADE, EMPHASIS, LUT_TABLES, LUT, LUT_ROWS, INTO_MODEL, FROM_MODEL]
