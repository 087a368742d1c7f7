"""onnxruntime sessions: where they run, and how they survive threads, fork and pickling."""

import ctypes
import json
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import Any

from numpy.typing import NDArray

from scube.errors import DeviceError, InputError, ModelError, one_line, unknown_name

MODEL_FORMAT = 1
METADATA_KEY = "scube"
GRAPHS = Path(__file__).parent.parent / "graphs"

_DEVICES = ("auto", "cpu", "cuda")
_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4


def onnxruntime() -> ModuleType:
    """onnxruntime, imported with its telemetry off unless the host has chosen otherwise."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Runtime:
    """Where models run. A Pipeline activates its own around every call to a plugin."""

    device: str = "cpu"
    threads: int | None = None

    @classmethod
    def choose(cls, device: str, threads: int | None) -> "Runtime":
        if device not in _DEVICES:
            raise unknown_name("device", str(device), _DEVICES)
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise InputError(f"threads must be a whole number from 1 up, not {threads!r}")
        if device == "cpu":
            return cls("cpu", threads)
        fault = cuda_fault()
        if fault and device == "cuda":
            raise DeviceError(f"CUDA is unavailable: {fault}; see `scube doctor`")
        return cls("cpu" if fault else "cuda", threads)

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)


_active: ContextVar[Runtime] = ContextVar("scube_runtime")
_live_sessions: weakref.WeakSet[Any] = weakref.WeakSet()


@cache
def cuda_fault() -> str | None:
    """Why models can't run on CUDA, or None. The GPU wheel lists CUDA even with no GPU."""
    if _CUDA not in onnxruntime().get_available_providers():
        return "this onnxruntime build has no CUDA provider (that is onnxruntime-gpu)"
    with redirect_stdout(StringIO()):  # it reports there, in the middle of a host's own output
        onnxruntime().preload_dlls()
    try:
        _open_session(GRAPHS / "blend.onnx", Runtime("cuda", 1))
    except Exception as error:
        return one_line(error)
    return None


def _open_session(path: Path, runtime: Runtime) -> Any:
    options = onnxruntime().SessionOptions()
    # An explicit count also stops onnxruntime from pinning threads to CPUs that we may not use.
    options.intra_op_num_threads = runtime.threads or usable_cpus()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # it would keep a plan for every picture size ever seen
    options.log_severity_level = _FATAL_ONLY
    providers: list[Any] = ["CPUExecutionProvider"]
    if runtime.device == "cuda":
        providers.insert(0, (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}))
    # From bytes, a model can't name weights in other files.
    session = onnxruntime().InferenceSession(
        path.read_bytes(), options, providers, enable_fallback=False
    )
    if runtime.device == "cuda" and _CUDA not in session.get_providers():
        raise DeviceError("onnxruntime fell back to the CPU: no GPU, driver or cuDNN was found")
    _live_sessions.add(session)
    return session


def _abandon_inherited_sessions() -> None:
    """A forked child must never free its parent's sessions: that waits on threads it lacks."""
    for session in _live_sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_inherited_sessions)


class OnnxModel:
    """An ONNX file that runs on the calling Pipeline's device and threads. Loads on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._sessions: dict[tuple[int, Runtime], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return load_model, (self.path,)

    @property
    def session(self) -> Any:
        runtime = _active.get(Runtime())
        key = (os.getpid(), runtime)
        if key not in self._sessions:
            try:
                self._sessions[key] = _open_session(self.path, runtime)
            except DeviceError:
                raise
            except Exception as error:
                raise ModelError(
                    f"{self.path}: not a usable ONNX model: {one_line(error)}"
                ) from error
        return self._sessions[key]

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        session = self.session
        try:
            return session.run(None, inputs)
        except Exception as error:
            raise ModelError(f"{self.path} failed to run: {one_line(error)}") from error

    def outputs(self, **inputs: NDArray[Any]) -> dict[str, NDArray[Any]]:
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

    def expect(self, kind: str) -> "OnnxModel":
        found = self.metadata.get("kind")
        if found != kind:
            what = f"a {found} model" if found else "not a model that scube exported"
            raise ModelError(f"{self.path} is {what}; a {kind} model is needed here")
        return self


def load_model(path: str | os.PathLike[str]) -> OnnxModel:
    """The model at `path`. Callers share its sessions for as long as the file is unchanged."""
    try:
        status = Path(path).stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return _shared_model(Path(path).absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=128)
def _shared_model(path: Path, modified: int, size: int) -> OnnxModel:
    return OnnxModel(path)
