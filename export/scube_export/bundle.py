"""A folder of ONNX files and a manifest, with which any host does the main job. Needs no torch."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

import scube
from scube.files import write_bytes
from scube.plugins.plugin import Plugin
from scube.runtime.sessions import GRAPHS
from scube.search import trials as search
from scube_export.onnx_files import PIXEL_CONTRACT
from scube_export.seed_graphs import seed_graphs
from scube_plugins.selectors import AverageSelector, ExhaustiveSelector

BUNDLE_FORMAT = 1


class _Files(dict[str, bytes]):
    """Named by content, so that a model which many seeds share is written once."""

    def add(self, stem: str, content: bytes, suffix: str = "onnx") -> str:
        name = f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"
        self[name] = content
        return name

    def model(self, plugin: scube.OnnxScorer | scube.OnnxFidelity | scube.OnnxSelector) -> str:
        return self.add(plugin.kind, plugin.model.path.read_bytes())


def export_bundle(pipeline: scube.Pipeline, folder: str | os.PathLike[str]) -> None:
    """Write `pipeline` as a bundle; docs/deployment.md gives the format.

    A plugin or seed that is Python code is refused by name, before anything is written.
    """
    files, objective = _Files(), pipeline.objective
    fidelity = _data_only(pipeline.fidelity_model, scube.OnnxFidelity)
    scorers = [(_data_only(each, scube.OnnxScorer), weight) for each, weight in objective.terms]
    scores = np.linspace(0, 1, 101)
    manifest = {
        "format": BUNDLE_FORMAT,
        "made_by": f"scube {scube.__version__}",
        "pixels": PIXEL_CONTRACT,
        "graphs": {
            p.stem: files.add(p.stem, p.read_bytes()) for p in sorted(GRAPHS.glob("*.onnx"))
        },
        "trunk": files.model(fidelity.trunk),
        "fidelity": files.model(fidelity),
        "scorers": [{"model": files.model(scorer), "weight": weight} for scorer, weight in scorers],
        "direction": objective.direction,
        "margins": [objective.margin(score) for score in scores],
        "search": {
            "top": search.DEFAULT_TOP,
            "min_fidelity": search.DEFAULT_MIN_FIDELITY,
            "first_strength": search.FIRST_STRENGTH,
            "tries": search.TRIES,
            "near_floor": search.NEAR_FLOOR,
            "loss_exponent": search.LOSS_EXPONENT,
        },
        "selector": None,
        "seeds": [_seed(seed, pipeline.stylizers[seed.stylizer], files) for seed in pipeline.seeds],
    }
    _add_selector(manifest, pipeline, files)
    for name, content in files.items():
        write_bytes(Path(folder, name), content)
    write_bytes(Path(folder, "manifest.json"), json.dumps(manifest, indent=1).encode())


def _refusal(kind: str, name: str) -> scube.InputError:
    return scube.InputError(
        f"{kind} {name!r} is Python code, which a bundle can't hold; use an ONNX or data-only one"
    )


def _data_only(plugin: Plugin, kind: type[Any]) -> Any:
    if type(plugin.instance) is not kind:
        raise _refusal(plugin.kind, plugin.name)
    return plugin.instance


def _seed(seed: scube.Seed, stylizer: Plugin, files: _Files) -> dict[str, Any]:
    graphs = seed_graphs(seed, stylizer.instance)
    if graphs is None:
        raise _refusal("seed", f"{seed.name} (stylizer {stylizer.name})")
    return {
        "name": seed.name,
        "tags": list(seed.tags),
        "credit": dict(seed.credit),
        "models": [files.add("stylizer", model) for model in graphs.models],
        "constants": {
            name: {
                "file": files.add(name, array.astype("<f4").tobytes(), "f32"),
                "shape": array.shape,
            }
            for name, array in graphs.constants.items()
        },
        "full_size": getattr(stylizer.instance, "full_size", False),
    }


def _add_selector(manifest: dict[str, Any], pipeline: scube.Pipeline, files: _Files) -> None:
    """Gives each seed that the selector knows a `column` of its output, or a fixed `gain`."""
    selector = pipeline.selector.instance
    if type(selector) is ExhaustiveSelector or not pipeline.selector_applies:
        return
    if type(selector) is AverageSelector:
        key, values = "gain", selector.model.metadata["average_gains"]
    else:
        manifest["selector"] = files.model(_data_only(pipeline.selector, scube.OnnxSelector))
        key, values = "column", range(len(selector.model.metadata["fingerprints"]))
    known = selector.by_name(values, pipeline.seeds)
    for entry in manifest["seeds"]:
        if entry["name"] in known:
            entry[key] = known[entry["name"]]
