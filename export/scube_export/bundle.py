"""A folder of ONNX files and a manifest, with which any host does the main job. Needs no torch."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scube
from scube.files import write_bytes
from scube.plugins.plugin import Plugin
from scube.render.masks import RAMPS
from scube.runtime.models import FAMILIAR_FROM
from scube.runtime.sessions import GRAPHS
from scube.search import choice, objective, trials
from scube.seeds.names import slug
from scube_export.onnx_files import PIXEL_CONTRACT

BUNDLE_FORMAT = 2

_SEARCH = {
    "top": trials.DEFAULT_TOP,
    "min_fidelity": trials.DEFAULT_MIN_FIDELITY,
    "first_strength": trials.FIRST_STRENGTH,
    "tries": trials.TRIES,
    "near_floor": trials.NEAR_FLOOR,
    "loss_exponent": trials.LOSS_EXPONENT,
    "appeal_aim": trials.APPEAL_AIM,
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


class _Files(dict[str, bytes]):
    """Named by content, so that what many seeds share is written, and loaded, once."""

    def model(self, model: scube.OnnxModel) -> str:
        name = f"{slug(str(model.metadata.get('kind', 'model')))}-{model.digest[:12]}.onnx"
        if name not in self:
            self[name] = model.content
        return name

    def constant(self, values: NDArray[Any]) -> dict[str, Any]:
        content = values.astype(values.dtype.newbyteorder("<")).tobytes()
        name = f"constant-{hashlib.sha256(content).hexdigest()[:12]}.bin"
        self[name] = content
        return {"file": name, "type": values.dtype.name, "shape": values.shape}


def export_bundle(pipeline: scube.Pipeline, folder: str | os.PathLike[str]) -> None:
    """Write `pipeline` as a bundle; docs/deployment.md gives the format.

    A plugin or seed that is Python code is refused by name, before anything is written.
    """
    files = _Files()
    manifest = json.dumps(_manifest(pipeline, files), default=files.model, separators=(",", ":"))
    for name, content in files.items():
        write_bytes(Path(folder, name), content)
    write_bytes(Path(folder, "manifest.json"), manifest.encode())


def _manifest(pipeline: scube.Pipeline, files: _Files) -> dict[str, Any]:
    """JSON values, with an OnnxModel wherever a model's file is to be named."""
    scorers = [_scorer(scorer, weight) for scorer, weight in pipeline.objective.terms]
    selector = _entry(pipeline.selector) if pipeline.selector_applies else {}
    columns = {each: column for column, each in enumerate(selector.pop("fingerprints", []))}
    taste = pipeline.strategy.taste()
    return {
        "format": BUNDLE_FORMAT,
        "made_by": f"scube {scube.__version__}",
        "pixels": PIXEL_CONTRACT,
        "graphs": {path.stem: scube.load_model(path) for path in sorted(GRAPHS.glob("*.onnx"))},
        "scorers": scorers,
        "direction": pipeline.objective.direction,
        "fidelity": _entry(pipeline.fidelity_model),
        "selector": selector,
        "saliency": _entry(pipeline.saliency_model),
        "detectors": [_entry(each) for each in pipeline.detectors],
        "taste": taste
        and {
            "model": _entry(taste.judge)["model"],
            "weight": taste.weight,
            "most_lost": taste.most_lost,
        },
        "search": _SEARCH,
        "ramps": RAMPS,
        "seeds": [
            {
                **_seed(seed, pipeline.stylizers[seed.stylizer], files),
                "column": columns.get(seed.identity),
                "taste": bool(taste and taste.governs(seed)),
            }
            for seed in pipeline.seeds
        ],
    }


def _entry(plugin: Plugin) -> dict[str, Any]:
    """An inherited entry doesn't count: it would leave out what the subclass does in Python."""
    if "portable" not in vars(type(plugin.instance)):
        raise _refusal(plugin.kind, plugin.name)
    return dict(plugin.call("portable"))


def _scorer(scorer: Plugin, weight: float) -> Mapping[str, Any]:
    margins = [scorer.margin(score) for score in np.linspace(0, 1, 101)]
    return {**_entry(scorer), "weight": weight, "margins": margins}


def _seed(seed: scube.Seed, stylizer: Plugin, files: _Files) -> Mapping[str, Any]:
    if not stylizer.has("graphs"):
        raise _refusal("seed", f"{seed.name} (stylizer {stylizer.name})")
    graphs = stylizer.graphs(seed)
    return {
        "name": seed.name,
        "tags": seed.tags,
        "credit": dict(seed.credit),
        "models": graphs.models,
        "enlarge": graphs.enlarge,
        "constants": {name: files.constant(each) for name, each in graphs.constants.items()},
        "full_size": getattr(stylizer.instance, "full_size", False),
    }


def _refusal(kind: str, name: str) -> scube.InputError:
    return scube.InputError(
        f"{kind} {name!r} is Python code, which a bundle can't hold; use an ONNX or data-only one"
    )
