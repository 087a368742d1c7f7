"""Tiny runs of the scorer's trainer, on made-up data and with no download."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import EXAMPLE

import scube
from scube.testing import check_scorer, sample_picture
from scube_training.datasets import read_rated
from scube_training.metrics import spearman
from scube_training.runs import load_checkpoint
from scube_training.scorer.lessons import Stream
from scube_training.scorer.teacher import Teacher
from scube_training.scorer.trained import backbone_weights
from scube_training.scorer.variants import EDITS_PER_PHOTO, Crops, Edits
from scube_training.scorer.views import as_planes

BACKBONE = "test_efficientnet"
TINY = ["--backbone", BACKBONE, "--no-pretrained", "--size", 48, "--steps", 3]


class Thumbnails:
    """Stands in for the teachers' networks."""

    def __init__(self, *_, **__):
        pass

    def layers(self, pictures, total):
        return [each.numpy() for each in self.describe(as_planes(torch.from_numpy(pictures)))]

    def describe(self, pixels):
        return [torch.nn.functional.adaptive_avg_pool2d(pixels, 2).flatten(1) * 255 - 90]


def test_the_teacher_learns_a_function_apart_from_each_games_offset():
    features = torch.tensor(np.random.default_rng(0).normal(size=(400, 3))).float()
    truth, sets = 0.5 + 0.1 * features[:, 0].tanh(), torch.arange(400) % 2
    scores = truth + 0.1 * sets - 0.05
    scores[0] += 0.3
    teacher = Teacher([features], scores, sets)
    assert torch.allclose(teacher([features]) - teacher.own_pull, truth, atol=0.05)
    assert teacher.surprises[0] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("count", [5, 32, 100])
def test_a_stream_holds_its_latest_lessons_however_it_got_there(monkeypatch, count):
    def label(parts):
        return {"scores": torch.cat(parts)}

    monkeypatch.setattr("scube_training.scorer.lessons._MOST_HELD", 64)
    numbers = np.arange(count)[:, None].repeat(2, 1)
    unbroken = Stream(numbers, count, 2, label, lot=16, workers=0)
    for done in np.linspace(0, 1, 12):
        resumed = Stream(numbers, count, 2, label, lot=16, workers=0)
        unbroken.advance(done)
        resumed.advance(done)
        assert torch.equal(resumed.held["scores"], unbroken.held["scores"])
    assert sorted(unbroken.held["scores"][:, 0].tolist()) == list(range(count))[-32:]


@pytest.mark.parametrize(("kind", "members"), [(Crops, 1), (Edits, 1 + EDITS_PER_PHOTO)])
def test_a_variant_follows_from_its_number(kind, members):
    variants = kind([sample_picture(40, 60, n) for n in range(2)], np.array([0.5, 0.5]), 32)
    first, second, again = (variants[number] for number in (7, 8, 7))
    assert first.shape == (members, 32, 32, 3)
    assert np.array_equal(first, again)
    assert len({each.tobytes() for each in (*first, *second)}) == 2 * members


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
    monkeypatch.setattr("scube_training.scorer.panel.FrozenFeatures", Thumbnails)
    monkeypatch.setattr(
        "scube_training.scorer.panel.AppealJudge", lambda *_: lambda rows: 5 - rows.mean(1) / 50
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
