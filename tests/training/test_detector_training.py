from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import scube
from scube_training.detector import trainer
from scube_training.detector.labels import unmarked
from scube_training.detector.lettering import Lettering, find_fonts

LETTERING = Lettering(find_fonts([]), 12, 0)


def disc(number, side=64):
    """A picture whose one "face" is a bright disc, and its label."""
    random = Random(number)
    left, top = (random.randrange(side // 2) for _ in "xy")
    pictures = Image.new("RGB", (side, side), (10, 30, 60)), Image.new("RGB", (side, side))
    for picture, colour in zip(pictures, [(250, 190, 150), (255, 255, 0)], strict=True):
        ImageDraw.Draw(picture).ellipse((left, top, left + side // 2, top + side // 2), colour)
    return pictures


@pytest.fixture
def discs(tmp_path):
    for folder in ("photos", "labels"):
        (tmp_path / folder).mkdir()
    for number in range(60):
        for folder, picture in zip(("photos", "labels"), disc(number), strict=True):
            picture.save(tmp_path / folder / f"{number}.png")


def test_the_detector_learns_and_exports(cli, discs, monkeypatch):
    monkeypatch.setattr(trainer, "SIDES", (64,))
    monkeypatch.setattr(trainer, "PIXELS_IN_A_BATCH", 8 * 64**2)
    options = ["--labels", "labels", "--no-pretrained", "--steps", 200]
    cli("train", "detector", "photos", *options, "-o", "run")
    cli("export", "detector", "run", "-o", "detector.onnx")
    # A proxy of discs at the size that it learned: its answers on larger ones are a matter of luck.
    photo, label = (np.tile(picture, (6, 6, 1)) for picture in disc(99))
    faces = scube.Pipeline(detector="detector.onnx").analyse(photo).faces
    inside = label[..., 0] > 0
    assert faces[inside].mean() > 0.7
    assert faces[~inside].mean() < faces[inside].mean() / 4


def test_a_missing_label_is_named(cli, discs):
    for label in Path("labels").iterdir():
        label.unlink()
    with pytest.raises(scube.InputError, match=r"labels.\d+\.png"):
        cli("train", "detector", "photos", "--labels", "labels", "-o", "run")


@given(st.integers(), st.floats(7, 70))
def test_drawn_words_lie_inside_their_label(seed, em):
    page = unmarked(Image.new("RGB", (160, 160), (120, 120, 120)))
    LETTERING.write(page, Random(seed), em)
    photo, label = np.asarray(page.photo).astype(int), np.asarray(page.label)
    assert not label[..., :2].any()
    # Outside the label there is only the ground, a sign's plain colour, and faint fringes.
    _, counts = np.unique(photo[label[..., 2] == 0], axis=0, return_counts=True)
    assert np.sort(counts)[:-2].sum() <= 0.02 * photo.size / 3
