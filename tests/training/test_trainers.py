"""Tiny runs of train, export and load, on made-up data and with no download."""

import shutil

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, difference
from PIL import Image

import scube
from scube.testing import check_saliency_model, check_scorer, sample_picture
from scube_training.datasets import read_rated
from scube_training.metrics import spearman
from scube_training.runs import Schedule, load_checkpoint, train
from scube_training.scorer.teacher import Teacher
from scube_training.stylizer.refine import refine_seed
from scube_training.stylizer.trainer import StylizerSettings

TINY = ["--backbone", "test_efficientnet", "--no-pretrained"]


def fit_line(run, fail_at=None, validate=None, steps=12):
    torch.manual_seed(0)
    network, calls = torch.nn.Linear(2, 1), []

    def loss():
        calls.append(None)
        if len(calls) == fail_at:
            raise KeyboardInterrupt
        return (network(torch.randn(4, 2)) - 1).square().mean()

    optimizer = torch.optim.Adam(network.parameters(), 0.1)
    schedule = Schedule(steps=steps, check_every=2, patience=2)
    train(network, optimizer, loss, schedule, run, {"kind": "line"}, validate)
    return network.weight.tolist(), len(calls)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit_line(tmp_path / "broken", fail_at=8)
    assert fit_line(tmp_path / "broken") == (fit_line(tmp_path / "whole")[0], 6)
    with pytest.raises(scube.InputError, match="other steps"):
        fit_line(tmp_path / "broken", steps=20)


def test_training_stops_early_and_keeps_the_best(tmp_path):
    assert fit_line(tmp_path, validate=iter([0.1, 0.5, 0.4, 0.3]).__next__)[1] == 8
    assert load_checkpoint(tmp_path, "line")["metric"] == 0.5


def test_the_teacher_learns_a_function_and_each_games_offset():
    features = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    truth, sets = 0.5 + 0.1 * np.tanh(features[:, 0]), np.arange(400) % 2
    teacher = Teacher([features], truth + 0.1 * sets, sets)
    assert spearman(teacher([features]), truth) > 0.97
    assert teacher.left_one_out == pytest.approx(truth + 0.1 * sets, abs=0.05)


def test_scorer(cli, rated):
    cli("train", "scorer", rated, *TINY, "--size", 48, "--steps", 4, "-o", "run")
    cli("export", "scorer", "run", "-o", "scorer.onnx", "--margin", "0=0", "--margin", "1=0.1")
    scorer = scube.OnnxScorer("scorer.onnx")
    check_scorer(scorer)
    assert scorer.margin(0.5) == pytest.approx(0.05)
    assert scorer.model.metadata["format"] == 1
    assert scorer.model.metadata["provenance"]["sets"] == {
        rated.name: len(read_rated(rated).only("train").paths)
    }


def test_a_scorer_goes_on_from_an_earlier_run(cli, rated, tmp_path):
    options = [rated, *TINY, "--size", 48, "--steps", 2]
    cli("train", "scorer", *options, "-o", "first")
    still = ["--learning-rate", 0, "--random-seed", 1]
    cli("train", "scorer", *options, *still, "--start", "first", "-o", "second")
    first, second = (load_checkpoint(tmp_path / run, "scorer") for run in ("first", "second"))
    backbone = [name for name in first["weights"] if "backbone" in name]
    assert backbone
    assert all(torch.equal(first["weights"][name], second["weights"][name]) for name in backbone)
    with pytest.raises(scube.InputError, match="needs --backbone test_efficientnet"):
        cli("train", "scorer", rated, "--start", "first", "-o", "third")


