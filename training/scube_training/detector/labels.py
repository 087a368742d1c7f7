"""Labelled photos. A label is a picture whose red, green and blue are faces, skin and text.

255 means yes and 0 means no. The nearer a level is to 128, the less it counts in training.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

import scube
from scube.images.read import read_frame
from scube.progress import progress

YES = 192
"""Levels from here up are sure."""


@dataclass(frozen=True)
class Labelled:
    photo: Image.Image
    label: Image.Image

    def spots(self, channel: int) -> list[tuple[slice, ...]]:
        """The rows and columns of each connected area that is marked in a channel."""
        marked = np.asarray(self.label.getchannel(channel)) >= YES
        return ndimage.find_objects(ndimage.label(marked)[0]) if marked.any() else []


def unmarked(photo: Image.Image) -> Labelled:
    return Labelled(photo, Image.new("RGB", photo.size))


def label_path(photo: Path, labels: Path) -> Path:
    return labels / f"{photo.stem}.png"


def read_labelled(photos: Iterable[Path], labels: Path | None) -> list[Labelled]:
    """Proxies and their labels. Without `labels`, the photos show no people and no words."""
    examples = []
    for path in progress(list(photos), "Reading"):
        photo = Image.fromarray(read_frame(path).proxy)
        if labels is None:
            examples.append(unmarked(photo))
        else:
            label = Image.fromarray(scube.read_pixels(label_path(path, labels)))
            examples.append(Labelled(photo, label.resize(photo.size, Image.Resampling.BOX)))
    return examples
