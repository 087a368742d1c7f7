"""The built-in plugins. They use the same hooks as anyone else's."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

import scube
from scube import Register, require
from scube_plugins.locations import MODELS


def _lazy(module: str, name: str, extra: str | None = None) -> Callable[[], Any]:
    """A factory that imports its module only when it is called."""
    path = f"scube_plugins.{module}"
    return lambda: getattr(require(path, extra) if extra else import_module(path), name)()


def trunk() -> scube.OnnxScorer:
    """The shipped scorer, whose features the fidelity and selector heads read."""
    return scube.OnnxScorer(MODELS / "scorer.onnx")


@scube.hookimpl
def register_scorers(register: Register) -> None:
    register("memorability", trunk)
    register("siglip", _lazy("siglip", "SiglipScorer"))
    register("shvf", _lazy("attention.shvf", "ShvfScorer", "attention"))


@scube.hookimpl
def register_stylizers(register: Register) -> None:
    register("grade", _lazy("stylizers.grade", "GradeStylizer"))
    register("lut", _lazy("stylizers.lut", "LutStylizer"))
    register("onnx", _lazy("stylizers.foreign", "OnnxStylizer"))
    # Last, as it accepts any file that the others don't make a seed from.
    register("painter", _lazy("stylizers.painter", "PainterStylizer"))


@scube.hookimpl
def register_selectors(register: Register) -> None:
    register("s-cube", lambda: scube.OnnxSelector(MODELS / "selector.onnx", trunk()))
    register("average", _lazy("selectors", "AverageSelector"))
    register("exhaustive", _lazy("selectors", "ExhaustiveSelector"))


@scube.hookimpl
def register_saliency_models(register: Register) -> None:
    register("learned", lambda: scube.OnnxSaliency(MODELS / "saliency.onnx"))
    register("itti", _lazy("attention.itti", "IttiSaliency", "attention"))
    register("cross-layer", _lazy("attention.cross_layer", "CrossLayerSaliency", "attention"))


@scube.hookimpl
def register_detectors(register: Register) -> None:
    register("learned", lambda: scube.OnnxDetector(MODELS / "detector.onnx"))


@scube.hookimpl
def register_fidelity_models(register: Register) -> None:
    register("content", lambda: scube.OnnxFidelity(MODELS / "fidelity.onnx", trunk()))


@scube.hookimpl
def register_seeds(register: Callable[[scube.Seed | os.PathLike[str]], None]) -> None:
    register(MODELS / "painting")
    register(MODELS / "photographic")
