"""The graphs of the built-in stylizers that learn nothing. `pixel_graphs` writes them."""

# The photographic seeds. `style` holds a 3×3 colour matrix, a cubic tone curve for each channel,
# and the amounts of sharpening, local contrast and vignette. A cubic Resize is slow, so it is
# applied only to constants, which are folded at load time.
GRADE = """
grade (uint8[H,W,3] image, float[24] style) => (uint8[H,W,3] styled)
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
    levels = Div(result, level)
    styled = scube.Picture(levels)
}
"""

ALL = [GRADE]
