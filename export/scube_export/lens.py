"""The graphs of the photographic seeds that throw a photo's surround out of focus."""

import numpy as np

_GRID = 17
_PLACES = np.linspace(-1, 1, _GRID)
_RADII = np.hypot(_PLACES, _PLACES[:, None]).round(3).ravel().tolist()

# Follows EMPHASIS, whose `plain` is what is neither the subject, a person nor a word. The blur
# grows towards the edges, as a lens's does, so a rough outline of the subject doesn't show. It
# takes no colour from the subject, and averages light, not levels, so highlights bloom.
LENS = f"""
lens (uint8[H,W,3] image, float[1,3,H,W] emphasised, float[H,W] plain, float defocus,
    float strength) => (uint8[H,W,3] styled, float[1,1,H,W] softened)
<float[1,1,{_GRID},{_GRID}] radii = {{{str(_RADII)[1:-1]}}}, int64[2] grid = {{{_GRID}, {_GRID}}},
 int64[2] broad = {{6, 6}}, int64[2] leading = {{0, 1}}, int64[2] parts = {{3, 1}},
 float black = {{0}}, float white = {{255}}, float trace = {{0.01}}, float clearing = {{0.4}},
 float fine_cells = {{160}}, float coarse_cells = {{96}}>
{{
    photo = scube.Planes(image)
    mixed = scube.Mix(photo, emphasised, strength)
    sharp = Clip(mixed, black, white)
    size = Shape<start=2>(photo)
    surround = Unsqueeze(plain, leading)

    patches = scube.Shrink(surround, broad)
    openness = scube.Shrink(patches, grid)
    further = Mul(openness, clearing)
    distance = Add(radii, further)
    outer = HardSigmoid<alpha=1.667, beta=-1.4>(distance)
    amount = Mul(defocus, strength)
    scaled = Mul(outer, amount)
    spread = scube.Shrink(scaled, size)
    blur = Mul(spread, surround)

    lengths = Cast<to=1>(size)
    area = ReduceProd<keepdims=0>(lengths)
    side = Sqrt(area)
    proportions = Div(lengths, side)
    fine_exact = Mul(proportions, fine_cells)
    fine_whole = Ceil(fine_exact)
    fine_size = Cast<to=7>(fine_whole)
    coarse_exact = Mul(proportions, coarse_cells)
    coarse_whole = Ceil(coarse_exact)
    coarse_size = Cast<to=7>(coarse_whole)

    weights = Add(surround, trace)
    light = Mul(sharp, sharp)
    weighted = Mul(light, weights)
    terms = Concat<axis=1>(weighted, weights)
    fine_terms = scube.Shrink(terms, fine_size)
    fine_sums, fine_weights = Split<axis=1>(fine_terms, parts)
    fine_light = Div(fine_sums, fine_weights)
    fine_small = Sqrt(fine_light)
    fine = scube.Shrink(fine_small, size)
    fewer = scube.Shrink(fine_terms, coarse_size)
    coarse_terms = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(fewer)
    coarse_sums, coarse_weights = Split<axis=1>(coarse_terms, parts)
    coarse_light = Div(coarse_sums, coarse_weights)
    coarse_small = Sqrt(coarse_light)
    coarse = scube.Shrink(coarse_small, size)

    softened = HardSigmoid<alpha=2.5, beta=0.0>(blur)
    melted = HardSigmoid<alpha=1.667, beta=-0.667>(blur)
    soft = scube.Mix(sharp, fine, softened)
    levels = scube.Mix(soft, coarse, melted)
    styled = scube.Picture(levels)
}}
"""

# As `guide`, but where the picture is out of focus, none of the photo's fine detail comes back.
LENS_GUIDE = """
lens_guide (uint8[h,w,3] image, uint8[h,w,3] styled, float[1,1,h,w] softened)
    => (float[2,3,h,w] coefficients)
<float one = {1}>
{
    before = scube.Planes(image)
    after = scube.Planes(styled)
    whole = scube.Slope(before, after)
    sharpness = Sub(one, softened)
    slope = Mul(whole, sharpness)
    coefficients = scube.Coefficients(before, after, slope)
}
"""

ALL = [LENS, LENS_GUIDE]
