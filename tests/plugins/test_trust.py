"""What the built-in scorer says about how far to trust it."""

import numpy as np
import pytest
from helpers import EXAMPLE, grey
from PIL import Image, ImageDraw

from scube_training.scorer.graphics import draw_graphic


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_is_left_alone(pipeline, level):
    result = pipeline.enhance(grey(level))
    assert (result.familiar, result.seed) == (False, None)


def test_charts_pages_and_screens_that_it_never_saw_are_unfamiliar(pipeline):
    random = np.random.default_rng(2024)
    assert not any(pipeline.assess(draw_graphic(random)).familiar for _ in range(20))


def test_a_photo_stays_familiar_in_grey_and_under_a_headline(pipeline, photo):
    headed = photo.copy()
    ImageDraw.Draw(headed).text((20, 20), "SUMMER SALE", "yellow", font_size=photo.width // 8)
    versions = [EXAMPLE, photo.convert("L"), headed, photo.transpose(Image.Transpose.ROTATE_90)]
    assert all(pipeline.assess(each).familiar for each in versions)


def test_a_small_lead_is_little_better_than_a_coin(pipeline):
    assert 0.5 < pipeline.chance(0.71, 0.70) < 0.56
    assert 0.85 < pipeline.chance(0.85, 0.65) < 0.99
