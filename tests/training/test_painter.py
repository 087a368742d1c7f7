import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from scube.testing import sample_picture
from scube_plugins.stylizers.strokes import SHAPES, Brush, measure_brush, painting_vector
from scube_training.stylizer.brushwork import Brushwork
from scube_training.stylizer.colourways import set_apart
from scube_training.stylizer.network import LAYER_VECTOR_SIZE, STYLE_PARTS
from scube_training.stylizer.photos import crop_survey
from scube_training.stylizer.sheets import SHEET, stroke_sheets
from scube_training.stylizer.survey import survey

SKIN = torch.tensor([0.75, 0.53, 0.4]).view(3, 1, 1)


def surveyed(photo, subject_columns):
    subject = torch.zeros(1, 16, 32)
    subject[..., subject_columns] = 1
    return survey(photo, torch.zeros(1, 16, 32), subject)


def test_a_rough_outline_snaps_to_the_photos_edge():
    photo = torch.full((1, 3, 128, 256), 0.2)
    photo[..., :60] = 0.8
    focus = surveyed(photo, slice(8)).focus[0, 0, 32]
    assert focus.diff().argmin() == 29
    assert focus[29] - focus[30] > 0.3


def test_only_skin_that_is_looked_at_counts():
    skin = surveyed(SKIN.expand(1, 3, 128, 256), slice(12)).skin
    assert skin[..., :25].min() == pytest.approx(1)
    assert skin[..., 80:].max() == 0


@pytest.mark.parametrize(("surround", "spared"), [((0.45, 0.4, 0.9), 1), ((0.6, 0.6, 0.6), 0)])
def test_a_blue_subject_may_be_skin_only_under_blue_light(surround, spared):
    photo = torch.tensor(surround).view(1, 3, 1, 1).repeat(1, 1, 128, 256)
    photo[..., :96] = torch.tensor([0.35, 0.3, 0.7]).view(3, 1, 1)
    assert surveyed(photo, slice(12)).skin[..., :25].mean() == pytest.approx(spared, abs=0.01)


def test_print_is_left_as_bare_as_its_page():
    page = torch.ones(1, 3, 128, 256)
    page[..., 40:80:3, 30:220] = 0.3
    assert surveyed(page, slice(0)).bareness.min() == pytest.approx(1)


@pytest.mark.parametrize(("axis", "direction"), [(2, [1, 0]), (3, [0, 1])])
def test_strokes_run_along_stripes(axis, direction):
    stripes = (torch.ones(1, 3, 128, 256).cumsum(axis) / 4).sin() / 2 + 0.5
    found = surveyed(stripes, slice(0)).direction.abs().flatten(2)[0].T
    assert found.numpy() == pytest.approx(np.broadcast_to(direction, found.shape), abs=1e-5)


def drawn(figure, count=40):
    generator, canvas = np.random.default_rng(0), Image.new("RGB", (384, 384), "white")
    for x, y, size, *colour in generator.integers(
        0, [384, 384, 30, 200, 200, 200], (count, 6)
    ).tolist():
        figure(ImageDraw.Draw(canvas), (x, y, x + 40 + size, y + 40 + size), tuple(colour))
    return np.asarray(canvas)


def rings(draw, box, colour):
    for step in range(4):
        inner = np.add(box, np.array([5, 5, -5, -5]) * step).tolist()
        draw.ellipse(inner, colour if step % 2 else "white", colour)


def triangle(draw, box, colour):
    draw.regular_polygon((*box[:2], 60), 3, rotation=box[0], fill=colour)


@pytest.mark.parametrize(
    ("figure", "shape"),
    [
        (ImageDraw.ImageDraw.rectangle, "blocks"),
        (rings, "discs"),
        (triangle, "shards"),
    ],
)
def test_a_brush_takes_its_paintings_shapes(figure, shape):
    assert SHAPES[measure_brush(drawn(figure)).shape] == shape


@given(st.integers(1, 60), st.integers(1, 60), st.integers(1, 256))
def test_any_picture_gives_a_usable_brush(height, width, levels):
    picture = np.random.default_rng(levels).integers(levels, size=(height, width, 3), dtype="uint8")
    brush = measure_brush(picture)
    assert np.isfinite(brush).all()
    assert min(brush.length, brush.width) > 0.3


def test_all_of_a_stroke_points_to_one_middle():
    for sheet in stroke_sheets().astype(int):
        middles = (np.indices((SHEET, SHEET))[::-1].transpose(1, 2, 0) + sheet[..., :2]) % SHEET
        colours = sheet[..., 4:]
        covered = colours.any(2)
        assert covered.mean() > 0.99
        placed = np.unique(np.dstack([colours, middles])[covered], axis=0)
        assert len(placed) == len(np.unique(colours[covered], axis=0))


def test_strokes_turn_a_ramp_into_steps_and_spare_skin():
    ramp = torch.linspace(0.3, 0.7, 256).expand(1, 3, 128, 256)
    photo = surveyed(ramp, slice(0))
    brush = Brush(
        *torch.tensor([SHAPES.index("blocks"), 1, 1, 0, 0, 0, 0, 0.0]).view(8, 1, 1, 1, 1)
    )

    def level_share(skin):
        with_skin = photo._replace(skin=torch.full_like(photo.skin, skin))
        colours, _ = Brushwork()(with_skin, brush, torch.ones_like(photo.skin))
        return (colours[0, 0].diff().abs() < 0.002).float().mean()

    assert level_share(0) > 0.7
    assert level_share(1) < 0.02


@given(st.integers(0, 999))
def test_a_crop_takes_the_same_place_from_every_plane(number):
    torch.manual_seed(number)
    whole = surveyed(torch.rand(1, 3, 48, 64), slice(8))
    crop = crop_survey(whole._replace(focus=whole.light[..., ::2, ::2]), 16)
    assert crop.light.shape == (1, 1, 16, 16)
    assert torch.equal(crop.focus, crop.light[..., ::2, ::2])


def test_twin_paintings_are_set_apart_and_keep_their_palette():
    vector = np.pad(painting_vector(sample_picture(90, 90)), (0, LAYER_VECTOR_SIZE))
    twins = torch.from_numpy(np.stack([vector, vector]))
    colours = torch.randn(500, 3, generator=torch.Generator().manual_seed(0))
    assert torch.equal(set_apart(twins[:1], colours), twins[:1])
    parts = set_apart(twins, colours).split(STYLE_PARTS, 1)
    assert [torch.equal(*part) for part in parts] == [True, False, True, True, True]
