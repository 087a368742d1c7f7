"""The finish sets the subject off from its surround, which scorers reward more than any palette."""

from typing import NamedTuple

Amount = tuple[float, float]
"""On the surround, and on the subject."""


class Finish(NamedTuple):
    """The defaults change nothing."""

    lift: Amount = (0, 0)
    """Moves a place to the palette's lighter or darker colours, in standard deviations."""
    crispness: Amount = (0, 0)
    """Makes the palette's colours meet at an edge, where they would blend."""
    sharpening: Amount = (0, 0)
    clarity: Amount = (0, 0)
    outlines: Amount = (0, 0)
    saturation: Amount = (1, 1)
    exposure: Amount = (1, 1)
    even_tint: float = 0
    """At 1, skin takes the palette's tint in proportion to its light, so all tones shift alike."""


# Set by eye within what the edit teachers reward. Left to themselves, they ask for a grey haze
# around a neon subject.
FINISH = Finish(
    lift=(-0.25, 0.25),
    crispness=(1, 0.7),
    sharpening=(-0.2, 1.9),
    clarity=(-0.3, -0.1),
    outlines=(0, 0.12),
    saturation=(1.25, 1.5),
    exposure=(0.64, 1.17),
    even_tint=1,
)
