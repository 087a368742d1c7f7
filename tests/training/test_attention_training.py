"""Tiny runs that make a saliency model, the objects' network and shvf, with no download."""

import shutil

import torch
from PIL import Image
from sklearn.datasets import load_sample_image

import scube
from scube.testing import check_saliency_model, check_scorer
from scube_training.objects import SIDE, ObjectNetwork

TINY = ["--backbone", "test_efficientnet", "--no-pretrained"]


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


def test_shvf_learns_which_objects_are_remembered(cli, tmp_path):
    """Crops of a flower are rated high, and crops of a temple low."""
    rows = ["file,score"]
    for name, score in ("flower", 0.9), ("china", 0.3):
        photo = Image.fromarray(load_sample_image(f"{name}.jpg"))
        for step in range(8):
            photo.crop((30 * step, 8 * step, 400 + 30 * step, 360)).save(f"{name}{step}.png")
            rows.append(f"{name}{step}.png,{score}")
    (tmp_path / "scores.csv").write_text("\n".join(rows))
    cli("fit", "shvf", ".", "-o", "mine.onnx")
    score = scube.Pipeline(scorer="mine.onnx").score
    assert score(load_sample_image("flower.jpg")) > score(load_sample_image("china.jpg")) + 0.2


def test_the_objects_network_names_every_cell(rated):
    network = ObjectNetwork(sorted(rated.glob("*.png"))[:4], pretrained=False)
    assert network(torch.rand(2, 3, SIDE, SIDE)).shape == (2, 1000, 8, 8)
