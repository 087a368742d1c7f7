import json

import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, encoded, grey, saved, simple_pipeline
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import scube
from scube import Edit
from scube.testing import sample_picture

boxes = st.tuples(st.integers(0, 29), st.integers(0, 19), st.integers(30, 60), st.integers(20, 40))
regions = st.sampled_from(["subject"]) | boxes | arrays(np.uint8, (40, 60))
edits = st.builds(
    Edit,
    st.sampled_from([None, "white", "black"]),
    st.floats(0, 1),
    st.booleans(),
    st.lists(regions, max_size=3),
    st.none() | boxes,
)


@given(edits)
def test_an_edit_survives_json_and_draws_the_same_picture(edit):
    again = Edit.from_json(edit.to_json())
    assert (again, hash(again)) == (edit, hash(edit))
    result = simple_pipeline().apply(sample_picture(40, 60), again)
    assert result.edit == edit
    assert result.image == simple_pipeline().stylize(sample_picture(40, 60), edit)


def test_applying_a_results_edit_gives_its_picture_and_figures(two_seeds):
    protect = ["faces", "text", (10, 10, 200, 90)]
    result = two_seeds.enhance(EXAMPLE, protect=protect, aspect="1:1", min_gain=-1)
    again = two_seeds.apply(EXAMPLE, Edit.from_json(result.edit.to_json()))
    assert result.image.size == (427, 427)
    assert again.image == result.image
    assert again.to_dict() == json.loads(json.dumps(result.to_dict())) | {"cut": []}


@given(boxes, boxes)
def test_boxes_and_masks_stay_in_place_under_a_crop(box, crop):
    picture, mask = sample_picture(40, 60), np.zeros((40, 60), bool)
    mask[box[1] : box[3], box[0] : box[2]] = True
    expected = Image.fromarray(np.where(mask[..., None], picture, 255)).crop(crop)
    for protect in (box, mask):
        edit = Edit("white", protect=protect, crop=crop)
        assert simple_pipeline().stylize(picture, edit) == expected


def test_a_crop_claims_no_gain_and_is_saved_even_if_left_alone():
    picture = grey(100)
    picture[:, 30:] = 200
    result = simple_pipeline().apply(
        encoded(Image.fromarray(picture), "PNG"), Edit(crop=(30, 0, 60, 40))
    )
    assert (result.score_before, result.score_after) == (200 / 255, 200 / 255)
    assert Image.open(saved(result, "PNG")).size == (30, 40)


def test_several_aspects_get_one_seed_and_each_keeps_the_floor(two_seeds):
    results = two_seeds.reframe(EXAMPLE, ["1:1", "16:9", None], min_gain=-1)
    assert [each.image.size for each in results] == [(427, 427), (640, 360), (640, 427)]
    assert len({each.seed for each in results}) == 1
    assert all(each.seed and each.fidelity >= 0.6 for each in results)


def test_a_later_aspect_is_weakened_when_its_full_picture_fails_the_floor():
    def bolder_when_wide(image):
        return np.full_like(image, 160 if image.shape[1] == 1200 else 60)

    pipeline = simple_pipeline(seeds=[bolder_when_wide])
    square, wide = pipeline.reframe(grey(0, 800, 1200), ["1:1", "2:1"])
    assert (square.seed, square.strength) == (wide.seed, 1)
    assert wide.strength < 1
    assert wide.fidelity >= 0.6


def test_an_edit_follows_a_photo_to_another_size():
    edit = Edit(STARRY, protect=["text", (10, 20, 31, 40), np.ones((40, 60))], crop=(0, 0, 40, 40))
    smaller = Edit(
        STARRY, protect=["text", (5, 10, 16, 20), np.ones((20, 30))], crop=(0, 0, 20, 20)
    )
    assert edit.resized((60, 40), (30, 20)) == smaller


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1]", "not an Edit's JSON"),
        ('{"format": 2}', "upgrade scube"),
        ('{"strenght": 1}', "unknown key 'strenght'; nearest: strength"),
        ('{"seed": "noir", "strength": NaN}', "strength must be"),
        ('{"keep_colours": "false"}', "true or false"),
        ('{"crop": [5, 5, 5, 9]}', "a box is"),
        (json.dumps({"protect": [str(EXAMPLE)]}), "not a name, a box or a whole mask"),
        ('{"protect": [{"width": 9, "height": 9, "mask": "eJwDAAAAAAE="}]}', "whole mask"),
    ],
)
def test_bad_json_names_its_cause(text, message):
    with pytest.raises(scube.InputError, match=message):
        Edit.from_json(text)
