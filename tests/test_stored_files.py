"""What c4ba33f stored gives the answers that it gave. fixtures/v1/README.md describes the files."""

import json
import shutil

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT, difference
from PIL import Image

import scube
from scube_training.selector.gaps import fill_gaps
from scube_training.selector.table import GapTable

STORED = ROOT / "tests" / "fixtures" / "v1"
FIGURES = json.loads((STORED / "answers" / "figures.json").read_text())
STEPS = {"small": 1, "large": 10}


def picture(size):
    return (
        np.asarray(Image.open(STORED / "picture.png")).repeat(STEPS[size], 0).repeat(STEPS[size], 1)
    )


def stylized(size):
    return np.hsplit(np.asarray(Image.open(STORED / "answers" / f"{size}-stylized.png")), 4)


@pytest.fixture(scope="module")
def stored():
    models = {kind: STORED / f"{kind}.onnx" for kind in ("scorer", "selector")}
    return scube.Pipeline(**models, seeds=STORED / "pack")


@pytest.mark.parametrize("size", STEPS)
def test_a_pack_renders_the_same(stored, size):
    kept = slice(STEPS[size] // 2, None, STEPS[size])
    for seed, expected in zip(stored.seeds, stylized(size), strict=True):
        error = difference(
            np.asarray(stored.stylize(picture(size), seed, 0.8))[kept, kept], expected
        )
        assert (error.mean() < 0.5, error.max() <= 4) == (True, True), (seed.name, error.max())


def test_a_pack_keeps_its_seeds_when_one_is_added(tmp_path):
    pack = shutil.copytree(STORED / "pack", tmp_path / "pack")
    scube.add_seed(pack, STORED / "picture.png", name="new")
    *kept, new = scube.load_pack(pack)
    assert new.name == "new"
    assert FIGURES["seeds"] == [
        {"name": s.name, "fingerprint": s.fingerprint, "tags": list(s.tags), "credit": s.credit}
        for s in kept
    ]


@pytest.mark.parametrize("size", STEPS)
def test_a_scorer_and_its_selector_answer_the_same(stored, size):
    expected = FIGURES[size]
    assert stored.selector_applies
    assert stored.score(picture(size)) == pytest.approx(expected["score"], abs=0.005)
    assert dict(stored.rank(picture(size))) == pytest.approx(expected["rank"], abs=0.005)
    assert stored.enhance(picture(size), min_fidelity=0).seed == expected["enhance"]["seed"]


def test_a_gap_table_is_read_whole(tmp_path):
    gaps, expected = (
        GapTable(shutil.copy(STORED / "table.gaps", tmp_path / "t")).read(),
        FIGURES["table"],
    )
    assert (gaps.digests, gaps.fingerprints) == (expected["digests"], expected["fingerprints"])
    assert gaps.made_by.items() >= expected["made_by"].items()
    np.testing.assert_allclose(gaps.gains, expected["gains"], atol=1e-6)


def test_a_gap_table_can_be_extended(tmp_path):
    path, old = shutil.copy(STORED / "table.gaps", tmp_path / "t"), FIGURES["table"]
    pipeline = scube.Pipeline(scorer=STORED / "scorer.onnx", seeds="vivid")
    assert fill_gaps(path, pipeline, [EXAMPLE]) == 1
    assert np.isfinite(GapTable(path).read().gains).sum() == np.isfinite(old["gains"]).sum() + 1


def test_a_bundles_models_still_run():
    bundle, small = STORED / "bundle", picture("small")
    manifest = json.loads((bundle / "manifest.json").read_text())
    score = scube.OnnxScorer(bundle / manifest["scorers"][0]["model"]).score([small])
    assert score == pytest.approx([FIGURES["small"]["score"]], abs=1e-4)
    for seed, expected in zip(manifest["seeds"], stylized("small"), strict=True):
        values = {"image": small}
        for name, each in seed["constants"].items():
            values[name] = np.fromfile(bundle / each["file"], "<f4").reshape(each["shape"])
        for model in (scube.load_model(bundle / name) for name in seed["models"]):
            values |= model.outputs(**{name: values[name] for name in model.inputs})
        assert difference(0.2 * small + 0.8 * values["styled"], expected).max() <= 2


def test_an_attention_scorer_scores_the_same():
    score = scube.Pipeline(scorer=STORED / "shvf.onnx").score
    upright = picture("small")
    assert [score(upright), score(upright[::-1])] == pytest.approx([0.542523, 0.535208], abs=1e-4)
