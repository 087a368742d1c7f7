"""Named objects: the ImageNet classes that each part of a picture looks most like."""

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.locations import MODELS

CLASSES = 1000

_GUESSES = 5


def name_objects(image: scube.Pixels) -> NDArray[np.intp]:
    """8×8×5: each cell's likeliest classes, best first. The model's metadata has their `names`."""
    (logits,) = scube.load_model(MODELS / "objects.onnx").run(images=image[None])
    return np.argsort(-logits[0].transpose(1, 2, 0), axis=2)[..., :_GUESSES]
