import gc
import os
import weakref
from collections import Counter

import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, Brightness, grey, simple_pipeline, white

import scube
from scube.scene import MAPS
from scube_plugins.locations import MODELS


@pytest.fixture
def passes(monkeypatch):
    """Counts the pictures that each kind of model sees."""
    counts, run = Counter(), scube.OnnxModel.run

    def counted(model, **inputs):
        counts[model.metadata.get("kind")] += len(inputs.get("images", [0]))
        return run(model, **inputs)

    monkeypatch.setattr(scube.OnnxModel, "run", counted)
    return counts


def test_maps_are_made_on_first_use_and_once(two_seeds, passes):
    scene = two_seeds.analyse(EXAMPLE)
    assert not passes
    for name in MAPS:
        values = getattr(scene, name)
        assert (values.dtype, values.shape) == (np.float32, scene.image.shape[:2])
        assert 0 <= values.min() <= values.max() <= 1
    two_seeds.enhance(scene, protect=["subject", "faces"], min_gain=-1)
    two_seeds.stylize(scene, STARRY, protect="text")
    assert (passes["saliency"], passes["detector"]) == (1, 1)


def test_one_trunk_pass_serves_all_that_is_asked_of_a_picture(passes):
    """The photo, the one try that passes, and the finished picture."""

    class Once(scube.OnnxSelector):
        def forecast(self, scene, seeds):
            super().forecast(scene, seeds)
            return {"crisp": scube.Forecast(1, 0.4)}

    pipeline = scube.Pipeline(seeds="crisp")
    trunk = pipeline.objective.only_scorer.instance
    pipeline = scube.Pipeline(seeds="crisp", selector=Once(MODELS / "selector.onnx", trunk))
    assert pipeline.enhance(EXAMPLE, min_gain=-1).strength == 0.4
    assert passes["scorer"] == 3


def test_a_read_only_view_of_a_reused_buffer_gets_a_fresh_score(pipeline, photo):
    buffer = np.array(photo.resize((160, 107)))
    view = buffer.view()
    view.flags.writeable = False
    scorer = pipeline.objective.only_scorer.instance
    for score in (pipeline.score, lambda image: scorer.score([image])[0]):
        score(view)
        buffer[:] = 255 - buffer[::-1]
        assert score(view) == score(buffer.copy())


def test_a_photo_is_freed_with_its_result(two_seeds):
    gc.disable()
    try:
        result = two_seeds.enhance(EXAMPLE, protect="subject", min_gain=-1)
        scene = weakref.ref(result.scene)
        del result
        assert scene() is None
    finally:
        gc.enable()


def test_a_scene_by_other_models_is_analysed_again(pipeline):
    class Everywhere:
        def saliency(self, image):
            return np.ones((1, 1))

        def detect(self, image):
            return {"text": np.ones((2, 3))}

    scene = pipeline.analyse(EXAMPLE)
    other = scube.Pipeline(saliency=Everywhere(), detector=Everywhere()).analyse(scene)
    assert min(other.saliency.min(), other.text.min()) > 0.999 > scene.saliency.mean()
    assert np.array_equal(other.faces, scene.faces)


def test_a_subclass_that_replaces_score_is_heard(pipeline):
    class Halved(scube.OnnxScorer):
        def score(self, images):
            return super().score(images) / 2

    halved = scube.Pipeline(scorer=Halved(MODELS / "scorer.onnx"))
    assert halved.score(EXAMPLE) == pytest.approx(pipeline.score(EXAMPLE) / 2)


def test_heads_load_from_their_files(pipeline):
    by_path = scube.Pipeline(fidelity=MODELS / "fidelity.onnx", selector=MODELS / "selector.onnx")
    assert by_path.apply(EXAMPLE, "noir").fidelity == pipeline.apply(EXAMPLE, "noir").fidelity
    assert by_path.identity == pipeline.identity


def test_a_subclass_with_its_own_methods_does_not_borrow_an_identity():
    class Same(scube.OnnxScorer):
        pass

    class Halved(scube.OnnxScorer):
        def score(self, images):
            return super().score(images) / 2

    path = scube.Pipeline().objective.only_scorer.instance.model.path
    assert scube.Pipeline(seeds="noir", scorer=Same(path)).identity
    assert scube.Pipeline(seeds="noir", scorer=Halved(path)).identity is None


def test_a_seeds_file_is_known_by_content_even_with_its_old_size_and_date(tmp_path):
    path, found = tmp_path / "data", set()
    for content in (b"one", b"two"):
        (new := tmp_path / "new").write_bytes(content)
        os.utime(new, (0, 0))
        found.add(scube.Seed("s", "any", {"file": new.replace(path)}).identity)
    assert len(found) == 2


def test_identity_comes_from_content_or_not_at_all():
    def identity(**settings):
        return scube.Pipeline(**{"seeds": "noir"} | settings).identity

    def graded(saturation):
        return scube.Seed("noir", "grade", {"saturation": saturation})

    def undeclared(image):
        return image

    changes = [{}, {"goal": "lower"}, {"selector": "average"}, {"seeds": white}]
    changes += [{"seeds": graded(1)}, {"seeds": graded(2)}]
    assert len({identity(**each) for each in changes} - {None}) == len(changes)
    assert identity(seeds=graded(2), threads=1) == identity(seeds=graded(2))
    assert identity(scorer=Brightness()) is identity(seeds=undeclared) is None


def test_results_and_scenes_show_themselves(pipeline):
    result = simple_pipeline(seeds=scube.Seed.from_function(white, "<b>")).enhance(grey(100))
    assert "&lt;b&gt;, strength" in result._repr_html_()
    assert pipeline.analyse(grey(100))._repr_html_().count("<img") == 1 + len(MAPS)
    assert result._repr_png_()[:4] == result.scene._repr_png_()[:4] == b"\x89PNG"
