"""Where models run. A device is trusted only once it has given the CPU's answers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from scube.errors import DeviceError, InputError, one_line, unknown_name
from scube.runtime.cpus import usable_cpus

NOT_FOUND = "onnxruntime found no such hardware, or not its driver and libraries"

_SUFFIX = "executionprovider"
_ALIASES = {"dml": "directml"}


def onnxruntime() -> ModuleType:
    """onnxruntime, imported with its telemetry off unless the host has chosen otherwise."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def device_name(provider: str) -> str:
    """As in "coreml", for "CoreMLExecutionProvider"."""
    name = provider.lower().removesuffix(_SUFFIX)
    return _ALIASES.get(name, name)


def providers() -> dict[str, str]:
    """Those in this build of onnxruntime, by device name. The GPU wheel lists CUDA with no GPU."""
    return {device_name(each): each for each in onnxruntime().get_available_providers()}


@dataclass(frozen=True)
class Runtime:
    """Where models run. A Pipeline activates its own around every call to a plugin."""

    choice: str = "cpu"
    """A device's name, or "auto", which each process settles for itself."""
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and (not isinstance(self.threads, int) or self.threads < 1):
            raise InputError(f"threads must be a whole number from 1 up, not {self.threads!r}")

    @classmethod
    def choose(cls, device: str, threads: int | None) -> Runtime:
        """`device` is "auto", or any of onnxruntime's providers by its short or its full name."""
        runtime = cls(name := device_name(str(device)), threads)
        if name in ("auto", "cpu"):
            return runtime
        known = {"auto", *providers(), *map(device_name, onnxruntime().get_all_providers())}
        if name not in known:
            raise unknown_name("device", str(device), known)
        if fault := device_fault(name):
            raise DeviceError(f"{name.upper()} is unavailable: {fault}; see `scube doctor`")
        return runtime

    @property
    def device(self) -> str:
        if self.choice != "auto":
            return self.choice
        return "cpu" if device_fault("cuda") else "cuda"

    @property
    def cores(self) -> int:
        return self.threads or usable_cpus()

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)


_active: ContextVar[Runtime] = ContextVar("scube_runtime")


def active_runtime() -> Runtime:
    return _active.get(Runtime())


@cache
def device_fault(device: str) -> str | None:
    """Why the main job can't run on `device`, or None.

    It is tried whole, since cuDNN loads lazily and a kernel may refuse or misread just one graph.
    Each model compares its first answers with the CPU's.
    """
    if device not in providers():
        package = " (that is onnxruntime-gpu)" if device == "cuda" else ""
        return f"this onnxruntime build has no such provider{package}"
    from scube import Pipeline, Registry
    from scube.testing import sample_picture

    try:
        pipeline = Pipeline(device="cpu", registry=Registry(entry_points=False))
        pipeline.runtime = Runtime(device)
        picture = sample_picture(480, 640)
        pipeline.enhance(picture, min_gain=-1, min_fidelity=0, keep_colours=True, protect="subject")
    except Exception as error:
        reason = one_line(error.__cause__ or error)
        return NOT_FOUND if reason.endswith(NOT_FOUND) else reason
    return None


if hasattr(os, "register_at_fork"):  # a child can't use the GPU that its parent opened
    os.register_at_fork(after_in_child=device_fault.cache_clear)
