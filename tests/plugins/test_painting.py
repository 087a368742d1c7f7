"""The shipped painter and photographic seeds, under Scenes whose maps are known."""

from io import BytesIO

import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, difference, encoded, grey
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

import scube
from scube.testing import sample_picture
from scube_plugins.stylizers.painter import tile_of
from scube_plugins.stylizers.tile import quilt

BOLD = "kandinsky-fate-domes"


class Middle:
    """Finds the named maps in the middle third of any picture, and nothing else."""

    def __init__(self, *names):
        self.names = names

    def _map(self, name):
        return np.pad(np.full((20, 20), float(name in self.names)), 20)

    def saliency(self, image):
        return self._map("subject")

    def detect(self, image):
        return {name: self._map(name) for name in ("faces", "skin", "text")}


def seeing(*names):
    return scube.Pipeline(saliency=Middle(*names), detector=Middle(*names))


def chroma(picture):
    return np.asarray(Image.fromarray(np.asarray(picture)).convert("YCbCr"), float)[..., 1:]


def texture(picture, radius=2):
    light = Image.fromarray(np.asarray(picture)).convert("L")
    return difference(light, light.filter(ImageFilter.GaussianBlur(radius))).mean()


def seed_of(pixels):
    return scube.make_seed(BytesIO(encoded(Image.fromarray(pixels), "PNG")))


@pytest.mark.parametrize("seed", [BOLD, "van-gogh-sunflowers", "golden-hour"])
@pytest.mark.parametrize(
    ("kind", "colour"),
    [
        ("faces", (235, 195, 170)),
        ("faces", (55, 35, 28)),
        ("faces", (110, 110, 230)),
        ("skin", (190, 135, 100)),
        ("text", (255, 220, 0)),
    ],
)
def test_people_and_words_keep_their_colour(seed, kind, colour):
    picture = grey(120, 240, 300)
    picture[80:160, 100:200] = colour
    shift = difference(chroma(seeing(kind).stylize(picture, seed)), chroma(picture))
    assert shift[84:156, 104:196].max() <= 2
    assert shift[:40].mean() > 3


def test_a_hand_that_the_detector_missed_is_spared_beside_a_face_of_its_colour():
    picture = grey(190, 384, 384)
    picture[128:256, 128:256] = picture[170:220, 80:120] = (70, 50, 40)
    beside_a_face, alone = (
        difference(chroma(seeing(*found).stylize(picture, BOLD)), chroma(picture))[176:214, 86:114]
        for found in (["faces"], [])
    )
    assert beside_a_face.max() < alone.max() / 3


def test_a_real_headline_keeps_its_colour_and_its_edges(pipeline, photo):
    letters = Image.new("L", photo.size)
    ImageDraw.Draw(letters).text((30, 30), "SUMMER SALE", 255, font_size=64, stroke_width=1)
    photo.paste((255, 220, 0), mask=letters)
    change = difference(pipeline.stylize(photo, BOLD), photo)[np.asarray(letters) == 255]
    assert np.quantile(change, 0.9) <= 6


@pytest.mark.parametrize("level", [0, 255])
def test_a_black_or_white_backdrop_stays_clean(pipeline, level):
    assert difference(pipeline.stylize(grey(level, 600, 800), BOLD), level).max() <= 1


def test_the_subject_takes_less_paint_than_its_surround():
    picture = grey(140, 300, 300)
    picture[100:200, 100:200] = (60, 120, 170)
    painted = np.asarray(seeing("subject").stylize(picture, STARRY))
    assert texture(painted[115:185, 115:185]) < texture(painted[:70]) / 3


def test_a_weak_strength_paints_less_of_the_picture_and_no_fainter():
    plain, corner, middle = grey(140, 384, 384), np.s_[:40, :40], np.s_[160:224, 160:224]
    weak, full = (np.asarray(seeing().stylize(plain, STARRY, strength)) for strength in (0.3, 1))
    assert texture(weak[corner]) > 0.6 * texture(full[corner])
    assert texture(weak[middle]) < 0.05 * texture(full[middle])


def test_paint_hides_clutter_at_the_edges_but_not_a_shape_that_stands_out():
    plain = grey(170, 384, 384)
    specks, pole = plain.copy(), plain.copy()
    specks[::4, ::4] -= 60
    pole[:, 30:36] = 40
    swatch, near_edge = seed_of(grey(170)), np.s_[150:230, :20]
    assert texture(np.asarray(seeing().stylize(specks, swatch))[near_edge]) < 0.2 * texture(specks)
    painted = np.asarray(seeing().stylize(pole, STARRY), float)
    assert painted[:, 30:36].mean() < painted[:, 50:70].mean() - 80


