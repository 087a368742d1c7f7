"""Tiny runs of the scorer's trainer, on made-up data and with no download."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import EXAMPLE
from PIL import Image

import scube
from scube.testing import check_scorer
from scube_training.datasets import read_rated
from scube_training.metrics import spearman
from scube_training.runs import load_checkpoint
from scube_training.scorer.teacher import Teacher
from scube_training.scorer.trained import backbone_weights

BACKBONE = "test_efficientnet"
TINY = ["--backbone", BACKBONE, "--no-pretrained", "--size", 48, "--steps", 3]


class Thumbnails:
    """Stands in for the teachers' networks."""

    def __init__(self, *_, **__):
        pass

    def layers(self, pictures, total):
        small = [np.asarray(Image.fromarray(each).resize((2, 2))).ravel() for each in pictures]
        return [np.float32(small) - 90]


def test_the_teacher_learns_a_function_apart_from_each_games_offset():
    features = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    truth, sets = 0.5 + 0.1 * np.tanh(features[:, 0]), np.arange(400) % 2
    scores = truth + 0.1 * sets - 0.05
    scores[0] += 0.3
    teacher = Teacher([features], scores, sets)
    assert teacher([features]) - teacher.own_pull == pytest.approx(truth, abs=0.05)
    assert teacher.surprises[0] == pytest.approx(0.3, abs=0.02)


def test_a_scorer_learns_human_scores_and_can_be_started_from(cli, rated):
    cli("train", "scorer", rated, *TINY, "-o", "first")
    cli("train", "scorer", rated, *TINY, "--learning-rate", 0, "--start", "first", "-o", "second")
    first, second = (load_checkpoint(Path(run), "scorer") for run in ("first", "second"))
    assert first["metric"] > 0.8
    backbone = [name for name in first["weights"] if "backbone" in name]
    assert backbone
    assert all(torch.equal(first["weights"][name], second["weights"][name]) for name in backbone)
    with pytest.raises(scube.InputError, match=f"has the backbone {BACKBONE}"):
        cli("train", "scorer", rated, "--start", "first", "-o", "third")
    with pytest.raises(scube.InputError, match="train with --appeal"):
        cli("export", "scorer", "first", "-o", "scorer.onnx", "--taste", 0.1, 1)


def test_a_distilled_scorer_learns_every_head(cli, rated, monkeypatch):
    monkeypatch.setattr("scube_training.scorer.examples.FrozenFeatures", Thumbnails)
    monkeypatch.setattr(
        "scube_training.scorer.examples.AppealJudge", lambda _: lambda rows: 5 - rows.mean(1) / 50
    )
    distil = ["--teacher", "t", "--crops", 5, "--stylized", 40, "--appeal", "weights"]
    cli("train", "scorer", rated, *TINY, *distil, "-o", "run")
    rules = ["--margin", "0=0", "--margin", "1=0.1", "--taste", 0.02, 0.5]
    cli("export", "scorer", "run", "-o", "scorer.onnx", "--fidelity", "fidelity.onnx", *rules)

    check_scorer(scorer := scube.OnnxScorer("scorer.onnx"))
    assert scorer.margin(0.5) == pytest.approx(0.05)
    assert scorer.taste == {"weight": 0.02, "most_lost": 0.5}
    assess, unseen = scube.Pipeline(scorer=scorer).assess, read_rated(rated).only("test")
    scores, familiar, percentiles, appeal = zip(*map(assess, unseen.paths), strict=True)
    assert spearman(scores, unseen.scores) > 0.9 > -0.9 > spearman(appeal, unseen.scores)
    assert min(percentiles) < 50 < max(percentiles)
    assert all(familiar)
    assert not assess(np.full((64, 64, 3), 255, np.uint8)).familiar

    photo = scube.read_pixels(rated / "60.png")
    same, inverted = scube.OnnxFidelity("fidelity.onnx", scorer).fidelity(photo, [photo, ~photo])
    assert inverted + 0.05 < same == pytest.approx(1, abs=1e-4)

    scube.add_seed("pack", EXAMPLE, name="mine")
    tuning = ["--scorer-run", "run", "--photos", rated, "--steps", 2]
    cli("train", "seeds", "pack", "mine", *tuning, "-o", "tuned")
    amounts = [scube.load_pack("tuned")[0].parameters[n] for n in ("colour", "strokes", "motifs")]
    assert amounts != [1, 1, 1] == pytest.approx(amounts, abs=0.4)

    trained, exported = (backbone_weights(Path(each), BACKBONE) for each in ("run", "scorer.onnx"))
    assert len(exported) > len(trained) / 2  # an export drops biases that are zero
    assert all(
        torch.allclose(exported.get(name, torch.zeros(1)), trained[name], 0.01, 1e-3)
        for name in trained
    )