def test_distilled_scorer_with_its_fidelity_head_then_tuning_a_seed(cli, rated, monkeypatch):
    def thumbnails(*_, **__):
        return lambda pictures, total: np.float32(
            [np.asarray(Image.fromarray(p).resize((2, 2))).ravel() for p in pictures]
        )

    monkeypatch.setattr("scube_training.scorer.lessons.FrozenFeatures", thumbnails)
    cli(
        "train",
        "scorer",
        rated,
        *TINY,
        "--size",
        48,
        "--steps",
        2,
        "--teacher",
        "t",
        "--crops",
        5,
        "--stylized",
        6,
        "-o",
        "run",
    )
    cli("export", "scorer", "run", "-o", "scorer.onnx", "--fidelity", "fidelity.onnx")
    model = scube.OnnxFidelity("fidelity.onnx", scube.OnnxScorer("scorer.onnx"))
    assert model.fidelity(sample_picture(9, 9), [sample_picture(9, 9)]) == pytest.approx(
        [1], abs=1e-4
    )

    scube.add_seed("pack", EXAMPLE, name="kept")
    scube.add_seed("pack", EXAMPLE, name="tuned", tags=["ours"])
    options = ["--scorer-run", "run", "--photos", rated, "--steps", 2]
    cli("train", "seeds", "pack", "tuned", *options, "-o", "copy")
    with pytest.raises(scube.InputError, match="'vivid' can't be trained"):
        cli("train", "seeds", "pack", "vivid", *options, "-o", "other")
    before, after = (scube.load_pack(name) for name in ("pack", "copy"))
    assert after[0].fingerprint == before[0].fingerprint
    assert after[1].tags == ("ours", "copy")
    (changed,) = np.nonzero(after[1].array("style") != before[1].array("style"))
    assert set() < set(changed) <= set(range(36, 84))


def test_stylizer(cli, rated, tmp_path):
    (tmp_path / "paintings").mkdir()
    for name, colour in [("red", (1, 0.2, 0.2)), ("blue", (0.2, 0.2, 1))]:
        Image.fromarray((sample_picture(90, 90) * colour).astype("uint8")).save(
            f"paintings/{name}.png"
        )
    small = ["--steps", 2, "--loss-network", "vgg11", "--no-pretrained"]
    cli("train", "stylizer", "paintings", "--photos", rated, *small, "--alpha", 2, "-o", "run")
    cli("export", "stylizer", "run", "-o", "pack")
    red, blue = (
        np.asarray(scube.Pipeline(seeds="pack").stylize(EXAMPLE, name)).mean((0, 1))
        for name in ("red", "blue")
    )
    assert (red.argmax(), blue.argmax()) == (0, 2)


def test_refining_a_seed_changes_only_its_style(tmp_path, rated, pipeline):
    before = scube.add_seed(tmp_path, EXAMPLE, tags=["ours"])
    settings = StylizerSettings(loss_network="vgg11", pretrained=False)
    refine_seed(tmp_path, "photo", EXAMPLE, sorted(rated.glob("*.png"))[:3], 2, settings)
    (after,) = scube.load_pack(tmp_path)
    assert after.tags == before.tags
    assert all(after.file(name) == before.file(name) for name in ("survey", "model"))
    assert (
        0 < difference(*(pipeline.stylize(EXAMPLE, seed) for seed in (before, after))).mean() < 25
    )


def test_selector(cli, rated):
    cli("train", "gaps", rated, "--seeds", "vivid,noir", "--omega", 0.7, "-o", "t.gaps")
    cli("train", "selector", "t.gaps", "--steps", 20, "-o", "run")
    cli("export", "selector", "run", "-o", "selector.onnx")
    pipeline = scube.Pipeline(selector="selector.onnx")
    assert pipeline.selector_applies
    assert set(pipeline.selector.predict(sample_picture(9, 9), pipeline.seeds)) == {"vivid", "noir"}


def test_saliency(cli, rated, tmp_path):
    shutil.copytree(rated, tmp_path / "set" / "images")
    rows = [f"{number}.png,0.25,0.75" for number in range(80)]
    (tmp_path / "set" / "fixations.csv").write_text("\n".join(["file,x,y", *rows]))
    cli("train", "saliency", "set", *TINY, "--steps", 3, "--masks", rated, rated, "-o", "run")
    cli("export", "saliency", "run", "-o", "saliency.onnx")
    check_saliency_model(scube.OnnxSaliency("saliency.onnx"))
    assert "| saliency.onnx |" in cli("evaluate", "saliency", "set", "--model", "saliency.onnx")


def test_shvf(cli, rated):
    cli("fit", "shvf", rated, "--saliency", "itti", "--histogram", "local", "-o", "mine.onnx")
    scorer = scube.Pipeline(scorer="mine.onnx").objective.terms[0][0].instance
    check_scorer(scorer)
    assert scorer.model.metadata["saliency"] == "itti"
