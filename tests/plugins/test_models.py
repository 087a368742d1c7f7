import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, encoded, grey
from PIL import ImageOps

import scube
from scube.seeds.packs import write_seeds
from scube.seeds.seed import npy_bytes
from scube.testing import sample_picture
from scube_export.onnx_files import parse_graph, save_model
from scube_plugins.locations import MODELS


def test_the_models_fit_the_budget_and_name_no_machine():
    files = [path for path in MODELS.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 25_000_000
    assert not any(b"site-packages" in path.read_bytes() for path in files)


def test_the_score_barely_moves_with_the_file(pipeline, photo):
    for changed in (
        ImageOps.mirror(photo),
        photo.resize((1280, 854)),
        encoded(photo, "JPEG", quality=80),
    ):
        assert pipeline.score(changed) == pytest.approx(pipeline.score(photo), abs=0.03)


def test_fidelity_is_one_for_no_change_and_falls_with_strength(pipeline):
    kept = [pipeline.apply(EXAMPLE, STARRY, strength).fidelity for strength in (0.001, 0.3, 0.6, 1)]
    assert kept[0] == pytest.approx(1, abs=1e-3)
    assert kept == sorted(kept, reverse=True)


@pytest.mark.parametrize(
    "wreck",
    [
        lambda image: grey(255, *image.shape[:2]),
        lambda image: sample_picture(*image.shape[:2]),
        lambda image: np.random.default_rng(0).integers(256, size=image.shape, dtype=np.uint8),
    ],
)
def test_a_wrecked_picture_is_far_under_the_floor(pipeline, wreck):
    assert pipeline.apply(EXAMPLE, scube.Seed.from_function(wreck)).fidelity < 0.45


def test_a_stored_painter_may_have_no_survey(tmp_path):
    source = """paint (uint8[H,W,3] image, float[1] style) => (uint8[H,W,3] styled) {
        levels = Cast<to=1>(image) lifted = Add(levels, style) styled = Cast<to=2>(lifted) }"""
    save_model(parse_graph(source), tmp_path / "paint.onnx", {"kind": "stylizer"})
    parameters = {"model": tmp_path / "paint.onnx", "style": npy_bytes(np.float16([7]))}
    write_seeds(tmp_path / "pack", [scube.Seed("lift", "painter", parameters)], overwrite=False)
    assert np.array_equal(
        scube.Pipeline(seeds=tmp_path / "pack").stylize(grey(9), "lift"), grey(16)
    )


def test_the_baseline_ignores_the_photo():
    baseline = scube.Pipeline(selector="average")
    assert baseline.rank(EXAMPLE) == baseline.rank(grey(3))
