"""What a Stylizer can do beyond its one method."""

import ast
from collections import Counter
from typing import ClassVar

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT, grey, simple_pipeline

import scube
from scube import testing
from scube_export.onnx_files import parse_graph


def model(signature, body):
    return parse_graph(f"graph {signature} {{ {body} }}").SerializeToString()


LEVELS = model("(uint8[H,W,3] image) => (float[H,W,3] levels)", "levels = Cast<to=1>(image)")
ADD = model(
    "(float[H,W,3] levels, float by) => (uint8[H,W,3] styled)",
    "sum = Add(levels, by) styled = scube.Pixels(sum)",
)
ADD_SQUARED = model(
    "(float[H,W,3] levels, float by, float strength) => (uint8[H,W,3] styled)",
    "a = Mul(by, strength) b = Mul(a, strength) sum = Add(levels, b) styled = scube.Pixels(sum)",
)
ASPECT = model("(float height, float width) => (float ratio)", "ratio = Div(width, height)")
ADD_TO_ROWS = model(
    "(uint8[R,W,3] rows, float by, float ratio) => (uint8[R,W,3] edited)",
    "a = Cast<to=1>(rows) sum = Sum(a, by, ratio) edited = scube.Pixels(sum)",
)


class Adds(scube.GraphStylizer):
    parameters: ClassVar = {
        "by": scube.Parameter(100, low=0, high=150),
        "colour": scube.Parameter((0, 0, 0), low=0, high=1),
    }

    def __init__(self, *models, enlarge=()):
        self.models, self.enlarge = models, enlarge

    def graphs(self, seed):
        return scube.Graphs(self.models, {"by": seed.parameters["by"]}, self.enlarge)


def levels(stylizer, picture, *arguments, **settings):
    pipeline = simple_pipeline(stylizer=stylizer, seeds=None)
    return np.unique(pipeline.stylize(picture, pipeline.seeds[0], *arguments, **settings)).tolist()


def test_the_sdk_blends_unless_a_model_reads_the_strength():
    assert levels(Adds(LEVELS, ADD), grey(10), 0.5) == [60]
    assert levels(Adds(LEVELS, ADD_SQUARED), grey(10), 0.5) == [35]
    assert Adds(LEVELS, ADD_SQUARED).stylize(grey(10), scube.Seed("s", "adds")).min() == 110


def test_enlarging_models_make_the_full_picture_and_masks_still_apply():
    stylizer = Adds(LEVELS, ADD, enlarge=[ASPECT, ADD_TO_ROWS])
    assert levels(stylizer, grey(10, 400, 1600)) == [114]
    assert stylizer.stylize(grey(10, 400, 1600), scube.Seed("s", "adds")).min() == 114
    assert levels(stylizer, grey(10, 400, 1600), 0.5, protect=(0, 0, 9, 9)) == [10, 62]


def test_a_model_that_reads_only_the_photo_runs_once_for_all_seeds(monkeypatch):
    runs, run = Counter(), scube.OnnxModel.run
    monkeypatch.setattr(
        scube.OnnxModel, "run", lambda m, **inputs: runs.update([m.content]) or run(m, **inputs)
    )
    seeds = [scube.Seed(str(by), "adds", {"by": by}) for by in (10, 30, 20)]
    pipeline = simple_pipeline(stylizer=Adds(LEVELS, ADD), seeds=seeds)
    assert [pipeline.enhance(grey(level)).image.getpixel((0, 0))[0] for level in (1, 2)] == [31, 32]
    assert (runs[LEVELS], runs[ADD]) == (2, 6)


@pytest.mark.parametrize(
    ("models", "message"), [([ADD], "reads 'levels', which nothing gives"), ([LEVELS], "'styled'")]
)
def test_graphs_that_dont_connect_are_named(models, message):
    with pytest.raises(scube.ModelError, match=message):
        levels(Adds(*models), grey(10))


