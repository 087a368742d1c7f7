import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scube_plugins.stylizers.combing import combed

SIDE = 96
DOWN, ACROSS = np.indices((SIDE, SIDE))


def tile_of(levels):
    return np.asarray(levels).clip(0, 255).astype(np.uint8)[..., None].repeat(3, 2)


def grain(seed=0):
    return np.random.default_rng(seed).normal(0, 10, (SIDE, SIDE))


@pytest.mark.parametrize("step", [(0, 1), (1, 0), (1, 1), (1, -1)])
def test_grain_is_drawn_out_along_the_stripes_which_stay(step):
    bands = np.where((DOWN * step[1] - ACROSS * step[0]) % 24 < 12, 70, 180)
    before = tile_of(bands + grain()).astype(float)
    after = combed(tile_of(bands + grain())).astype(float)
    along = [np.abs(each - np.roll(each, step, (0, 1))).mean() for each in (before, after)]
    assert along[1] < 0.15 * along[0]
    assert np.array_equal(after[..., 0] > 125, bands > 125)


def test_a_fine_pattern_is_not_combed_away():
    dots = (DOWN % 8 < 3) & (ACROSS % 8 < 3)
    after = combed(tile_of(110 + 40 * dots))[..., 0].astype(float)
    # Losing 15% of the variance leaves 61% of the contrast.
    assert after[dots].mean() - after[~dots].mean() > 0.61 * 40


def test_the_tiles_edges_are_like_its_middle_so_it_stays_seamless():
    tile = tile_of(128 + 60 * np.sin((DOWN + 2 * ACROSS) * np.pi / 12) + grain())
    moved = np.roll(combed(np.roll(tile, (31, 50), (0, 1))), (-31, -50), (0, 1))
    assert np.abs(moved.astype(int) - combed(tile)).max() <= 1


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_plain_tile_keeps_its_colour(colour):
    tile = np.full((32, 32, 3), colour, np.uint8)
    assert np.array_equal(combed(tile), tile)
