"""A folder of ONNX files and a manifest, with which any host does the main job. Needs no torch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import scube
from scube.plugins.plugin import Plugin
from scube.render.compositing import LONGEST_SIDE, OWN_PROXY_AREA
from scube.render.masks import RAMPS
from scube.runtime.devices import onnxruntime
from scube.runtime.models import FAMILIAR_FROM
from scube.runtime.sessions import GRAPHS
from scube.search import choice, objective, trials
from scube_export.bundle_files import as_files, write_files
from scube_export.conformance import conformance
from scube_export.onnx_files import PIXEL_CONTRACT

BUNDLE_FORMAT = 2

_RELEASES = {"1.18": (21, 10), "1.23": (23, 11)}
"""Of onnxruntime, with the highest opset and IR version that each reads."""

_SEARCH = {
    "top": trials.DEFAULT_TOP,
    "min_fidelity": trials.DEFAULT_MIN_FIDELITY,
    "first_strength": trials.FIRST_STRENGTH,
    "tries": trials.TRIES,
    "near_floor": trials.NEAR_FLOOR,
    "loss_exponent": trials.LOSS_EXPONENT,
    "appeal_aim": trials.APPEAL_AIM,
    "weaker": trials.WEAKER,
    "faintest": trials.FAINTEST,
    "reserve": trials.RESERVE,
    "shortlist": choice.SHORTLIST,
    "hope_factor": choice.HOPE_FACTOR,
    "hope_slack": choice.HOPE_SLACK,
    "least_gain": objective.LEAST_GAIN,
    "familiar_from": FAMILIAR_FROM,
    "reasons": {
        "unfamiliar": choice.UNFAMILIAR,
        "none_passes": choice.NONE_PASSES,
        "none_gains": choice.NONE_GAINS,
        "none_likely": choice.NONE_LIKELY,
    },
}


def export_bundle(
    pipeline: scube.Pipeline, folder: str | os.PathLike[str], *, fixtures: bool = True
) -> None:
    """Write `pipeline` as a bundle, with the `fixtures` by which a host checks itself.

    docs/bundles.md gives the format. A plugin or seed that is Python code is refused by name,
    before anything is written.
    """
    manifest = _manifest(pipeline)
    files = as_files("manifest.json", manifest | {"runtime": _runtime(manifest)})
    if fixtures:
        write_files(Path(folder, "conformance"), as_files("cases.json", conformance(pipeline)))
    write_files(Path(folder), files)


def _runtime(manifest: dict[str, Any]) -> dict[str, Any]:
    """What the most demanding model needs."""
    files = as_files("manifest.json", manifest)
    models = [onnx.load_from_string(files[name]) for name in files if name.endswith(".onnx")]
    ir_version = max(model.ir_version for model in models)
    opset = max(
        each.version
        for model in models
        for each in model.opset_import
        if each.domain in ("", "ai.onnx")
    )
    able = (name for name, most in _RELEASES.items() if opset <= most[0] and ir_version <= most[1])
    release = next(able, onnxruntime().__version__)
    return {"onnxruntime": release, "opset": opset, "ir_version": ir_version}


def _manifest(pipeline: scube.Pipeline) -> dict[str, Any]:
    """JSON values, with an OnnxModel or an array wherever a file is to be named."""
    scorers = [_scorer(scorer, weight) for scorer, weight in pipeline.objective.terms]
    selector = pipeline.selector.portable() if pipeline.selector_applies else {}
    columns = {each: column for column, each in enumerate(selector.pop("fingerprints", []))}
    taste, usual_taste = pipeline.strategy.taste(asked=True), pipeline.strategy.taste()
    return {
        "format": BUNDLE_FORMAT,
        "made_by": f"scube {scube.__version__}",
        "pixels": PIXEL_CONTRACT,
        "own_proxy": {"area": OWN_PROXY_AREA, "side": LONGEST_SIDE},
        "graphs": {path.stem: scube.load_model(path) for path in sorted(GRAPHS.glob("*.onnx"))},
        "scorers": scorers,
        "direction": pipeline.objective.direction,
        "fidelity": pipeline.fidelity_model.portable(),
        "selector": selector,
        "saliency": pipeline.saliency_model.portable(),
        "detectors": [each.portable() for each in pipeline.detectors],
        "taste": taste
        and {
            "model": taste.judge.portable()["model"],
            "weight": taste.weight,
            "most_lost": taste.most_lost,
        },
        "search": _SEARCH,
        "ramps": RAMPS,
        "seeds": [
            {
                **_seed(seed, pipeline.stylizers[seed.stylizer]),
                "column": columns.get(seed.identity),
                "taste": bool(usual_taste and usual_taste.governs(seed)),
            }
            for seed in pipeline.seeds
        ],
    }


def _scorer(scorer: Plugin, weight: float) -> Mapping[str, Any]:
    margins = [scorer.margin(score) for score in np.linspace(0, 1, 101)]
    return {**scorer.portable(), "weight": weight, "margins": margins}


def _seed(seed: scube.Seed, stylizer: Plugin) -> Mapping[str, Any]:
    graphs = stylizer.graphs(seed)
    return {
        "name": seed.name,
        "tags": seed.tags,
        "credit": dict(seed.credit),
        "models": graphs.models,
        "enlarge": graphs.enlarge,
        "constants": dict(graphs.constants),
        "full_size": stylizer.full_size,
    }
