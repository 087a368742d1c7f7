"""The detector's recall and false area, on photos of the test split.

python benchmarks/detector.py DATA LABELS FONTS

LABELS is the folder that the teachers wrote. FONTS holds fonts for the drawn headlines.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import typer
from PIL import Image
from scipy import ndimage

import scube
from scube.progress import progress
from scube_training.datasets import find_photos
from scube_training.detector.labels import YES, Labelled, read_labelled, unmarked
from scube_training.detector.lettering import Lettering, find_fonts, log_uniform
from scube_training.detector.network import MAPS
from scube_training.evaluation.reporting import table

LABELLED = ["fixations/eyecrowd", "fixations/osie", "photos/flickr_ccby", "photos/duts"]
HEIGHTS = {"under 12": 12, "12 to 23": 24, "24 to 63": 64, "64 and up": np.inf}
COVERS = [("faces", "Faces", 0), ("skin", "Faces, in `skin`", 0), ("text", "Real text", 2)]
"""A map, its row in the table, and the channel of the labels that it should cover."""
AREA = scube.WORKING_SIDE**2


def at_working_size(example: Labelled) -> Labelled:
    zoom = (AREA / np.prod(example.photo.size)) ** 0.5
    size = round(example.photo.width * zoom), round(example.photo.height * zoom)
    return Labelled(
        example.photo.resize(size), example.label.resize(size, Image.Resampling.BILINEAR)
    )


def covered(values: np.ndarray, label: np.ndarray) -> Iterator[tuple[float, float]]:
    """Each marked area's height, and the map's mean over it."""
    areas, _ = ndimage.label(label >= YES)
    for number, box in enumerate(ndimage.find_objects(areas), 1):
        yield box[0].stop - box[0].start, values[box][areas[box] == number].mean()


def band(height: float) -> str:
    return next(name for name, limit in HEIGHTS.items() if height < limit)


def main(data: Path, labels: Path, fonts: Path, detector: str = "learned") -> None:
    analyse = scube.Pipeline(detector=detector).analyse
    found, false = defaultdict(list), defaultdict(list)
    skin = np.zeros(2)

    photos = find_photos([data / name for name in LABELLED], "test")
    for example in progress(read_labelled(photos, labels), "Labelled photos"):
        example = at_working_size(example)
        scene, label = analyse(example.photo), np.moveaxis(np.asarray(example.label), 2, 0)
        for name, row, channel in COVERS:
            for height, share in covered(scene.map(name), label[channel]):
                found[row, band(height)].append(share)
        skin += scene.skin[label[1] >= YES].sum(), (label[1] >= YES).sum()
        wrong = [
            (scene.map(n) * (each < 255 - YES)).mean() for n, each in zip(MAPS, label, strict=True)
        ]
        false["All labelled photos"].append(wrong)
        if not label.any():
            false["Those with nothing marked"].append(wrong)

    random, lettering = Random(0), Lettering(find_fonts([fonts]), 300, seed=-1)
    for example in read_labelled(find_photos([data / "memorability/lnsim"], "test"), None):
        page = unmarked(at_working_size(example).photo)
        scene = analyse(page.photo.copy())
        false["Landscapes (LNSIM)"].append([scene.map(name).mean() for name in MAPS])
        em = log_uniform(random, 8, 150)
        lettering.write(page, random, em)
        if (words := np.asarray(page.label)[..., 2] >= YES).any():
            found["Drawn text", band(em)].append(analyse(page.photo).text[words].mean())

    def cell(shares: list[float]) -> str:
        return f"{np.mean(np.array(shares) > 0.5):.0%}, {np.mean(shares):.2f} ({len(shares)})"

    kinds = [*(row for _, row, _ in COVERS), "Drawn text"]
    rows = [[kind, *(cell(found[kind, name]) for name in HEIGHTS)] for kind in kinds]
    print(table("Share found, mean cover (count), by height in pixels", ["", *HEIGHTS], rows))
    print(f"Mean cover of skin: {skin[0] / skin[1]:.2f}\n")
    rows = [
        [f"{name} ({len(each)})", *(f"{share:.2%}" for share in np.mean(each, 0))]
        for name, each in false.items()
    ]
    print(table("False area", ["Photos", *MAPS], rows))


if __name__ == "__main__":
    typer.run(main)
