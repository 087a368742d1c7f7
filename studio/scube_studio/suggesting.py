"""The edits behind the cards. Each is measured by `apply`, exactly as its preview will be."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice

import numpy as np
from PIL import Image

import scube
from scube_studio.photos import Frame

SUGGESTIONS = 4

_TRIED = 6
_SPARES = 3
"""How many more seeds are tried when the search's own look too much alike."""
_GENTLE = 0.25
"""The strength offered for a seed that fails the search's floors."""
_ALIKE = 0.6
"""Two edits look alike if they lie nearer to each other than this share of their own size."""


@dataclass(frozen=True)
class Offer:
    result: scube.Result
    passes: bool
    """Whether the search found a strength that keeps enough of the photo."""
    enough: bool
    """Whether it also gains by the scorer's margin, on a picture that the scorer knows."""

    @cached_property
    def look(self) -> np.ndarray:
        """What the edit changes, as it shows at a glance."""
        before, after = (
            np.asarray(each.resize((24, 24), Image.Resampling.BOX).convert("RGB"), np.float32)
            for each in (self.result.original.image, self.result.image)
        )
        return after - before


def offer(
    pipeline: scube.Pipeline, frame: Frame, seed: str, strength: float | None = None
) -> Offer:
    """The seed at its best strength, which is searched for unless it is given."""
    if strength is None:
        (trial,) = pipeline.trials(frame.scene, [seed], **frame.options)
        strength = trial.strength
    result = pipeline.apply(frame.scene, seed, strength or _GENTLE, **frame.options)
    gains = result.gain > pipeline.margin(frame.scene) and result.familiar is not False
    return Offer(result, strength > 0, strength > 0 and gains)


def by_promise(pipeline: scube.Pipeline, frame: Frame) -> list[scube.Seed]:
    """The competing seeds, in the Selector's order where it has one. None is tried."""
    forecasts = pipeline.forecast(frame.scene)
    unknown = scube.Forecast(-1)
    return sorted(pipeline.seeds, key=lambda seed: -forecasts.get(seed.name, unknown).expected)


def suggest(pipeline: scube.Pipeline, frame: Frame) -> list[Offer]:
    """The search's winner, a photographic edit, and others that look different. Best first."""
    # With no least gain, the search stops at its first seeds, and tries unfamiliar pictures too.
    least = -1 if pipeline.assess(frame.scene).familiar is False else None
    found = pipeline.enhance(frame.scene, top=_TRIED, min_gain=least, **frame.options)
    results = [each for each in (found, *found.alternatives) if each.seed]
    strengths = {pipeline.seed(str(each.seed)): each.strength for each in results}
    promising = by_promise(pipeline, frame)
    photographic = [seed for seed in [*strengths, *promising] if "photographic" in seed.tags]
    chosen = list(dict.fromkeys([*list(strengths)[:1], *photographic[:1]]))

    @cache
    def offered(seed: scube.Seed) -> Offer:
        return offer(pipeline, frame, seed.name, strengths.get(seed))

    def novelty(seed: scube.Seed) -> float:
        return min((_distance(offered(seed), offered(each)) for each in chosen), default=1)

    def by_new_artists(seeds: Iterable[scube.Seed]) -> Iterator[scube.Seed]:
        return (seed for seed in seeds if _artist(seed) not in map(_artist, chosen))

    untried = (seed for seed in promising[_TRIED:] if seed not in strengths)
    spares = islice(by_new_artists(untried), _SPARES if pipeline.selector_applies else 0)
    gaining = (seed for seed in spares if offered(seed).passes and offered(seed).result.gain > 0)
    candidates = chain(by_new_artists(strengths), gaining)
    while len(chosen) < SUGGESTIONS and (seed := next(candidates, None)):
        if novelty(seed) > _ALIKE:
            chosen.append(seed)
    while len(chosen) < SUGGESTIONS and (rest := [s for s in strengths if s not in chosen]):
        chosen.append(max(rest, key=novelty))
    return sorted(
        map(offered, chosen),
        key=lambda each: (each.enough, each.result.seed == found.seed, each.result.gain),
        reverse=True,
    )


def _artist(seed: scube.Seed) -> str:
    return seed.credit.get("artist", seed.name)


def _distance(one: Offer, other: Offer) -> float:
    size = max(np.abs(one.look).mean(), np.abs(other.look).mean(), 1)
    return float(np.abs(one.look - other.look).mean() / size)
