import json

import numpy as np
import onnx
import pytest
from helpers import EXAMPLE, records

import scube
from scube_export.bundle import export_bundle
from scube_export.portability import unportable
from scube_export.wrapped_scorer import wrap_scorer

COLOURS = np.array([[255, 102, 0], [51, 204, 153]], np.uint8)
PICTURES = [np.tile(colour, (30, 50, 1)) for colour in COLOURS]
RED, GREEN, BLUE = COLOURS.T / 255


def write_means(path, given="float[N,3,8,8]", opset=13, batch=-1):
    """The mean of each channel, with its weights among its inputs as old exporters wrote them."""
    axes = "[1,2]" if given.endswith("3]") else "[2,3]"
    mean = f"ReduceMean<axes={axes}>(x)" if opset < 18 else "ReduceMean(x, axes)"
    text = f"""
        <ir_version: 7, opset_import: ["" : {opset}]>
        means ({given} images, int64[2] shape = {{{batch}, 3}}) => (float[N,3] scores)
        <int64[2] axes = {{{axes[1:-1]}}}>
        {{ x = Cast<to=1>(images) means = {mean} scores = Reshape(means, shape) }}
    """
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ({}, {"column": 1}, GREEN),
        ({"opset": 9}, {"column": 0, "bgr": True, "output_range": (1, 0)}, 1 - BLUE),
        (
            {"opset": 21},
            {"weights": [1, 2, 3], "output_range": (0, 6)},
            (RED + 2 * GREEN + 3 * BLUE) / 6,
        ),
        ({"given": "float[1,3,8,8]", "batch": 1}, {"column": 2}, BLUE),
        ({"given": "uint8[N,H,W,3]"}, {"size": (9, 5), "column": 0, "output_range": (0, 255)}, RED),
        (
            {"given": "float16[N,C,H,W]"},
            {"size": 8, "layout": "NCHW", "column": 1, "activation": "sigmoid"}
            | {"input_range": (-1, 1), "mean": (0, 0.5, 0), "std": 0.25},
            1 / (1 + np.exp(6 - 8 * GREEN)),
        ),
        ({}, {"column": 0, "activation": "softmax"}, np.exp(RED) / np.exp(COLOURS / 255).sum(1)),
    ],
)
def test_a_wrapped_model_gives_the_scores_asked_for(tmp_path, model, settings, expected):
    wrapped = wrap_scorer(
        write_means(tmp_path / "m.onnx", **model), tmp_path / "s.onnx", **settings
    )
    assert scube.OnnxScorer(wrapped).score(PICTURES) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ({}, {}, "gives 3 numbers for a picture"),
        ({}, {"weights": [1, 2]}, "weights must be 3 numbers"),
        ({}, {"column": 0, "input_range": (0, 255)}, "three test pictures; set its output range"),
        ({}, {"column": 0, "output_range": (1, 1)}, "2 different numbers"),
        ({}, {"column": 0, "size": 9}, "takes 8×8"),
        ({}, {"output_name": "score"}, "nearest: scores"),
        ({"given": "float[N,3,H,W]"}, {}, "set the size"),
        ({"given": "float[N,C,H,W]"}, {}, "set its layout"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, model, settings, message):
    with pytest.raises(scube.InputError, match=message):
        wrap_scorer(write_means(tmp_path / "m.onnx", **model), tmp_path / "s.onnx", **settings)
    assert not (tmp_path / "s.onnx").exists()


def test_the_refusal_names_the_command_whose_result_goes_into_a_bundle(cli, tmp_path):
    model = write_means(tmp_path / "m.onnx")
    with pytest.raises(scube.ModelError, match="scube export wrapped-scorer"):
        scube.Pipeline(scorer=model)
    settings = ["--column", 0, "--input-range", "-1,1", "--output-range", "-1,1", "--size", "8x8"]
    cli("export", "wrapped-scorer", model, "-o", "red.onnx", *settings)
    (record,) = records(cli("score", EXAMPLE, "--scorer", "red.onnx", "--json"))
    red = scube.read_pixels(EXAMPLE)[..., 0].mean() / 255
    assert record["score"] == pytest.approx(red, abs=0.01)

    export_bundle(scube.Pipeline(scorer="red.onnx", seeds="vivid"), tmp_path / "bundle")
    (entry,) = json.loads((tmp_path / "bundle" / "manifest.json").read_text())["scorers"]
    assert (tmp_path / "bundle" / entry["model"]).read_bytes() == (
        tmp_path / "red.onnx"
    ).read_bytes()
    assert unportable(onnx.load("red.onnx")) == []
