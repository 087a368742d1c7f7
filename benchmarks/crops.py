"""What crops keep of fixations, faces and headlines, beside a centre crop and `smartcrop`.

python benchmarks/crops.py DATA

All three take the largest crop of each shape, so they keep the same area. Fixations are people's.
Faces are labelled by YuNet, which also taught our detector. Headlines are drawn here.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFont, ImageOps
from smartcrop import SmartCrop

import scube
from scube.progress import progress
from scube.search.crop import choose_crop
from scube_training.evaluation.reporting import table
from scube_training.saliency.fixations import read_fixations
from scube_training.splits import sample

ASPECTS = ((1, 1), (4, 5), (9, 16), (16, 9))
METHODS = ("Centre", "smartcrop", "scube")
HEADLINES = ("Summer sale", "Now open", "50% OFF", "Find your way", "NEW IN", "Book today")
SIDE = 640


def crops(pipeline: scube.Pipeline, photo: Image.Image) -> Iterator[np.ndarray]:
    """For each aspect, a box for each method."""
    scene = pipeline.analyse(photo)
    for across, down in ASPECTS:
        ours = choose_crop(scene, photo.size, (across, down)).box
        size = np.subtract(ours[2:], ours[:2])
        # It works on a copy that is scaled to the size asked for.
        asked = (size * 256 / size.max()).round().astype(int)
        peer = SmartCrop().crop(photo, *asked, min_scale=1, num_scale_steps=1, step=4)["top_crop"]
        slack = photo.size - size
        corners = [slack // 2, np.minimum((peer["x"], peer["y"]), slack), ours[:2]]
        yield np.array([[*corner, *(corner + size)] for corner in corners])


def whole(things: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Things × methods. A point is a box with no size."""
    things = things[:, None]
    return ((things[..., :2] >= boxes[:, :2]) & (things[..., 2:] <= boxes[:, 2:])).all(-1)


def find_faces(yunet: cv2.FaceDetectorYN, photo: Image.Image) -> np.ndarray:
    yunet.setInputSize(photo.size)
    found = yunet.detect(np.asarray(photo)[..., ::-1].copy())[1]
    faces = np.empty((0, 4)) if found is None else found[found[:, 2] >= SIDE / 40, :4]
    return np.hstack([faces[:, :2].clip(0), np.minimum(faces[:, :2] + faces[:, 2:], photo.size)])


def with_headline(photo: Image.Image, rng: np.random.Generator) -> tuple[Image.Image, np.ndarray]:
    """Anywhere on the photo, a fifth to a half as wide, light or dark as the place needs."""
    text = str(rng.choice(HEADLINES))
    size = 50 * photo.width * rng.uniform(0.2, 0.5) / ImageFont.load_default(50).getlength(text)
    style = {"font": ImageFont.load_default(size), "stroke_width": int(size / 30)}
    draw = ImageDraw.Draw(photo := photo.copy())
    corner = rng.uniform(10, np.subtract(photo.size, draw.textbbox((0, 0), text, **style)[2:]) - 10)
    box = draw.textbbox(tuple(corner), text, **style)
    dark = np.mean(photo.crop(box).convert("L")) < 140
    draw.text(tuple(corner), text, "white" if dark else "black", **style)
    return photo, np.array([box])


def main(data: Path, split: str = "test", photos: int = 200) -> None:
    fixations = {}
    for folder in sorted((data / "fixations").iterdir()):
        fixations |= read_fixations(folder, split)
    yunet = cv2.FaceDetectorYN.create(str(data / "teachers/yunet_n_dynamic.onnx"), "", (0, 0), 0.8)
    pipeline, rng = scube.Pipeline(), np.random.default_rng(0)

    kept = defaultdict(list)
    for path in progress(sample(list(fixations), photos), "Photos"):
        photo = ImageOps.contain(scube.read_image(path).image, (SIDE, SIDE))
        advert, headline = with_headline(photo, rng)
        points, faces = np.tile(fixations[path] * photo.size, 2), find_faces(yunet, photo)
        plain = list(crops(pipeline, photo))
        for name, things, boxes in (
            ("Fixations", points, plain),
            ("Faces, whole", faces, plain),
            ("Headlines, whole", headline, crops(pipeline, advert)),
        ):
            if len(things):  # each photo counts once, so that crowds don't decide
                kept[name].append(np.mean([whole(things, each) for each in boxes], (0, 1)))

    rows = []
    for name, shares in kept.items():
        shares = np.array(shares)
        lead = shares[:, 2] - shares[:, shares[:, :2].mean(0).argmax()]
        margin = 1.96 * lead.std(ddof=1) / len(lead) ** 0.5
        means = [f"{each:.1%}" for each in shares.mean(0)]
        rows.append([name, len(shares), *means, f"{lead.mean() * 100:+.1f} ± {margin * 100:.1f}"])
    print(table("Crops", ["Kept", "Photos", *METHODS, "Lead in points, 95%"], rows))


if __name__ == "__main__":
    typer.run(main)
