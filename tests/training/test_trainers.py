"""Tiny runs of train, export and load, on made-up data and with no download."""

import shutil

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, difference
from PIL import Image

import scube
from scube.testing import check_saliency_model, check_scorer, sample_picture
from scube_training.runs import Schedule, load_checkpoint, train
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
