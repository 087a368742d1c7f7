from io import BytesIO

import numpy as np
import pytest
from helpers import (
    EXAMPLE,
    STARRY,
    Brightness,
    black,
    difference,
    grey,
    saved,
    simple_pipeline,
    white,
)
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube.testing import sample_picture


def test_the_example_photo_gains(pipeline):
    result = pipeline.enhance(EXAMPLE)
    assert result.seed in {seed.name for seed in pipeline.seeds}
    assert result.gain > pipeline.margin(EXAMPLE) > 0
    assert result.fidelity >= 0.6
    assert result.image.size == (640, 427)
    assert result.alternatives[0].image.size == (640, 427)
    assert result.image == pipeline.stylize(EXAMPLE, result.seed, result.strength)


@pytest.mark.parametrize("size", [(320, 214), (640, 427), (4240, 2830)])
def test_score_after_is_the_saved_files_score(two_seeds, photo, size):
    result = two_seeds.enhance(photo.resize(size), min_gain=-1)
    assert two_seeds.score(result.image) == pytest.approx(result.score_after, abs=1e-5)
    assert two_seeds.score(saved(result, "JPEG")) == pytest.approx(result.score_after, abs=0.01)


def test_every_kind_of_source_scores_the_same(pipeline, photo):
    with EXAMPLE.open("rb") as file:
        sources = [str(EXAMPLE), EXAMPLE.read_bytes(), file, photo, np.array(photo)]
        assert {pipeline.score(source) for source in sources} == {pipeline.score(EXAMPLE)}


def test_a_photo_that_nothing_improves_is_left_alone():
    picture = sample_picture(50, 70)
    result = simple_pipeline(seeds=[black]).enhance(picture)
    assert (result.seed, result.strength, result.fidelity, result.gain) == (None, 0, 1, 0)
    assert np.array_equal(result.image, picture)


def test_the_goal_can_be_to_lower_the_score():
    result = simple_pipeline(goal="lower").enhance(grey(128))
    assert result.seed == "black"
    assert result.gain == pytest.approx(result.score_before - result.score_after)


def test_scorers_combine_by_weight():
    mixed = simple_pipeline(scorer={Brightness(): 3, Brightness(): -1})
    assert mixed.score(grey(51)) == pytest.approx(0.75 * 0.2 + 0.25 * 0.8)
    with pytest.raises(scube.InputError, match="weights"):
        simple_pipeline(scorer={Brightness(): 0})


def test_rank_lists_every_seed_best_first(pipeline):
    ranked = pipeline.rank(EXAMPLE)
    assert sorted(each.seed for each in ranked) == sorted(seed.name for seed in pipeline.seeds)
    assert [each.gain for each in ranked] == sorted((each.gain for each in ranked), reverse=True)


def test_the_built_in_selector_serves_only_its_own_scorer_and_seeds(pipeline):
    assert pipeline.selector_applies
    assert not scube.Pipeline(scorer=Brightness()).selector_applies
    assert not scube.Pipeline(goal="lower").selector_applies
    seeds = [*pipeline.seeds, scube.Seed.from_function(white)]
    assert set(pipeline.selector.instance.predict(grey(9), seeds)) == {
        s.name for s in pipeline.seeds
    }


@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from([STARRY, "vivid"]))
def test_output_size_equals_input_size(pipeline, height, width, seed):
    picture = sample_picture(height, width)
    assert pipeline.stylize(picture, seed).size == (width, height)
    assert np.array_equal(pipeline.stylize(picture, seed, 0), picture)


@pytest.mark.parametrize("size", [(1, 1), (1, 200_000), (30_000, 7), (300, 9000)])
def test_extreme_shapes_enhance(two_seeds, size):
    assert max(two_seeds.analyse(grey(90, *size)).image.shape) <= 4096
    assert (
        two_seeds.enhance(grey(90, *size), min_gain=-1, protect="subject").image.size == size[::-1]
    )