def test_blocks_leave_no_grid():
    painted = np.asarray(seeing().stylize(grey(140, 384, 384), STARRY), float)
    for axis in (0, 1):
        steps = np.abs(np.diff(painted, axis=axis, append=0)).mean((1 - axis, 2))[:368]
        by_place_in_block = steps.reshape(-1, 16).mean(0)
        assert by_place_in_block.max() < 1.25 * by_place_in_block.mean()


def test_at_full_size_paint_has_its_own_texture_and_matches_the_proxy():
    pipeline = seeing()
    large, small = (pipeline.stylize(grey(140, side, side), STARRY) for side in (2304, 384))
    spread = np.asarray(small.reduce(2)).std((0, 1)).mean()
    assert difference(large.reduce(12), small.reduce(2)).mean() < 0.2 * spread
    assert texture(large, 1) > 2 * texture(small.resize(large.size, Image.Resampling.BICUBIC), 1)


@settings(max_examples=10)
@given(st.integers(1, 700), st.integers(1, 700), st.floats(0.01, 1))
def test_any_size_is_painted_at_that_size(pipeline, height, width, strength):
    assert pipeline.stylize(sample_picture(height, width), BOLD, strength).size == (width, height)


def test_every_seed_keeps_contrast_and_has_a_look_of_its_own(photo):
    paintings = scube.Pipeline(seeds="painting")
    scene = paintings.analyse(photo.resize((96, 64)))
    results = np.array(
        [np.asarray(paintings.stylize(scene, each)) for each in paintings.seeds], "f"
    )
    assert len(results) >= 100
    assert results.mean(3).std((1, 2)).min() > 0.8 * scene.image.mean(2).std()
    for index, result in enumerate(results[:-1]):
        assert difference(results[index + 1 :], result).mean((1, 2, 3)).min() > 2


def test_a_users_painting_gives_its_colour_and_its_strokes():
    stripes = np.where(np.arange(480)[:, None, None] // 4 % 2, (200, 60, 40), (140, 20, 20))
    seed = seed_of(np.broadcast_to(stripes, (480, 480, 3)).astype(np.uint8))
    painted = np.asarray(seeing().stylize(grey(128, 384, 384), seed), float)
    red, green, blue = painted.mean((0, 1))
    assert red > max(green, blue) + 30
    assert texture(painted.astype(np.uint8)) > 4


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (50, 50, 4)])
def test_a_plain_swatch_or_an_empty_logo_is_a_seed_too(pipeline, shape):
    seed = seed_of(np.zeros(shape, np.uint8))
    assert difference(pipeline.stylize(EXAMPLE, seed), scube.read_pixels(EXAMPLE)).mean() < 25


def test_a_tile_has_no_seam_and_no_layout():
    tile = tile_of(scube.Pipeline().seed(STARRY)).astype(float)
    for axis in (0, 1):
        steps = np.abs(tile - np.roll(tile, 1, axis)).mean((1 - axis, 2))
        assert steps[0] < 1.25 * np.quantile(steps, 0.9)
    ramp = (sample_picture(480, 480) // 3 + np.linspace(0, 170, 480)[:, None, None]).astype("uint8")
    rows = quilt(Image.fromarray(ramp)).mean((1, 2))
    assert abs(rows[:20].mean() - rows[-20:].mean()) < 25


def test_a_photographic_seed_sharpens_the_subject_and_calms_the_rest():
    picture = sample_picture(300, 300) // 2 + np.uint8(60)
    picture[::4] += 12
    picture[100:200, 100:200, 0] += 60
    graded = np.asarray(seeing("subject").stylize(picture, "spotlight"))
    inside, outside = np.s_[120:180, 120:180], np.s_[:60]
    assert texture(graded[inside]) > 1.5 * texture(picture[inside])
    assert texture(graded[outside]) < texture(picture[outside])


@pytest.mark.parametrize("side", [300, 1500])
def test_a_lens_seed_blurs_the_surround_with_none_of_the_subjects_colour(side):
    noise = np.random.default_rng(0).integers(100, 140, (side, side, 1), np.uint8)
    picture, tenth = noise.repeat(3, 2), side // 10
    picture[side // 3 : -side // 3, side // 3 : -side // 3, 0] += 100
    graded = np.asarray(seeing("subject").stylize(picture, "shallow-focus"))
    inside, corner = np.s_[4 * tenth : 6 * tenth, 4 * tenth : 6 * tenth], np.s_[:tenth, :tenth]
    assert texture(graded[inside]) > 0.9 * texture(picture[inside])
    assert texture(graded[corner]) < 0.05 * texture(picture[corner])
    assert difference(chroma(graded)[: side // 3 - side // 50], 128).max() <= 2
