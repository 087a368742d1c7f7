import json
import shutil
import subprocess

import pytest
from helpers import (
    EXAMPLE,
    ROOT,
    Brightness,
    difference,
    white,
    write_inverting_model,
    write_swapping_lut,
)
from PIL import Image

import scube
from scube_export.bundle import export_bundle

NODE_EXAMPLE = ROOT / "examples" / "node"


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"scorer": Brightness()}, "Brightness"),
        ({"seeds": [white]}, "white"),
        ({"scorer": "shvf"}, "shvf"),
    ],
)
def test_python_code_is_refused_by_name(tmp_path, settings, name):
    with pytest.raises(scube.InputError, match=f"'{name}.* is Python code"):
        export_bundle(scube.Pipeline(**settings), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    if not shutil.which("node") or not shutil.which("npm"):
        pytest.skip("Node.js is not installed")
    folder = shutil.copytree(NODE_EXAMPLE, tmp_path_factory.mktemp("node") / "example")
    subprocess.run(
        [shutil.which("npm"), "install", "--no-audit", "--no-fund"], cwd=folder, check=True
    )
    return folder / "enhance.mjs"


@pytest.mark.parametrize("case", ["default", "small", "grade", "lut", "model"])
def test_node_picks_the_same_seed_and_pixels(node, tmp_path, case):
    seeds = {
        "grade": "spotlight",
        "lut": scube.make_seed(write_swapping_lut(tmp_path / "s.cube")),
        "model": scube.make_seed(write_inverting_model(tmp_path / "m.onnx")),
    }
    settings = {"seeds": seeds.get(case)}
    if case in seeds and scube.Pipeline(**settings).enhance(EXAMPLE).seed is None:
        settings["goal"] = "lower"
    pipeline = scube.Pipeline(**settings)
    export_bundle(pipeline, tmp_path / "bundle")
    Image.open(EXAMPLE).resize((320, 214) if case == "small" else (640, 427)).save(
        tmp_path / "in.png"
    )
    done = subprocess.run(
        ["node", node, "bundle", "in.png", "out.png"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    result, report = pipeline.enhance(tmp_path / "in.png"), json.loads(done.stdout)
    assert result.seed is not None
    assert (report["seed"], report["strength"]) == (
        result.seed,
        pytest.approx(result.strength, abs=0.011),
    )
    error = difference(Image.open(tmp_path / "out.png"), result.image)
    assert error.mean() < 0.5
    assert error.max() <= 4
