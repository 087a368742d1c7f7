"""Checks an installation. It must work even when onnxruntime doesn't."""

import platform
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from scube import __version__
from scube.errors import ScubeError, one_line
from scube.plugins.choosing import DEFAULTS
from scube.plugins.registry import default_registry
from scube.runtime.cpus import usable_cpus
from scube.runtime.devices import NOT_FOUND, device_fault, onnxruntime, providers

_RUNTIMES = ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino")
_PACKAGES = ("numpy", "pillow", "pluggy", *_RUNTIMES, "onnx", "torch", "pillow-heif", "dask")


class Finding(NamedTuple):
    name: str
    detail: str
    ok: bool = True


def findings() -> Iterator[Finding]:
    yield Finding("scube", __version__)
    yield Finding("python", f"{platform.python_version()} on {usable_cpus()} cores")
    versions = {
        name: found.version
        for name in _PACKAGES
        for found in list(metadata.distributions(name=name))[:1]
    }
    yield from (Finding(*each) for each in versions.items())
    runtimes = [name for name in _RUNTIMES if name in versions] or [_RUNTIMES[0]]
    repair = f"repair: pip uninstall -y {' '.join(runtimes)} && pip install {runtimes[-1]}"
    if len(runtimes) > 1:
        yield Finding("runtimes", f"{' and '.join(runtimes)} overwrite each other; {repair}", False)
    try:
        yield Finding("providers", ", ".join(onnxruntime().get_available_providers()))
    except (ImportError, AttributeError) as error:
        yield Finding("providers", f"onnxruntime is broken ({one_line(error)}); {repair}", False)
        return
    fault = device_fault("cuda")
    chosen = f"cpu, not CUDA: {fault}" if fault else "cuda, which ran a photo as the CPU did"
    is_broken = "cuda" in providers() and fault not in (None, NOT_FOUND)
    yield Finding("device", f"auto chooses {chosen}", not is_broken)

    registry = default_registry()
    for kind, name in DEFAULTS.items():
        try:
            model = registry.plugin(kind, name).instance.model
            yield Finding(f"{kind} {name}", "format {format}, id {id}".format_map(model.metadata))
        except ScubeError as error:
            yield Finding(f"{kind} {name}", f"{error}; reinstall scube", False)
    yield Finding("seeds", str(len(registry.seeds())))
    for source, fault in registry.faults().items():
        yield Finding(f"plugin {source}", fault, False)
