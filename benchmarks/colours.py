"""How far edits shift the colour of faces and headlines, on photos kept out of training.

python benchmarks/colours.py DATA

A shift is the distance in CIELAB's a and b, pixel by pixel: inside the ellipse of each box that
YuNet finds, and inside the letters of a headline that is drawn here. Every photo is changed.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import typer
from crops import HEADLINES, SIDE, find_faces
from PIL import Image, ImageDraw, ImageFont, ImageOps

import scube
from scube.progress import progress
from scube_training.datasets import find_photos
from scube_training.evaluation.reporting import table
from scube_training.splits import sample

INKS = ("#ffdd00", "white", "black", "#e02020", "#00c8ff", "#ff5fb0", "#30d060")
BOLD_SEED = "kandinsky-fate-domes"
SAMPLES = 400
"""Pixels from each face or headline, so that small ones count as much as large ones."""


def chroma(picture: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(picture, np.float32) / 255, cv2.COLOR_RGB2Lab)[..., 1:]


def ellipse(size: tuple[int, int], box: np.ndarray) -> Image.Image:
    ImageDraw.Draw(mask := Image.new("L", size)).ellipse(box.tolist(), 255)
    return mask


def letters(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    text, draw = str(rng.choice(HEADLINES)), ImageDraw.Draw(mask := Image.new("L", size))
    em = 50 * size[0] * rng.uniform(0.3, 0.8) / ImageFont.load_default(50).getlength(text)
    style = {"font": ImageFont.load_default(em), "stroke_width": int(em / 30) + 1}
    room = np.subtract(size, draw.textbbox((0, 0), text, **style)[2:]).clip(1)
    draw.text(tuple(rng.uniform(0, room)), text, 255, **style)
    return mask


def main(data: Path, split: str = "test", each: int = 25) -> None:
    paths = find_photos([data / "photos/clic"])
    for folder in ("fixations/eyecrowd", "fixations/osie"):
        paths += sample(find_photos([data / folder], split), each)
    yunet = cv2.FaceDetectorYN.create(str(data / "teachers/yunet_n_dynamic.onnx"), "", (0, 0), 0.8)
    pipeline, rng = scube.Pipeline(), np.random.default_rng(0)
    edits = {
        "The best seed": lambda scene: pipeline.enhance(scene, min_gain=-1).image,
        f"`{BOLD_SEED}` at full strength": lambda scene: pipeline.stylize(scene, BOLD_SEED),
    }
    shifts = {name: defaultdict(list) for name in edits}
    for path in progress(paths, "Photos"):
        photo = ImageOps.contain(scube.read_image(path).image.convert("RGB"), (SIDE, SIDE))
        advert, headline = photo.copy(), letters(photo.size, rng)
        advert.paste(str(rng.choice(INKS)), mask=headline)
        faces = [ellipse(photo.size, box) for box in find_faces(yunet, photo)]
        for kind, picture, masks in ("faces", photo, faces), ("headlines", advert, [headline]):
            scene = pipeline.analyse(picture)
            for name, edit in edits.items() if masks else ():
                shift = np.linalg.norm(chroma(edit(scene)) - chroma(picture), axis=2)
                shifts[name][kind] += [rng.choice(shift[np.equal(m, 255)], SAMPLES) for m in masks]
    rows = [
        [name, *(f"{np.percentile(found[kind], 90):.1f}" for kind in ("faces", "headlines"))]
        for name, found in shifts.items()
    ]
    counts = [f"{len(shifts['The best seed'][kind])} {kind}" for kind in ("faces", "headlines")]
    print(table("Shift in a and b, 90th percentile", ["Edit", *counts], rows))


if __name__ == "__main__":
    typer.run(main)
