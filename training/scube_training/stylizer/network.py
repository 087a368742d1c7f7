"""The painter: S-cube's Synthesizer as one feed-forward pass, from a sketch and a seed's tile."""

from torch import Tensor
from torch.nn import functional

from scube_training.stylizer.brushwork import BLOCK, TILE_BLOCKS, lay_brushwork, read_brushwork
from scube_training.stylizer.colours import colour_shifts
from scube_training.stylizer.planes import (
    enlarged,
    mixed,
    ramp,
    shrunk,
    smooth,
    summed,
    to_rgb,
    to_ycc,
)
from scube_training.stylizer.sketch import Sketch

_BORROWED_COLOUR = (0.08, 0.22, 0.22)
"""How much of a piece's own broad colour it brings with it."""
_FADING = (0.3, 0.1, 0.1)
"""The powers of the strength that scale the marks, in YCbCr."""
_STRAYING = 0.17
"""How far the boldest marks run ahead of the rest, into the unpainted part."""


def paint(
    sketch: Sketch, tile: Tensor, ruler: Tensor, amounts: Tensor, strength: Tensor
) -> tuple[Tensor, Tensor]:
    """The painting in RGB, and how far paint covers the photo at each pixel.

    `amounts` are the seed's `colour`, `strokes` and `motifs`. A low `strength` paints less of
    the picture. Its strokes stay opaque, as faint ones would look like a watermark.
    """
    colour, strokes, motifs = amounts.split(1)
    scale, finishing = ruler[-1] / TILE_BLOCKS, strength**0.3
    side = ruler.shape[0] * BLOCK
    tile = functional.interpolate(tile, (side, side), mode="bilinear")
    samples = functional.interpolate(shrunk(tile, 4), (20, 20), mode="nearest")
    shifts = colour_shifts(sketch.centres, sketch.areas, to_ycc(samples).flatten(2)[0].T) * colour
    shift = mixed(shifts.T.contiguous(), sketch.groups)

    wanted = sketch.block_colours + shrunk(shift, BLOCK // 2)
    gains = strength ** strength.new_tensor(_FADING)
    brushwork = read_brushwork(tile, scale, motifs * finishing, gains)
    marks, broad = lay_brushwork(brushwork, wanted, sketch.direction, sketch.offsets, scale)
    borrowed = smooth(broad - wanted, 0.9 * scale)
    borrowed = borrowed * (borrowed.new_tensor(_BORROWED_COLOUR)[:, None, None] * colour)
    shift = (shift + enlarged(borrowed, BLOCK // 2)) * (sketch.recolouring * strength**0.45)

    boldness = (summed(marks * marks) + 1e-6).sqrt()
    lead = (boldness * (_STRAYING / boldness.mean())).clamp(0.0, 3 * _STRAYING)
    reached = ramp(sketch.order + lead + (2.09 * strength.sqrt() - _STRAYING), 1.94, 2.34)
    layer = sketch.underpaint + marks * (sketch.texturing * strokes)
    graded = sketch.pixels + enlarged(to_rgb(shift + sketch.finish * finishing), 2)
    return graded + sketch.sharpening * finishing + layer * reached, sketch.cover * reached
