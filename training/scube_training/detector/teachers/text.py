"""Real text, from the detection model of PaddleOCR."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from scube import Pixels

_SIDE = 352
_SURE = 0.75


class TextTeacher:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options)

    def __call__(self, image: Pixels) -> NDArray[np.uint8]:
        """255 on lines of text, 128 where there may be some, and 0 elsewhere."""
        height, width, _ = image.shape
        zoom = max(1, _SIDE / min(height, width))
        size = [round(length * zoom / 32) * 32 for length in (width, height)]
        large = cv2.resize(image[..., ::-1], size, interpolation=cv2.INTER_CUBIC)
        planes = large.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
        chances = self._session.run(None, {"x": planes})[0][0, 0]
        cores = (chances > 0.2).astype(np.uint8)
        labels = np.zeros_like(cores)
        for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            core = cv2.fillPoly(np.zeros_like(cores), [outline], 1)
            # The model marks each line's core, which is grown back by PaddleOCR's own rule.
            centre, (across, down), angle = cv2.minAreaRect(outline)
            grow = 1.5 * across * down / (across + down + 1) + 2
            thickness, length = sorted((across + grow, down + grow))
            if thickness > 0.2 * min(size) and length < 2.5 * thickness:
                continue  # Where there is no text, the model often takes the subject for a letter.
            corners = cv2.boxPoints((centre, (across + grow, down + grow), angle))
            sure = chances[core > 0].mean() > _SURE and min(across, down) > 2
            line = cv2.fillPoly(np.zeros_like(cores), [corners.round().astype(np.int32)], 1)
            labels = np.maximum(labels, line * np.uint8(255 if sure else 128))
        return cv2.resize(labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
