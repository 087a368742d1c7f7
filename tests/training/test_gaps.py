import shutil
from contextlib import suppress

import numpy as np
import pytest
from helpers import Brightness, black, grey, invert, records, script, simple_pipeline, white
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube_training.fit.selector import fit_selector
from scube_training.metrics import spearman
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


@pytest.mark.parametrize(("lead", "expected"), [(0.004, 0.002), (0.5, 0.01)])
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


def test_a_fitted_selector_learns_which_seed_suits_which_photo(tmp_path, rated):
    class MidGrey:
        def score(self, images):
            return [1 - abs(score - 0.3) for score in Brightness().score(images)]

    settings = {
        "scorer": MidGrey(),
        "seeds": [
            scube.Seed.from_function(f, n) for f, n in ((lambda i: i + 8, "up"), (black, "down"))
        ],
    }
    photos = sorted(rated.glob("*.png"))
    fit_selector(
        simple_pipeline(**settings), photos, tmp_path / "s.onnx", tmp_path / "t.gaps", omega=1
    )
    fitted = simple_pipeline(**settings, selector=tmp_path / "s.onnx")
    assert fitted.selector_applies
    assert [fitted.rank(rated / name)[0].seed for name in ("0.png", "79.png")] == ["up", "down"]


def test_ratings_become_a_standalone_scorer_without_torch(tmp_path, rated, cli):
    shutil.copytree(rated, folder := tmp_path / "mine")
    lines = (folder / "scores.csv").read_text().splitlines()
    (folder / "scores.csv").write_text("\n".join(lines[::2]))
    script(
        """
        import sys
        class NoTorch:
            def find_spec(self, name, *_):
                assert name != "torch"
        sys.meta_path.insert(0, NoTorch())
        from scube.cli import app
        for command in [
            "fit scorer mine -o mine.onnx",
            "fit selector mine --limit 6 --scorer mine.onnx --seeds vivid,noir -o s.onnx",
            "export bundle --scorer mine.onnx --selector s.onnx --seeds vivid,noir -o bundle",
        ]:
            app(command.split(), standalone_mode=False)
    """,
        cwd=tmp_path,
    )
    unseen = [line.split(",") for line in lines[1::2]]
    printed = records(
        cli("score", *(rated / name for name, _ in unseen), "--scorer", "mine.onnx", "--json")
    )
    assert (
        spearman([each["score"] for each in printed], np.array([float(s) for _, s in unseen])) > 0.9
    )
    assert "trunk" not in scube.load_model(tmp_path / "s.onnx").metadata
