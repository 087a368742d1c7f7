"""Rough hints of where skin is: the parts of a person's limbs that have their face's colour."""

import importlib
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from scube import Pixels
from scube_training.detector.teachers.faces import SURE, ovals

_SMALLEST_FACE = 12
_MOST_PEOPLE = 3
# Pairs of MediaPipe's landmarks.
_HANDS = [(15, 17), (15, 19), (16, 18), (16, 20)]
_LIMBS = [(11, 13), (13, 15), (12, 14), (14, 16), (23, 25), (25, 27), (24, 26), (26, 28)]


class LimbTeacher:
    def __init__(self, model: Path) -> None:
        self._mediapipe = importlib.import_module("mediapipe")
        tasks = self._mediapipe.tasks
        options = tasks.vision.PoseLandmarkerOptions(
            tasks.BaseOptions(str(model)), output_segmentation_masks=True
        )
        self._pose = tasks.vision.PoseLandmarker.create_from_options(options)

    def __call__(self, image: Pixels, faces: NDArray[np.float32]) -> NDArray[np.uint8]:
        """255 on skin, 0 on what isn't, and 128 on the rest."""
        lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        sure = faces[faces[:, 4] > SURE]
        skin = ovals(sure, image.shape, 0.8)
        alike, elsewhere = np.zeros_like(skin), np.zeros_like(skin)
        for rank, face in enumerate(sure[np.argsort(-sure[:, 3])]):
            middle = ovals(face[None], image.shape, 0.6)
            if not middle.any():
                continue
            tone = np.median(lab[middle], 0)
            distance = np.linalg.norm((lab - tone) * (0.25, 1, 1), axis=2)
            alike |= distance < 15
            if rank >= _MOST_PEOPLE or face[3] < _SMALLEST_FACE:
                continue
            person, hands, limbs = self._body(image, face)
            if np.hypot(*tone[1:]) > 10:  # In a grey photo, clothes have the face's colour too.
                skin |= person & (hands & (distance < 12) | limbs & (distance < 8))
                neck = ovals(face[None] + (0, 0.7 * face[3], 0, 0, 0), image.shape, 0.8)
                skin |= person & neck & (distance < 9)
            if len(faces) == 1 and person.any():
                elsewhere = cv2.dilate(person.astype(np.uint8), np.ones((21, 21), np.uint8)) == 0
        other = (~alike | elsewhere) & ~ovals(faces, image.shape)
        return np.where(skin, 255, np.where(other, 0, 128)).astype(np.uint8)

    def _body(self, image: Pixels, face: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Masks of the person with this face, of their hands, and of their arms and legs."""
        left, top, _, size, _ = face
        left, top = max(0, int(left - 3 * size)), max(0, int(top - 1.5 * size))
        window = np.s_[top : top + int(11 * size), left : left + int(7 * size)]
        masks = np.zeros((3, *image.shape[:2]), np.uint8)
        crop = np.ascontiguousarray(image[window])
        found = self._pose.detect(self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, crop))
        if found.pose_landmarks:
            person = found.segmentation_masks[0].numpy_view()
            masks[0][window] = person.reshape(crop.shape[:2]) > 0.7
            marks = found.pose_landmarks[0]
            points = [(int(left + m.x * crop.shape[1]), int(top + m.y * len(crop))) for m in marks]
            for mask, bones in zip(masks[1:], (_HANDS, _LIMBS), strict=True):
                for start, end in bones:
                    if marks[end].visibility > 0.5:
                        cv2.line(mask, points[start], points[end], 1, max(2, int(0.45 * size)))
        return masks > 0