def test_a_large_result_looks_like_its_preview_and_keeps_fine_detail(pipeline, photo):
    large = np.array(photo.resize((3200, 2135), Image.Resampling.BICUBIC)) // 2 + 40
    preview = pipeline.stylize(Image.fromarray(large).resize((640, 427)), STARRY, 0.7)
    large[:, ::2] += 12
    result = pipeline.stylize(large, STARRY, 0.7)
    assert difference(result.resize((160, 107)), preview.resize((160, 107))).mean() < 8
    # A painting brings its own fine texture; an edit that the SDK enlarges keeps the photo's.
    pixels = np.asarray(pipeline.stylize(large, scube.Seed("s", "grade", {"saturation": 2})), float)
    assert (pixels[:, ::2] - pixels[:, 1::2]).mean() > 9


def test_an_enlarged_edit_has_no_seams():
    class Lighten:
        def stylize(self, image, seed):
            return image + 20

    result = scube.Pipeline(stylizer=Lighten()).stylize(grey(100, 1500, 2000), STARRY)
    assert np.unique(result).tolist() == [120]


def test_keep_colours_changes_only_luma(pipeline, photo):
    muted = Image.fromarray(np.array(photo) // 2 + 64)
    before = np.asarray(muted.convert("YCbCr"))
    after = np.asarray(pipeline.stylize(muted, STARRY, 0.6, keep_colours=True).convert("YCbCr"))
    assert difference(before[..., 1:], after[..., 1:]).mean() < 1
    assert difference(before[..., 0], after[..., 0]).mean() > 4


def test_the_callers_array_is_neither_changed_nor_kept():
    def scribble(image):
        image[:] = 255
        return image

    picture = grey(10)
    result = simple_pipeline(seeds=[scribble]).enhance(picture)
    assert picture.max() == 10
    picture[:] = 99
    assert np.array_equal(result.original.image, grey(10))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.stylize(EXAMPLE, "starry"), f"unknown seed 'starry'; nearest: {STARRY}"),
        (lambda p: p.stylize(EXAMPLE, STARRY, 1.5), "strength must be"),
        (lambda p: p.enhance(EXAMPLE, min_fidelity=float("nan")), "min_fidelity must be"),
        (lambda p: p.enhance(EXAMPLE, top=0), "top must be"),
        (lambda p: p.score(EXAMPLE.with_name("foto.jpg")), "no such file.*nearest: photo.jpg"),
        (lambda p: p.score(BytesIO(b"hello")), "not an image"),
        (lambda p: p.score(np.zeros((4, 4, 3), complex)), "complex"),
        (lambda p: scube.Pipeline(scorer="memorabilty"), "nearest: memorability"),
        (lambda p: scube.Pipeline(seeds="fotographic"), "nearest: photographic"),
        (lambda p: scube.Pipeline(device="gpu"), "unknown device"),
    ],
)
def test_bad_input_names_its_cause(pipeline, call, message):
    with pytest.raises(scube.InputError, match=message):
        call(pipeline)


def test_one_call_takes_the_pipelines_settings_too():
    assert (
        scube.enhance(grey(9), scorer=Brightness(), seeds=[white], min_fidelity=0).seed == "white"
    )


def test_lists_and_batches_give_one_answer_each():
    batch = np.stack([grey(51), grey(255)])
    for images in (batch, list(batch)):
        assert scube.score(images, scorer=Brightness()) == pytest.approx([0.2, 1])
        assert [each.seed for each in simple_pipeline().enhance(images)] == ["white", None]


@pytest.mark.parametrize("seeds", ["white", ["white"]])
def test_seeds_are_tried_by_name(seeds):
    pipeline = simple_pipeline()
    (trial,) = pipeline.trials(grey(100), seeds)
    assert trial == pipeline.trials(grey(100), [pipeline.seed("white")])[0]
    assert trial.gain > 0
