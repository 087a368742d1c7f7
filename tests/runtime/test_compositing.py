import numpy as np
import pytest
from helpers import difference, grey
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scube.render import compositing
from scube.testing import sample_picture


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def by_pillow(values, shape):
    return np.asarray(Image.fromarray(values).resize(shape[1::-1], Image.Resampling.BILINEAR))


@pytest.mark.parametrize(
    ("size", "small"),
    [
        ((1080, 1920), (288, 512)),
        ((533, 701), (336, 440)),
        ((20000, 20), (4096, 16)),
        ((5, 90000), (5, 4096)),
        ((1, 500000), (1, 4096)),
        ((500, 500), (500, 500)),
    ],
)
def test_the_proxy_has_the_working_size_and_no_seams(size, small):
    photo = noise(*size, 3)
    proxy = compositing.shrink(photo)
    assert proxy.shape == (*small, 3)
    assert difference(proxy, by_pillow(photo, small))[:, 1:-1].max() <= 1


@pytest.mark.parametrize("rows", [1, 7, 1000])
def test_the_height_of_strips_changes_nothing(monkeypatch, rows):
    photo = sample_picture(420, 640)
    proxy = compositing.shrink(photo)
    edited = compositing.upscale(photo, proxy, proxy[..., ::-1].copy())
    monkeypatch.setattr(compositing, "_STRIP_ROWS", rows)
    assert difference(compositing.shrink(photo), proxy).max() <= 1
    assert difference(compositing.upscale(photo, proxy, proxy[..., ::-1].copy()), edited).max() <= 1


@pytest.mark.parametrize("size", [(1001, 777), (9000, 30), (3, 90001)])
@pytest.mark.parametrize("level", [0, 1, 127, 255])
def test_a_plain_colour_shrinks_to_itself(size, level):
    assert (compositing.shrink(np.full((*size, 3), level, np.uint8)) == level).all()


def test_an_edit_is_enlarged_with_the_photos_detail():
    photo = noise(900, 1300, 3) // 2
    proxy = compositing.shrink(photo)
    lift = np.uint8([0, 30, 100])
    assert (compositing.upscale(photo, proxy, proxy + lift) == photo + lift).all()


@given(st.integers(1, 30), st.integers(1, 30), st.floats(0, 1))
def test_mixing_rounds_to_the_nearest_level(height, width, strength):
    photo, styled = noise(2, height, width, 3, seed=width)
    mask, change = noise(height, width), styled.astype(float) - photo
    luma = (change @ [0.299, 0.587, 0.114])[..., None]
    for actual, expected in [
        (compositing.blend(photo, styled, strength), photo + strength * change),
        (compositing.protect(styled, photo, mask), styled - mask[..., None] / 255 * change),
        (compositing.keep_colours(photo, styled), (photo + luma).clip(0, 255)),
    ]:
        assert difference(actual, expected).max() <= 0.501


@given(st.integers(1, 40), st.integers(1, 40), st.integers(40, 300), st.integers(40, 300))
def test_a_map_is_enlarged_bilinearly_within_its_range(h, w, height, width):
    levels = noise(h, w)
    for values, tolerance in ((levels, 1), (levels / np.float32(levels.max() or 1), 1e-4)):
        resized = compositing.resize_map(values, (height, width))
        assert (resized.dtype, resized.max() <= values.max()) == (values.dtype, True)
        assert difference(resized, by_pillow(values, resized.shape)).max() <= tolerance


def test_an_outline_snaps_to_an_edge_that_only_colour_shows():
    photo = grey(0, 100, 200)
    photo[:, :104], photo[:, 104:] = (200, 60, 60), (60, 130, 70)
    subject = compositing.outline(photo, np.float32([[1] * 5 + [0] * 5]))
    assert subject[:, :104].min() > 0.75
    assert (subject[:, 103] - subject[:, 104]).min() > 0.4
    assert subject[:, 125:].max() == 0


@pytest.mark.parametrize("shape", [(20000, 20), (20, 20000), (12000, 20), (1, 200_000)])
def test_a_thin_strip_gets_a_small_proxy(pipeline, shape):
    """The painter's cost grows with the square of the proxy's longer side."""
    proxy = pipeline.analyse(np.full((*shape, 3), 99, np.uint8)).image
    assert max(proxy.shape) == compositing.LONGEST_SIDE
    assert (proxy == 99).all()
