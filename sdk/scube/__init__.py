"""Make photos more memorable while keeping what they show.

    result = scube.enhance("photo.jpg")
    result.save("memorable.jpg")

Names load on first use, so importing scube costs a few milliseconds and loads no model.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_EXPORTS = {
    "batch": "enhance_files score_files",
    "compositing": "WORKING_SIDE",
    "errors": "DeviceError InputError MissingExtraError ModelError OutputError PluginError "
    "ScubeError UnknownNameError",
    "explain": "Explanation",
    "hooks": "hookimpl",
    "images.photo": "Photo",
    "images.read": "read_image read_pixels",
    "interfaces": "FidelityModel Pixels SaliencyModel Scorer Selector Stylizer",
    "models": "OnnxFidelity OnnxSaliency OnnxScorer OnnxSelector",
    "new_seeds": "add_seed make_seed",
    "packs": "load_pack",
    "pipeline": "Pipeline enhance",
    "registry": "Registry default_registry register",
    "result": "Ranked Result",
    "runtime": "OnnxModel load_model",
    "seed": "Seed",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from scube.batch import enhance_files as enhance_files
    from scube.batch import score_files as score_files
    from scube.compositing import WORKING_SIDE as WORKING_SIDE
    from scube.errors import *  # noqa: F403
    from scube.explain import Explanation as Explanation
    from scube.hooks import hookimpl as hookimpl
    from scube.images.photo import Photo as Photo
    from scube.images.read import read_image as read_image
    from scube.images.read import read_pixels as read_pixels
    from scube.interfaces import *  # noqa: F403
    from scube.models import *  # noqa: F403
    from scube.new_seeds import add_seed as add_seed
    from scube.new_seeds import make_seed as make_seed
    from scube.packs import load_pack as load_pack
    from scube.pipeline import Pipeline as Pipeline
    from scube.pipeline import enhance as enhance
    from scube.registry import Registry as Registry
    from scube.registry import default_registry as default_registry
    from scube.registry import register as register
    from scube.result import Ranked as Ranked
    from scube.result import Result as Result
    from scube.runtime import OnnxModel as OnnxModel
    from scube.runtime import load_model as load_model
    from scube.seed import Seed as Seed
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'scube' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"scube.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
