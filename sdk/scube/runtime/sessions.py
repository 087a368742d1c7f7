"""ONNX models, whose onnxruntime sessions survive threads, fork and pickling."""

import ctypes
import hashlib
import json
import os
import weakref
from contextlib import redirect_stdout
from functools import cache, cached_property, lru_cache
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import DeviceError, InputError, ModelError, one_line
from scube.files import version_of
from scube.runtime.devices import NOT_FOUND, active_runtime, onnxruntime, providers

MODEL_FORMAT = 1
METADATA_KEY = "scube"
GRAPHS = Path(__file__).parent.parent / "graphs"

_FATAL_ONLY = 4
# Pictures are resized by matrix products, which TF32 would round too coarsely.
_PROVIDER_OPTIONS = {"cuda": {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}}
_AGREEMENT = 0.005
"""The mean difference from the CPU that is allowed, as a share of the largest value."""

_Arrays = dict[str, NDArray[Any]]
_live_sessions: weakref.WeakSet[Any] = weakref.WeakSet()


def open_session(content: bytes, device: str, threads: int) -> Any:
    options = onnxruntime().SessionOptions()
    # An explicit count also stops onnxruntime from pinning threads to CPUs that we may not use.
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # it would keep a plan for every picture size ever seen
    options.log_severity_level = _FATAL_ONLY
    if device == "cuda":
        _preload_cuda()
    wanted = [
        (providers()[each], _PROVIDER_OPTIONS.get(each, {}))
        for each in dict.fromkeys([device, "cpu"])
    ]
    # From bytes, a model can't name weights in other files.
    session = onnxruntime().InferenceSession(content, options, wanted, enable_fallback=False)
    if providers()[device] not in session.get_providers():
        raise DeviceError(NOT_FOUND)
    _live_sessions.add(session)
    return session


@cache
def _preload_cuda() -> None:
    with redirect_stdout(StringIO()):  # it reports there, in the middle of a host's own output
        onnxruntime().preload_dlls()


def _abandon_inherited_sessions() -> None:
    """A forked child must never free its parent's sessions: that waits on threads it lacks."""
    for session in _live_sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_inherited_sessions)


class OnnxModel:
    """An ONNX file, or its bytes, run on the calling Pipeline's device. Loads on first use.

    Its first run on any other device is compared with the CPU's. If the device fails or differs,
    `auto` moves this model to the CPU, and a device that was asked for by name raises DeviceError.
    """

    def __init__(self, source: Path | bytes) -> None:
        self._source = source
        self._sessions: dict[tuple[int, str, int], Any] = {}
        self._faults: dict[str, str | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return load_model, (self._source,)

    @property
    def path(self) -> Path:
        """Its file, or for bytes a name to quote in errors."""
        return self._source if isinstance(self._source, Path) else Path("<a model in memory>")

    @property
    def content(self) -> bytes:
        try:
            return self._source if isinstance(self._source, bytes) else self._source.read_bytes()
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def inputs(self) -> list[str]:
        """The names of those that have no default."""
        return [each.name for each in self.session.get_inputs()]

    @property
    def session(self) -> Any:
        """Its session on the CPU."""
        try:
            return self._session("cpu")
        except Exception as error:
            raise ModelError(f"{self.path}: not a usable ONNX model: {one_line(error)}") from error

    def run(self, /, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        runtime = active_runtime()
        if (device := runtime.device) == "cpu":
            return self._run_on_cpu(inputs)
        if not self._faults.get(device):
            try:
                return self._run_checked(device, inputs)
            except Exception as error:
                self._run_on_cpu(inputs)  # raises if the model or its inputs are to blame
                self._faults[device] = one_line(error)
        if runtime.choice == "auto":
            return self._run_on_cpu(inputs)
        cause = DeviceError(f"{self.path.name} fails on {device}: {self._faults[device]}")
        raise DeviceError(f"{cause}; device `auto` would run it on the CPU") from cause

    def outputs(self, /, **inputs: NDArray[Any]) -> _Arrays:
        """`run`, with each output under its name."""
        names = [each.name for each in self.session.get_outputs()]
        return dict(zip(names, self.run(**inputs), strict=True))

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """What `scube export` recorded; empty for a model from elsewhere."""
        text = self.session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "{}")
        try:
            metadata = dict(json.loads(text))
            too_new = metadata.get("format", MODEL_FORMAT) > MODEL_FORMAT
        except (ValueError, TypeError) as error:
            raise ModelError(f"{self.path}: its scube metadata is damaged") from error
        if too_new:
            raise ModelError(f"{self.path} has model format {metadata['format']}; upgrade scube")
        return metadata

    def expect(self, kind: str) -> OnnxModel:
        found = self.metadata.get("kind")
        if not found and kind == "scorer":
            raise ModelError(
                f"{self.path} doesn't say what pictures it takes or what its answers mean; "
                "wrap it once with `scube export wrapped-scorer`, or in Python with "
                "scube_export.wrapped_scorer.wrap_scorer"
            )
        if found != kind:
            what = f"a {found} model" if found else "not a model that scube exported"
            raise ModelError(f"{self.path} is {what}; a {kind} model is needed here")
        return self

    def _session(self, device: str) -> Any:
        threads = active_runtime().cores
        key = (os.getpid(), device, threads)
        if key not in self._sessions:
            self._sessions[key] = open_session(self.content, device, threads)
        return self._sessions[key]

    def _run_on_cpu(self, inputs: _Arrays) -> list[NDArray[Any]]:
        session = self.session
        try:
            return session.run(None, inputs)
        except Exception as error:
            raise ModelError(f"{self.path} failed to run: {one_line(error)}") from error

    def _run_checked(self, device: str, inputs: _Arrays) -> list[NDArray[Any]]:
        outputs = self._session(device).run(None, inputs)
        if device not in self._faults:
            if not all(map(_agrees, outputs, self._run_on_cpu(inputs), strict=True)):
                raise DeviceError("its answers differ from the CPU's")
            self._faults[device] = None
        return outputs


def _agrees(actual: NDArray[Any], expected: NDArray[Any]) -> bool:
    if actual.shape != expected.shape:
        return False
    error = np.abs(actual - expected.astype(np.float32)).sum()
    return bool(error <= expected.size * (_AGREEMENT * np.abs(expected).max(initial=0) + 1e-4))


def load_model(source: str | os.PathLike[str] | bytes) -> OnnxModel:
    """The model at a path, or in bytes. Callers share its sessions while it is unchanged."""
    if isinstance(source, bytes):
        return _shared_model(source)
    try:
        version = version_of(Path(source))
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from error
    return _shared_model(Path(source).absolute(), *version)


@lru_cache(maxsize=128)
def _shared_model(source: Path | bytes, *version: int) -> OnnxModel:
    return OnnxModel(source)
