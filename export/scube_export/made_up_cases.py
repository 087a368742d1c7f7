"""Fixtures that need no model, so that a host's search and crop must match Python's exactly."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from types import SimpleNamespace
from typing import Any

import numpy as np

import scube
from scube.interfaces import Assessment, Forecast
from scube.search.choice import Plan, choose
from scube.search.crop import choose_crop
from scube.search.taste import Taste
from scube.search.trials import Search

_BEFORE = {"score": 0.5, "appeal": 5}
_TASTE = {"weight": 0.02, "most_lost": 0.4}


class _World:
    """Stands in for the canvas and every model. A picture is its seed, strength and size."""

    def __init__(self, chance: Random, familiar: bool) -> None:
        self.chance, self.familiar = chance, familiar
        self.scene = SimpleNamespace(image=None)
        self.figures: dict[str, list[float]] = {}
        self._slopes: dict[str, tuple[float, ...]] = {}
        self._harm = chance.choice([0.3, 1, 1, 30])

    def drafts(self, seed: scube.Seed) -> Any:
        return lambda strength: (seed.name, strength, "preview")

    def preview(self, draft: Any) -> Any:
        return draft

    def render(self, seed: scube.Seed, strength: float, draft: Any) -> Any:
        return SimpleNamespace(proxy=(seed.name, strength, "full"))

    def assess(self, pictures: Sequence[Any]) -> list[Assessment]:
        found = (self._figures(each.image) for each in pictures)
        return [Assessment(score, self.familiar, None, appeal) for score, _, appeal in found]

    def compare(self, original: Any, edits: Sequence[Any]) -> list[float]:
        return [self._figures(each.image)[1] for each in edits]

    def gain(self, before: float, after: float) -> float:
        return after - before

    def margin(self, picture: Any) -> float:
        return 0.03

    def _figures(self, picture: tuple[str, float, str] | None) -> list[float]:
        """Its score, fidelity and appeal."""
        if picture is None:
            return [_BEFORE["score"], 1, _BEFORE["appeal"]]
        (name, strength, size), draw = picture, self.chance.uniform
        gain, loss, ugliness = self._slopes.setdefault(
            name, (draw(-0.04, 0.08), draw(0.1, 0.9) * self._harm, draw(-0.3, 1))
        )
        figures = [
            _BEFORE["score"] + gain * strength + draw(-0.01, 0.01),
            max(1 - loss * strength**0.8 - draw(0, 0.04), 0),
            _BEFORE["appeal"] - ugliness * strength,
        ]
        key = f"{name} {round(100 * strength)} {size}"
        return self.figures.setdefault(key, [round(each, 5) for each in figures])


def search_cases(count: int = 150) -> Iterator[dict[str, Any]]:
    return (_search_case(Random(number)) for number in range(count))


def _search_case(chance: Random) -> dict[str, Any]:
    seeds = [scube.Seed(f"s{number}", "none") for number in range(chance.choice([1, 4, 16, 24]))]
    known, governed = (
        chance.sample(seeds, len(seeds) // chance.choice([1, 1, 2, 99])) for _ in "ab"
    )
    forecasts = {
        seed.name: Forecast(chance.randint(-20, 80) / 1000, chance.choice([0, 0.004, 0.555, 1]))
        for seed in known
    }
    settings: dict[str, Any] = {
        "top": chance.choice([1, 3, 8]),
        "trusted": chance.random() < 0.6,
        "exhaustive": chance.random() < 0.1,
    }
    floor, min_gain = chance.choice([0, 0.6, 0.6, 0.97]), chance.choice([None, None, -1, 0.06])
    world: Any = _World(chance, familiar=chance.random() < 0.9)
    search = Search(world, world, world, floor, Taste(world, governed.__contains__, **_TASTE))
    choice = choose(search, Plan(seeds, forecasts, **settings), min_gain)
    return {
        "step": "search",
        "given": {
            **settings,
            "min_fidelity": floor,
            "min_gain": min_gain,
            "margin": world.margin(None),
            "taste": _TASTE,
            "before": {**_BEFORE, "familiar": world.familiar},
            "seeds": [{"name": seed.name, "taste": seed in governed} for seed in seeds],
            "forecasts": written(forecasts),
            "figures": world.figures,
        },
        "expected": {
            "winner": _named(choice.winner),
            "alternatives": list(map(_named, choice.alternatives)),
            "reason": choice.reason,
            "measured": sorted(world.figures),
        },
    }


def written(forecasts: Mapping[str, Forecast]) -> dict[str, dict[str, float]]:
    return {
        name: {"expected": each.expected, "strength": each.strength or 0}
        for name, each in forecasts.items()
    }


def _named(trial: Any) -> str | None:
    return trial and f"{trial.seed.name} {round(100 * trial.strength)}"


def crop_cases(count: int = 30) -> Iterator[dict[str, Any]]:
    chance = np.random.default_rng(0)

    def blobs(most: int) -> np.ndarray:
        found = np.zeros((12, 16), np.float32)
        for top, left, side in chance.integers(0, (12, 16, 6), (chance.integers(most + 1), 3)):
            found[top : top + side, left : left + side] = 1
        return found

    sets = [
        {"saliency": chance.random((12, 16), np.float32) ** 4}
        | {name: blobs(3) for name in ("faces", "text", "subject")}
        for _ in range(5)
    ]
    masks = [None, None, *((255 * blobs(3)).astype(np.uint8) for _ in range(4))]
    for number in range(count):
        maps, mask, size = sets[number % 5], masks[number % 6], chance.integers(90, 400, 2).tolist()
        aspect = str(chance.choice(["1:1", "4:5", "16:9", "1:2", "1.91"]))
        scene: Any = SimpleNamespace(**maps)
        box, cut = choose_crop(scene, (size[0], size[1]), aspect, mask)
        yield {
            "step": "crop",
            "given": {"maps": maps, "mask": mask, "size": size, "aspect": aspect},
            "expected": {"crop": box, "cut": cut},
        }
