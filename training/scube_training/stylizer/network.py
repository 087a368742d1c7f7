"""The painter: S-cube's Synthesizer as one feed-forward pass, from a sketch and a seed's tile."""

from torch import Tensor
from torch.nn import functional

from scube_training.stylizer.brushwork import BLOCK, TILE_BLOCKS, lay_brushwork, read_brushwork
from scube_training.stylizer.colours import colour_shifts
from scube_training.stylizer.planes import enlarged, luma, mixed, shrunk, smooth, to_rgb, to_ycc
from scube_training.stylizer.sketch import Sketch

_BORROWED_COLOUR = (0.08, 0.22, 0.22)
"""How much of a piece's own broad colour it brings with it."""
_FLATTENING = 0.6
"""How far the photo's detail gives way to two tones, under full cover."""
_RAGGED = 7.0
"""How far a mark pushes an edge aside."""
_FADING = (0.85, 0.4, 0.4)
"""The powers of the strength that scale the marks, in YCbCr."""


def paint(
    sketch: Sketch, tile: Tensor, ruler: Tensor, amounts: Tensor, strength: Tensor
) -> tuple[Tensor, Tensor]:
    """The painting in RGB, and how far paint covers the photo at each pixel.

    `amounts` are the seed's `colour`, `strokes` and `motifs`. A low `strength` gives up the
    motifs and the strokes' relief first. It keeps their colour, so it is no embossed watermark.
    """
    colour, strokes, motifs = amounts.split(1)
    scale, body, finishing = ruler[-1] / TILE_BLOCKS, strength**0.6, strength**0.3
    side = ruler.shape[0] * BLOCK
    tile = functional.interpolate(tile, (side, side), mode="bilinear")
    samples = functional.interpolate(shrunk(tile, 4), (20, 20), mode="nearest")
    shifts = colour_shifts(sketch.centres, sketch.areas, to_ycc(samples).flatten(2)[0].T) * colour
    shift = mixed(shifts.T.contiguous(), sketch.groups)

    wanted = sketch.block_colours + shrunk(shift, BLOCK // 2)
    gains = strength ** strength.new_tensor(_FADING)
    brushwork = read_brushwork(tile, scale, motifs * strength, gains)
    marks, broad = lay_brushwork(brushwork, wanted, sketch.direction, sketch.offsets, scale)
    borrowed = smooth(broad - wanted, 0.9 * scale)
    borrowed = borrowed * (borrowed.new_tensor(_BORROWED_COLOUR)[:, None, None] * colour)
    shift = (shift + enlarged(borrowed, BLOCK // 2)) * (sketch.recolouring * strength**0.55)

    cover = sketch.cover * body
    tone = (sketch.tone + luma(marks) * (_RAGGED * strokes)).clamp(0.0, 1.0)
    flattened = (sketch.to_dark + sketch.to_light * tone) * (cover * _FLATTENING)
    painted = (
        sketch.pixels
        + enlarged(to_rgb(shift + sketch.finish * finishing), 2)
        + (flattened + sketch.sharpening * finishing)
        + marks * (sketch.texturing * strokes)
    )
    return painted, cover
