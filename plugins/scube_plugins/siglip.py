"""The accurate, slow scorer: a kernel head on SigLIP 2, whose weights come from the model hub."""

import logging
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

import scube
from scube_plugins import trunk
from scube_plugins.locations import MODELS

REPOSITORY = "google/siglip2-base-patch16-224"

_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
_WEIGHTS = "model.safetensors"
_WITHOUT_WEIGHTS = MODELS / "siglip.onnx"


class SiglipScorer(scube.OnnxScorer):
    """Nothing is downloaded until it scores a picture."""

    def __init__(self) -> None:
        for name in ("huggingface_hub", "onnx", "safetensors"):
            if not find_spec(name):
                scube.require(name, "siglip")
        super().__init__(_WITHOUT_WEIGHTS)

    @property
    def identity(self) -> str:
        return scube.load_model(_WITHOUT_WEIGHTS).metadata["id"]

    @cached_property
    def model(self) -> scube.OnnxModel:
        hub, onnx = (scube.require(name, "siglip") for name in ("huggingface_hub", "onnx"))
        try:
            path = hub.cached_assets_path("scube") / f"siglip-{self.identity}.onnx"
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    draft = path.with_suffix(".part")
                    onnx.save(with_weights(onnx.load(_WITHOUT_WEIGHTS)), draft, "protobuf")
                    draft.replace(path)
        except OSError as error:
            raise scube.ModelError(f"can't keep the siglip scorer: {error}; set HF_HOME") from error
        return scube.load_model(path)

    def assess(self, pictures: Sequence[scube.Picture]) -> list[scube.Assessment]:
        """It learned from the same photos as the default scorer, which tells what is familiar."""
        pairs = zip(super().assess(pictures), trunk().assess(pictures), strict=True)
        return [ours._replace(familiar=theirs.familiar) for ours, theirs in pairs]


def with_weights(model: Any) -> Any:
    """Fill an ONNX model's inputs, all but the first, with the hub's tensors of the same names."""
    onnx, safetensors = (scube.require(name, "siglip") for name in ("onnx", "safetensors"))
    with safetensors.safe_open(_download(), "np") as weights:
        for each in model.graph.input[1:]:
            values, stored = weights.get_tensor(each.name).astype(np.float16), f"{each.name}/fp16"
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, stored))
            widen = onnx.helper.make_node("Cast", [stored], [each.name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    del model.graph.input[1:]
    return model


def _download() -> Path:
    hub = scube.require("huggingface_hub", "siglip")
    if not isinstance(hub.try_to_load_from_cache(REPOSITORY, _WEIGHTS, revision=_REVISION), str):
        message = "The siglip scorer needs %s from huggingface.co: a download of 1.5 GB, made once."
        logging.getLogger("scube").warning(message, REPOSITORY)
    try:
        return Path(hub.hf_hub_download(REPOSITORY, _WEIGHTS, revision=_REVISION))
    except Exception as error:
        raise scube.ModelError(
            f"can't download {REPOSITORY} for the siglip scorer ({type(error).__name__}); check "
            "the connection, or bring the file of `scube export scorer siglip` from elsewhere"
        ) from error
