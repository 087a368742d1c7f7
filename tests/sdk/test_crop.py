from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scube
from scube.search.crop import choose_crop, parse_aspect

SIZE = (2000, 1000)


def band(*spans, shape=(50, 100)):
    values = np.zeros(shape, np.float32)
    for start, stop in spans:
        values[10:30, start:stop] = 1
    return values


def scene(**maps):
    empty = dict.fromkeys(("saliency", "subject", "faces", "text"), band())
    return SimpleNamespace(**empty | maps)


@pytest.mark.parametrize("text", ["4:5", "4x5", "1080X1350", " 4 / 5 ", "0.8", 0.8, (4, 5)])
def test_the_ways_to_write_an_aspect(text):
    assert parse_aspect(text) == Fraction(4, 5)


@pytest.mark.parametrize("text", ["", "4:", "0:1", "1:0", "-4:-5", "1:2:3", "nan", "1:999", None])
def test_what_is_no_aspect(text):
    with pytest.raises(scube.InputError, match="such as 4:5"):
        parse_aspect(text)


def test_with_nothing_to_keep_it_is_centred():
    assert choose_crop(scene(), SIZE, "1:1") == ((500, 0, 1500, 1000), ())


def test_attention_decides_and_is_not_left_at_the_edge():
    left, _, right, _ = choose_crop(scene(saliency=band((70, 80))), SIZE, "1:1").box
    assert left < 1300 and right > 1700


def test_what_fits_is_kept_whole_though_attention_is_elsewhere():
    found = scene(saliency=band((0, 10)), faces=band((50, 55)), text=band((70, 99)))
    (left, _, right, _), cut = choose_crop(found, SIZE, "1:1")
    assert (left <= 1000, right >= 1980, cut) == (True, True, ())


def test_it_says_what_it_cannot_keep():
    found = scene(faces=band((2, 12)), text=band((30, 100)), subject=band((0, 20)))
    box, cut = choose_crop(found, SIZE, "1:1")
    assert (box[0] <= 40, cut) == (True, ("text",))
    box, cut = choose_crop(found, SIZE, "1:1", band((90, 100)))
    assert (box[2], cut) == (2000, ("faces", "text", "subject"))
    assert "protected" in choose_crop(found, SIZE, "1:1", band((0, 5), (95, 100))).cut


@given(st.data(), st.integers(1, 300), st.integers(1, 300), st.fractions(Fraction(1, 9), 9))
def test_the_largest_crop_holds_any_protected_box_that_fits(data, width, height, ratio):
    (x0, x1), (y0, y1) = (
        sorted(data.draw(st.sets(st.integers(0, n), min_size=2, max_size=2)))
        for n in (width, height)
    )
    mask = np.zeros((height, width), np.uint8)
    mask[y0:y1, x0:x1] = 255
    found = scene(saliency=band((0, 9)), faces=band((91, 100)))
    (left, top, right, bottom), cut = choose_crop(found, (width, height), ratio, mask)
    assert 0 <= left < right <= width and 0 <= top < bottom <= height
    assert right - left == width or bottom - top == height
    assert abs(right - left - (bottom - top) * ratio) <= max(1, ratio)
    fits = x1 - x0 <= right - left and y1 - y0 <= bottom - top
    assert mask[top:bottom, left:right].sum() == mask.sum() or not fits
    assert ("protected" not in cut) == fits
