"""Faces, from YuNet (Wu, Peng and Yu, 2023)."""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from scube import Pixels
from scube_training.backbones import create_backbone
from scube_training.detector.network import BACKBONE

SURE = 0.72
"""Faces with a lower score count only if the skin teacher agrees."""
_POSSIBLE = 0.45
_SIDE = 480
"""Small photos are enlarged to this, since YuNet misses faces under ten pixels."""
_ANIMALS = 398
"""ImageNet's first classes."""
_CERTAIN = 0.9


class FaceTeacher:
    def __init__(self, model: Path) -> None:
        self._model = cv2.FaceDetectorYN.create(str(model), "", (_SIDE, _SIDE), _POSSIBLE)
        self._classify = create_backbone(BACKBONE, pretrained=True).eval()

    def __call__(self, image: Pixels) -> NDArray[np.float32]:
        """A row for each face: left, top, width, height and score."""
        zoom = max(1, _SIDE / min(image.shape[:2]))
        large = cv2.resize(image[..., ::-1], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        self._model.setInputSize(large.shape[1::-1])
        found = self._model.detect(large)[1]
        found = np.zeros((0, 15), np.float32) if found is None else found
        faces = np.c_[found[:, :4] / zoom, found[:, -1]]
        # YuNet also finds the faces of dogs and apes, but is seldom certain of them.
        if len(faces) and faces[:, 4].max() < _CERTAIN and self._shows_an_animal(image):
            return faces[:0]
        return faces

    @torch.no_grad()
    def _shows_an_animal(self, image: Pixels) -> bool:
        pixels = torch.from_numpy(cv2.resize(image, (224, 224))).permute(2, 0, 1)[None] / 255
        return bool(self._classify(pixels).softmax(1)[0, :_ANIMALS].sum() > 0.6)


def ovals(faces: NDArray[np.float32], shape: tuple[int, ...], grow: float = 1) -> NDArray[np.bool_]:
    """The faces as rounded shapes that fill their boxes, from forehead to chin."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    inside = np.zeros(shape[:2], bool)
    for left, top, width, height, _ in faces:
        across = np.abs(columns + 0.5 - left - width / 2) / (grow * width / 2 + 0.5)
        down = np.abs(rows + 0.5 - top - height / 2) / (grow * height / 2 + 0.5)
        inside |= across**2.5 + down**2.5 <= 1
    return inside
