import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from scube.testing import sample_picture
from scube_plugins.stylizers.strokes import painting_vector
from scube_training.stylizer.colourways import set_apart
from scube_training.stylizer.network import LAYER_VECTOR_SIZE, STYLE_PARTS
from scube_training.stylizer.photos import crop_survey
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
