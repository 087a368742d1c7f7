from contextlib import suppress

import numpy as np
import pytest
from helpers import black, grey, invert, simple_pipeline, white
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube_training.selector.gaps import fill_gaps
from scube_training.selector.table import GapTable
from scube_training.selector.variety import handicaps


def test_an_entry_is_the_gap_of_equation_2(tmp_path):
    Image.fromarray(grey(204)).save(photo := tmp_path / "grey.png")
    fill_gaps(tmp_path / "t.gaps", simple_pipeline(seeds=[white]), [photo])
    assert GapTable(tmp_path / "t.gaps").read().gains[0, 0] == pytest.approx(0.2)


def test_a_table_grows_without_redoing_anything(tmp_path, rated):
    table, photos = tmp_path / "t.gaps", sorted(rated.glob("*.png"))[:40]
    some = fill_gaps(table, simple_pipeline(), photos[:30], omega=0.5)
    assert 18 < some < 42
    assert fill_gaps(table, simple_pipeline(), photos[:30], omega=0.5) == 0
    assert fill_gaps(table, simple_pipeline(), photos[:30]) == 60 - some
    assert fill_gaps(table, simple_pipeline(seeds=[white, black, invert]), photos) == 120 - 60
    with pytest.raises(scube.InputError, match="another objective"):
        fill_gaps(table, simple_pipeline(goal="lower"), photos)


def test_more_photos_can_be_spent_on_the_best_seeds(tmp_path, rated):
    table, photos = tmp_path / "t.gaps", sorted(rated.glob("*.png"))[:9]
    fill_gaps(table, simple_pipeline(), photos[:2])
    fill_gaps(table, simple_pipeline(), photos, best=1)
    gaps = GapTable(table).read()
    entries = dict(zip(gaps.names, np.isfinite(gaps.gains).sum(0), strict=True))
    assert entries == {"black": 2, "white": 9}


@pytest.mark.parametrize(("lead", "expected"), [(0.004, 0.002), (5, 0.03)])
def test_a_seed_gives_way_only_to_one_that_is_nearly_as_good(lead, expected):
    gains = np.zeros((100, 7), np.float32)
    gains[:50, 1:4] = gains[50:, 4:] = 0.05
    gains[:, 0] = 0.05 + lead * (np.arange(100) % 50 + 1) / 50
    held_back = handicaps(gains, gains, 0.5)
    assert held_back == pytest.approx([expected, 0, 0, 0, 0, 0, 0], abs=1.5e-4)


@pytest.fixture(scope="module")
def table(tmp_path_factory, rated):
    path = tmp_path_factory.mktemp("gaps") / "t.gaps"
    fill_gaps(path, simple_pipeline(), sorted(rated.glob("*.png"))[:3])
    return path


@given(st.integers(0, 9), st.integers(-150, 20), st.binary(min_size=1, max_size=6))
def test_a_damaged_table_reads_or_raises_our_error(table, page, offset, junk):
    content = bytearray(table.read_bytes())
    position = (page * 4096 + offset) % len(content)
    content[position : position + len(junk)] = junk
    (damaged := table.with_name("damaged.gaps")).write_bytes(content)
    with suppress(scube.InputError):
        assert GapTable(damaged).read().gains.ndim == 2


def test_a_table_notices_that_a_scorer_with_no_identity_has_changed(tmp_path, rated):
    class Level:
        def __init__(self, level):
            self.score = lambda images: [level] * len(images)

    def fill(level, count):
        pipeline = scube.Pipeline(scorer=Level(level), seeds="vivid")
        return fill_gaps(tmp_path / "t.gaps", pipeline, sorted(rated.glob("*.png"))[:count])

    assert (fill(0.3, 1), fill(0.3, 2)) == (1, 1)
    with pytest.raises(scube.InputError, match="another version of the scorer"):
        fill(0.4, 3)
