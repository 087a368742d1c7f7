"""Kernel heads, and the scorers and selectors that are fitted without PyTorch."""

import shutil

import numpy as np
import pytest
from helpers import records, script
from PIL import Image

import scube
import scube_plugins
from scube_training.calibration import calibrate
from scube_training.datasets import read_rated
from scube_training.fit.kernel_head import KernelHead
from scube_training.fit.scorer import fit_scorer
from scube_training.metrics import spearman
from scube_training.selector.table import Gap, GapTable
from scube_training.splits import photo_groups, split_of


def test_a_head_learns_a_curve_and_leaves_each_sets_offset_out():
    features = np.random.default_rng(0).normal(size=(300, 3))
    truth, sets = np.sin(2 * features[:, :1]), (features[:, 1] > 0).astype(int)
    head = KernelHead.fit(features, truth + sets[:, None] - sets.mean(), sets=sets)
    assert np.abs(head(features) - truth).mean() < 0.05


def test_a_head_learns_from_a_table_that_is_mostly_unmeasured():
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 6))
    table = features[:, :2] @ random.normal(size=(2, 30)) + random.normal(size=30)
    sparse = np.where(random.random(table.shape) < 0.25, table, np.nan)
    head = KernelHead.fit(features[:300], sparse[:300])
    assert np.mean((head(features[300:]) - table[300:]) ** 2) < 0.1 * table.var(0).mean()


def test_left_out_predictions_of_noise_are_neither_right_nor_wrong():
    def correlation(random):
        noise = random.normal(size=(80, 1))
        return spearman(KernelHead.fit(random.normal(size=(80, 200)), noise).left_one_out, noise)

    assert abs(np.mean([correlation(np.random.default_rng(n)) for n in range(8)])) < 0.15


def test_calibration_finds_the_scale_of_the_observers_noise():
    random = np.random.default_rng(0)
    predicted, sets = random.uniform(0, 1, 3000), np.arange(3000) % 2
    # The difference of two Gumbel draws is logistic.
    found = calibrate(predicted, predicted + random.gumbel(0, 0.1, 3000) + sets, sets)
    assert found["chance_scale"] == pytest.approx(0.1, rel=0.08)
    assert found["percentiles"] == pytest.approx(np.linspace(0, 1, 101), abs=0.03)


@pytest.fixture
def unrelated(tmp_path):
    """Forty pictures, each with a copy in another size and format, and a random rating."""
    random = np.random.default_rng(1)
    for number in range(40):
        cells = random.integers(0, 256, (6, 8, 3), dtype=np.uint8)
        image = Image.fromarray(cells).resize((160, 120))
        image.save(tmp_path / f"{number}.png")
        image.resize((120, 90)).save(tmp_path / f"copy-{number}.jpg", quality=85)
    return random.random(40)


def test_a_photo_is_left_out_with_all_its_ratings_and_names(tmp_path, unrelated):
    def fitted(*names):
        rows = [f"{name.format(n)},{score}" for n, score in enumerate(unrelated) for name in names]
        (tmp_path / "r.csv").write_text("\n".join(["file,rating", *rows]))
        return fit_scorer(tmp_path / "r.csv", scube_plugins.trunk()).metadata["provenance"]

    once, copied = fitted("{}.png"), fitted("{}.png", "./{}.PNG", "copy-{}.jpg")
    assert fitted("{}.png", "./{}.PNG") == once
    assert copied["ratings"] == 40
    assert copied["validation"] == pytest.approx(once["validation"], abs=0.1)


def test_a_photo_is_left_out_with_its_edited_version(tmp_path, unrelated):
    (tmp_path / "edited").mkdir()
    brightness = []
    for n in range(40):
        picture = np.asarray(Image.open(tmp_path / f"{n}.png"))
        Image.fromarray(picture // 8 * 7).save(tmp_path / "edited" / f"{n}.png")
        brightness.append(picture[..., 0].mean() / 255)

    def fitted(scores):
        rows = [f"{n}.png,{score}\nedited/{n}.png,{score}" for n, score in enumerate(scores)]
        (tmp_path / "r.csv").write_text("\n".join(["file,rating", *rows]))
        return fit_scorer(tmp_path / "r.csv", scube_plugins.trunk()).metadata["provenance"]

    by_chance = fitted(unrelated)
    assert by_chance["ratings"] == 40
    assert abs(by_chance["validation"]) < 3 / 40**0.5 < fitted(brightness)["validation"]


def test_copies_get_their_mean_score_and_are_held_out_together(tmp_path, unrelated):
    rows = [f"{n}.png,0.2\n{n}.png,0.4\ncopy-{n}.jpg,0.7" for n in range(40)]
    (tmp_path / "r.csv").write_text("\n".join(["file,rating", *rows]))
    rated = read_rated(tmp_path / "r.csv").distinct()
    assert rated.scores == pytest.approx([0.5] * 40)
    safe = [n for n in range(40) if split_of(f"{n}") == split_of(f"copy-{n}") == "train"]
    assert len(rated.only("train").paths) == len(safe) < 40


def test_different_photos_are_not_copies(rated):
    assert len(set(photo_groups(sorted(rated.glob("*.png"))))) == 80


def test_a_selector_learns_gains_strengths_and_passes(cli, rated, tmp_path):
    pipeline = scube.Pipeline(seeds=["vivid", "noir"])
    table = GapTable(tmp_path / "t.gaps", {"objective": pipeline.objective.identity})
    vivid, noir = ((pipeline.seed(name).fingerprint, name) for name in ("vivid", "noir"))
    for n in range(1, 80, 2):
        passing = Gap(*noir, 0.05, 0.3 + n / 160, 0.7) if n > 40 else Gap(*noir, 0, 0, 1)
        table.add(str(n), rated / f"{n}.png", [Gap(*vivid, 0.08 - n / 1000, 1, 0.9), passing])
    cli("train", "selector", "t.gaps", "-o", "run")
    cli("export", "selector", "run", "-o", "selector.onnx")
    selector = scube.OnnxSelector("selector.onnx")
    dark, light = (
        selector.forecast(pipeline.analyse(rated / f"{n}.png"), pipeline.seeds) for n in (10, 70)
    )
    assert (dark["vivid"].gain, light["vivid"].gain) == pytest.approx((0.07, 0.01), abs=0.008)
    assert dark["noir"].passes < 0.25 < 0.75 < light["noir"].passes
    assert (light["noir"].strength, light["vivid"].strength) == pytest.approx((0.74, 1), abs=0.08)
    assert scube.Pipeline(selector="selector.onnx").selector_applies


def test_appeal_counts_in_a_ranking_only_when_asked(cli, rated, tmp_path):
    seeds = scube.Pipeline(seeds=["vivid", "noir"]).seeds
    table = GapTable(tmp_path / "t.gaps", {"objective": "any"})
    figures = [(0.03, 1, 0.9, -0.6), (0.02, 1, 0.9, 0.2)]
    entries = [Gap(s.fingerprint, s.name, *f) for s, f in zip(seeds, figures, strict=True)]
    for number in range(5):
        table.add(str(number), rated / f"{number}.png", entries)
    for weight, expected in {0: [0.03, 0.02], 0.05: [0, 0.02]}.items():
        cli("train", "selector", "t.gaps", "--appeal-weight", weight, "-o", weight)
        head = scube.OnnxSelector(f"{weight}/head.onnx", scube_plugins.trunk())
        predicted = head.predict(scube.read_pixels(rated / "9.png"), seeds)
        assert [predicted[seed.name] for seed in seeds] == pytest.approx(expected, abs=1e-3)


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
