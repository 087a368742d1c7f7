"""The finish sets the subject off from its surround, and keeps the photo's contrast."""

from typing import NamedTuple

Amount = tuple[float, float]
"""On the surround, and on the subject."""


class Finish(NamedTuple):
    """The defaults change nothing."""

    lift: Amount = (0, 0)
    """Moves a place to the palette's lighter or darker colours, in standard deviations."""
    crispness: float = 1
    """Makes the palette's colours meet at an edge, where they would blend."""
    sharpening: Amount = (0, 0)
    shading: Amount = (0, 0)
    """Multiplies the paint by the photo's local contrast, which one flat colour would lose."""
    saturation: float = 1
    exposure: Amount = (1, 1)
    even_tint: float = 0
    """At 1, skin takes the palette's tint in proportion to its light, so all tones shift alike."""


# Set by eye within what the edit teachers reward. Left to themselves, they ask for a grey haze
# around a neon subject.
FINISH = Finish(
    lift=(-0.3, 0.25),
    crispness=1.2,
    sharpening=(0.05, 1.1),
    shading=(0.1, 0.4),
    saturation=1.3,
    exposure=(0.88, 1.08),
    even_tint=1,
)