def test_prepare_is_called_once_and_sees_the_pipelines_saliency():
    class LooksLeft:
        def saliency(self, image):
            return np.array([[1.0, 1, 0, 0]])

    class Lights:
        calls = 0

        def stylize(self, image, seed):
            raise AssertionError("prepare stands in for this")

        def prepare(self, scene):
            self.calls += 1
            return lambda seed: scene.image + (scene.saliency[..., None] * 50.5).astype(np.uint8)

    pipeline = simple_pipeline(stylizer=(lights := Lights()), saliency=LooksLeft())
    result = pipeline.enhance(grey(100))
    for each in (result, *result.alternatives):
        assert np.asarray(each.image)[0, [0, -1], 0].tolist() == [150, 100]
    assert lights.calls == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"bye": 1}, "unknown parameter 'bye'; nearest: by"),
        ({"by": float("nan")}, "by must be a number from 0 to 150, not nan"),
        ({"by": 151}, "by must be a number from 0 to 150"),
        ({"by": "9"}, "by must be a number"),
        ({"colour": [1, 1]}, "colour must be 3 numbers from 0 to 1"),
    ],
)
def test_a_wrong_parameter_is_named(parameters, message):
    seed = scube.Seed("mine", "adds", parameters)
    with pytest.raises(scube.InputError, match=f"seed 'mine': {message}"):
        simple_pipeline(stylizer=Adds(LEVELS, ADD), seeds=seed)
    with pytest.raises(scube.InputError, match=message):
        simple_pipeline(stylizer=Adds(LEVELS, ADD), seeds=None).stylize(grey(9), seed)


def test_only_a_stylizer_that_makes_seeds_is_asked_for_one():
    with pytest.raises(scube.InputError, match="'grade' doesn't make seeds"):
        scube.make_seed(EXAMPLE, stylizer="grade")


def test_a_seed_that_cant_be_refined_is_not_added(tmp_path):
    lut = ROOT / "examples" / "seed_pack" / "sunset.cube"
    with pytest.raises(scube.InputError, match="'lut' doesn't refine seeds"):
        scube.add_seed(tmp_path / "pack", lut, refine=EXAMPLE)
    assert not (tmp_path / "pack").exists()


def test_a_seed_is_made_from_a_picture_in_memory():
    picture = testing.sample_picture(40, 60)
    assert scube.make_seed(picture, name="mine").stylizer == "painter"


def test_a_seed_that_an_object_makes_keeps_its_stylizers_name():
    class Maker(Adds):
        def make_seed(self, source, name):
            return scube.Seed(name, "adds")

    assert scube.make_seed(EXAMPLE, stylizer=Maker(LEVELS, ADD)).stylizer == "adds"


def test_the_contract_check_compares_python_with_the_graphs():
    class Disagrees(Adds):
        def stylize(self, image, seed):
            return image

    testing.check_stylizer(Adds(LEVELS, ADD))
    with pytest.raises(scube.PluginError, match="graphs that give another picture"):
        testing.check_stylizer(Disagrees(LEVELS, ADD))


def test_seeds_tagged_by_name_compete_only_when_asked():
    class Offers:
        @scube.hookimpl
        def register_seeds(self, register):
            register(scube.Seed("shy", "grade", tags=("by-name", "mine")))

    (registry := scube.Registry(entry_points=False)).register(Offers())

    def competes(seeds):
        return "shy" in [each.name for each in scube.Pipeline(seeds=seeds, registry=registry).seeds]

    assert [competes(each) for each in (None, "shy", "mine", "all")] == [False, True, True, True]


def test_built_ins_use_only_the_names_that_scube_exports():
    used = set()
    for path in (ROOT / "plugins").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                used |= {f"{node.module}.{each.name}" for each in node.names}
            elif isinstance(node, ast.Import):
                used |= {each.name for each in node.names}
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                used.add(f"{node.value.id}.{node.attr}")
    ours = {name for name in used if name.startswith(("scube.", "scube_training", "scube_export"))}
    assert ours - {f"scube.{name}" for name in scube.__all__} == set()
