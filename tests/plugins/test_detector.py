"""The shipped detector, on the sample photos of matplotlib and scikit-learn and on drawn text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_sample_image

import scube
from scube.testing import sample_picture

MAPS = ("faces", "skin", "text")
FACE = (185, 135, 335, 315)
"""In the US Navy's portrait of Grace Hopper (public domain), from the cap's peak to the chin."""


@pytest.fixture(scope="module")
def portrait():
    return Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB")


@pytest.fixture(scope="module")
def temple():
    return Image.fromarray(load_sample_image("china.jpg")).resize((480, 320))


def mean_inside(values, picture, box):
    zoom = values.shape[1] / picture.width
    left, top, right, bottom = (round(edge * zoom) for edge in box)
    return values[top:bottom, left:right].mean()


@pytest.mark.parametrize("light", [(1, 1, 1), (0.45, 0.36, 0.3), (0.5, 0.6, 1), (1, 0.45, 0.5)])
def test_a_face_is_covered_in_any_light(pipeline, portrait, light):
    scene = pipeline.analyse((np.asarray(portrait) * light).astype(np.uint8))
    assert mean_inside(scene.faces, portrait, FACE) > 0.9
    assert mean_inside(scene.skin, portrait, FACE) > 0.9
    assert mean_inside(scene.faces, portrait, (0, 400, 512, 600)) < 0.01


def test_a_face_that_fills_the_frame_is_covered(pipeline, portrait):
    close = portrait.resize((384, 384), box=(150, 110, 370, 330))
    assert mean_inside(pipeline.analyse(close).faces, close, (90, 60, 300, 340)) > 0.9


def test_the_small_faces_of_a_crowd_are_found(pipeline, portrait, temple):
    crowd, person = temple.copy(), portrait.resize((34, 40), Image.Resampling.LANCZOS)
    places = [(left, top) for left in range(20, 440, 47) for top in (190, 251)]
    for place in places:
        crowd.paste(person, place)
    faces = pipeline.analyse(crowd).faces
    assert np.mean([faces[top + 15, left + 17] > 0.5 for left, top in places]) >= 0.9


@pytest.mark.parametrize(
    ("words", "size", "least"),
    [("SALE", 140, 0.9), ("Summer days", 48, 0.9), ("terms apply", 13, 0.5)],
)
@pytest.mark.parametrize("plain", [True, False])
def test_words_are_covered(pipeline, temple, words, size, least, plain):
    """Small print on a busy photo is only partly covered."""
    page = Image.new("RGB", temple.size, "navy") if plain else temple.copy()
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(size)
    pen.text((40, 300), words, "yellow", font, anchor="ld")
    text = pipeline.analyse(page).text
    assert mean_inside(text, page, pen.textbbox((40, 300), words, font, anchor="ld")) > least
    assert text[:100].mean() < 0.02


@pytest.mark.parametrize(("name", "most"), [("china.jpg", 0.01), ("flower.jpg", 0.03)])
def test_scenery_is_left_unmarked(pipeline, name, most):
    scene = pipeline.analyse(load_sample_image(name))
    assert max(scene.map(each).mean() for each in MAPS) < most


@pytest.mark.parametrize("colour", ["white", "black", "tan", "sienna"])
def test_a_blank_picture_is_left_unmarked(pipeline, colour):
    scene = pipeline.analyse(Image.new("RGB", (300, 200), colour))
    assert not any(scene.map(each).any() for each in MAPS)


@settings(max_examples=12)
@given(*[st.sampled_from([1, 2, 31, 257, 5000])] * 2)
def test_any_shape_runs(height, width):
    detector = scube.default_registry().plugin("detector", "learned").instance
    maps = detector.detect(sample_picture(height, min(width, 300_000 // height)))
    assert tuple(maps) == MAPS
    assert all(each.size and 0 <= each.min() <= each.max() <= 1 for each in maps.values())
