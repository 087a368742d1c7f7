import json

import numpy as np
import onnx
import pytest
from helpers import EXAMPLE, STARRY, Brightness, BundledSeeds, white, write_inverting_model

import scube
from scube_export.bundle import export_bundle
from scube_plugins.locations import MODELS


class Halved(scube.OnnxScorer):
    def score(self, images):
        return super().score(images) / 2


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"scorer": Brightness()}, "Brightness"),
        ({"scorer": Halved(MODELS / "scorer.onnx")}, "Halved"),
        ({"seeds": [white]}, "white"),
        ({"saliency": "itti"}, "itti"),
    ],
)
def test_python_code_is_refused_by_name(tmp_path, settings, name):
    with pytest.raises(scube.InputError, match=f"'{name}.* is Python code"):
        export_bundle(scube.Pipeline(**{"seeds": "noir"} | settings), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_bundle_holds_all_that_its_seeds_and_its_selector_need(tmp_path):
    pipeline = scube.Pipeline(seeds=[STARRY, "noir"])
    export_bundle(pipeline, tmp_path, fixtures=False)
    text = (tmp_path / "manifest.json").read_text()
    assert all(path.name in text for path in tmp_path.iterdir() if path.suffix != ".json")
    bundled = scube.Pipeline(stylizer=BundledSeeds(tmp_path), seeds=pipeline.seeds)
    for seed in (STARRY, "noir"):
        assert bundled.stylize(EXAMPLE, seed, 0.7) == pipeline.stylize(EXAMPLE, seed, 0.7)

    manifest = json.loads(text)
    files = {
        kind: tmp_path / manifest[kind]["model"] for kind in ("fidelity", "selector", "saliency")
    }
    files["scorer"] = tmp_path / manifest["scorers"][0]["model"]
    scube.load_model(tmp_path / manifest["detectors"][0]["model"]).expect("detector")
    assert scube.Pipeline(seeds=[STARRY, "noir"], **files).identity == pipeline.identity
    known = scube.load_model(files["selector"]).metadata["fingerprints"]
    assert [each["column"] for each in manifest["seeds"]] == [
        known.index(seed.identity) if seed.identity in known else None for seed in pipeline.seeds
    ]
    scorer = pipeline.objective.only_scorer
    margin = np.interp(0.6, np.linspace(0, 1, 101), manifest["scorers"][0]["margins"])
    assert margin == pytest.approx(scorer.margin(0.6))


def test_the_command_writes_fixtures_that_hold_pythons_answers(cli, tmp_path):
    cli("export", "bundle", "--seeds", "noir", "-o", "bundle")
    folder = tmp_path / "bundle" / "conformance"
    cases = json.loads((folder / "cases.json").read_text())["cases"]
    steps = "proxy assess maps forecast mask apply enhance search crop"
    assert list(dict.fromkeys(case["step"] for case in cases)) == steps.split()

    def array(entry):
        return np.fromfile(folder / entry["file"], entry["type"]).reshape(entry["shape"])

    _, given, expected = next(case for case in cases if case["step"] == "apply").values()
    edit = scube.Edit.from_json(json.dumps(given["edit"]))
    picture = scube.Pipeline(seeds="noir").stylize(array(given["image"]), edit)
    assert np.array_equal(picture, array(expected["image"]))
    reasons = {case["expected"]["reason"] for case in cases if case["step"] == "search"}
    assert len(reasons) == 5, "the made-up searches should end in every possible way"


@pytest.mark.parametrize(("opset", "ir_version", "release"), [(13, 7, "1.18"), (22, 10, "1.23")])
def test_the_most_demanding_model_sets_the_runtime(tmp_path, opset, ir_version, release):
    model = onnx.load(path := write_inverting_model(tmp_path / "invert.onnx"))
    model.opset_import[0].version, model.ir_version = opset, ir_version
    onnx.save(model, path)
    export_bundle(scube.Pipeline(seeds=scube.make_seed(path)), tmp_path, fixtures=False)
    assert json.loads((tmp_path / "manifest.json").read_text())["runtime"]["onnxruntime"] == release
