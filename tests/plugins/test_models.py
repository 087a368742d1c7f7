import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, difference, encoded, grey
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


def test_each_picture_gets_a_survey_of_its_own(pipeline):
    picture = sample_picture(60, 80).copy()
    first = pipeline.stylize(picture, STARRY)
    picture[:, :40] = 255
    changed = pipeline.stylize(picture, STARRY)
    assert np.asarray(changed)[:, :30].mean() > np.asarray(first)[:, :30].mean() + 30
    assert pipeline.stylize(sample_picture(60, 80), STARRY) == first


def test_the_light_follows_a_subject_that_is_off_centre(pipeline):
    picture = grey(128, 300, 400)
    picture[:30], picture[-30:] = 30, 225
    picture[np.hypot(*(np.indices((300, 400)) - [[[150]], [[80]]])) < 50] = (40, 90, 200)
    light = np.asarray(pipeline.stylize(picture, STARRY), float).mean(2)
    assert light[150, 20] > light[150, -21] + 5


def test_a_painter_may_do_without_a_survey(tmp_path):
    source = """paint (uint8[H,W,3] image, float[1] style) => (uint8[H,W,3] styled) {
        levels = Cast<to=1>(image) lifted = Add(levels, style) styled = Cast<to=2>(lifted) }"""
    save_model(parse_graph(source), tmp_path / "paint.onnx", {"kind": "stylizer"})
    parameters = {"model": tmp_path / "paint.onnx", "style": npy_bytes(np.float16([7]))}
    write_seeds(tmp_path / "pack", [scube.Seed("lift", "painter", parameters)], overwrite=False)
    assert np.array_equal(
        scube.Pipeline(seeds=tmp_path / "pack").stylize(grey(9), "lift"), grey(16)
    )


def test_a_clear_sky_gets_no_pattern_and_no_frame(pipeline):
    for seed in pipeline.seeds[:100:9]:
        result = np.asarray(pipeline.stylize(grey(150, 200, 300), seed), int)
        assert max(np.abs(np.diff(result, axis=axis)).max() for axis in (0, 1)) <= 2, seed.name


def test_painting_seeds_keep_contrast_and_differ(photo):
    paintings = scube.Pipeline(seeds="painting")
    small = photo.resize((96, 64))
    results = np.array(
        [np.asarray(paintings.stylize(small, seed), float) for seed in paintings.seeds]
    )
    assert results.mean(3).std((1, 2)).min() > 0.5 * np.asarray(small).mean(2).std()
    for index, result in enumerate(results[:-1]):
        assert difference(results[index + 1 :], result).mean((1, 2, 3)).min() > 3


def test_the_baseline_ignores_the_photo():
    baseline = scube.Pipeline(selector="average")
    assert baseline.rank(EXAMPLE) == baseline.rank(grey(3))


def test_the_exhaustive_search_is_never_beaten():
    quick, full = (
        scube.Pipeline(seeds="photographic", selector=name) for name in ("s-cube", "exhaustive")
    )
    assert full.rank(EXAMPLE)[0].gain == max(trial.gain for trial in quick.trials(EXAMPLE))


@pytest.mark.parametrize(
    "skin", [(235, 195, 170), (190, 135, 100), (110, 70, 50), (55, 35, 28), (42, 41, 43)]
)
def test_every_skin_tone_is_spared(pipeline, skin):
    picture = grey(120, 200, 300)
    picture[50:150, 100:200] = skin
    face = np.asarray(pipeline.stylize(picture, "kandinsky-mighty-red"), float)[100, 150]
    assert difference(face / face.sum(), np.divide(skin, sum(skin))).max() < 0.1
