"""Fixtures for hosts of a bundle: each step's inputs, with the answers that Python gives."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

import scube
from scube.render.masks import draw_mask
from scube.render.regions import Box
from scube.scene import MAPS
from scube.testing import sample_picture
from scube_export.made_up_cases import crop_cases, search_cases, written

_TOLERANCES = {"number": 0.005, "strength": 0.011, "mean": 0.002, "percentile_99": 0.02}
"""The last two are for the differences between arrays, as a share of their range."""

Case = dict[str, Any]


def conformance(pipeline: scube.Pipeline, photo: scube.Pixels | None = None) -> dict[str, Any]:
    """JSON values and arrays; docs/bundles.md explains them. `photo` should need a proxy."""
    large = sample_picture(403, 641) if photo is None else photo
    with pipeline.runtime.active():
        cases = [*_analysis(pipeline, large), *_rendering(pipeline, large), *_jobs(pipeline, large)]
    return {"tolerances": _TOLERANCES, "cases": [*cases, *search_cases(), *crop_cases()]}


def _case(step: str, expected: dict[str, Any], **given: Any) -> Case:
    return {"step": step, "given": given, "expected": expected}


def _with_alpha(pixels: scube.Pixels) -> scube.Pixels:
    """Clear at the left, and opaque from a third of the way across."""
    ramp = np.linspace(-255, 1275, pixels.shape[1]).clip(0, 255).astype(np.uint8)
    return np.dstack([pixels, np.broadcast_to(ramp, pixels.shape[:2])])


def _regions(pixels: scube.Pixels) -> list[Any]:
    """One of each kind."""
    mask = np.zeros(pixels.shape[:2], np.uint8)
    mask[-40:, :60] = np.arange(0, 240, 4)
    return ["subject", "faces", "text", (11, 7, 70, 33), mask]


def _analysis(pipeline: scube.Pipeline, large: scube.Pixels) -> Iterator[Case]:
    for image in (large, _with_alpha(large), np.tile(large[:5], (1, 8, 1))):
        yield _case("proxy", {"proxy": pipeline.analyse(image).image}, image=image)
    small = large[::3, ::3]
    for image in (small, large):
        score, familiar, _, appeal = pipeline.assess(image)
        yield _case("assess", {"score": score, "familiar": familiar, "appeal": appeal}, image=image)
    scene = pipeline.analyse(small)
    yield _case("maps", {name: scene.map(name) for name in MAPS}, image=small)
    forecasts = pipeline.strategy.forecast(scene, pipeline.seeds)
    yield _case("forecast", {"forecasts": written(forecasts)}, image=small)
    edit, whole = scube.Edit(protect=_regions(large)), Box(0, 0, *large.shape[1::-1])
    mask = draw_mask(edit.protect, pipeline.analyse(large), whole, large.shape)
    yield _case("mask", {"mask": mask}, image=large, edit=json.loads(edit.to_json()))


def _rendering(pipeline: scube.Pipeline, large: scube.Pixels) -> Iterator[Case]:
    def case(image: scube.Pixels, edit: scube.Edit) -> Case:
        result = pipeline.apply(image, edit)
        figures = {"score_after": result.score_after, "fidelity": result.fidelity}
        expected = {"image": np.asarray(result.image), **figures}
        return _case("apply", expected, image=image, edit=json.loads(edit.to_json()))

    kinds = {}
    for seed in pipeline.seeds:
        graphs = pipeline.stylizers[seed.stylizer].graphs(seed)
        kinds[seed.stylizer, *(len(each) for each in (graphs.models, graphs.enlarge))] = seed.name
    small, first = large[::3, ::3], pipeline.seeds[0].name
    for name in kinds.values():
        yield case(small, scube.Edit(name, 0.7))
        yield case(large, scube.Edit(name, 0.7))
    yield case(_with_alpha(large), scube.Edit(first, 0.9, True, _regions(large)))
    yield case(small, scube.Edit(first, 1, False, _regions(small), (20, 3, 150, 120)))


def _jobs(pipeline: scube.Pipeline, large: scube.Pixels) -> Iterator[Case]:
    spared = {"keep_colours": True, "protect": ["subject", (0, 0, 90, 50)]}
    lenient = {"top": 1, "min_gain": -1, "min_fidelity": 0, "taste": False}
    for settings in ({}, {"min_gain": -1}, spared | lenient):
        figures = pipeline.enhance(large, **settings).to_dict()
        yield _case("enhance", figures, image=large, settings=settings)
