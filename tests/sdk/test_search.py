"""The search, against plugins whose right answers follow from arithmetic."""

from collections import Counter

import numpy as np
import pytest
from helpers import Brightness, PixelFidelity, black, grey, invert, simple_pipeline, white
from hypothesis import given
from hypothesis import strategies as st

import scube
import scube_plugins
from scube_export.onnx_files import parse_graph, save_model


class Shifts:
    """Each seed adds its `by` to the levels. It counts the strengths that it renders."""

    def __init__(self):
        self.tries = Counter()

    def stylize(self, image, seed):
        raise AssertionError("prepare stands in for this")

    def prepare(self, scene):
        def render(seed, strength):
            self.tries[seed.name] += 1
            shift = np.multiply(seed.parameters["by"], strength)
            return (scene.image + shift).round().clip(0, 255).astype(np.uint8)

        return lambda seed: lambda strength: render(seed, strength)


class Says:
    def __init__(self, **forecasts):
        self.forecasts = forecasts

    def predict(self, image, seeds):
        return self.forecasts


class NoRed(PixelFidelity):
    def fidelity(self, original, edits):
        return [float(edit[0, 0, 0] == original[0, 0, 0]) for edit in edits]


class Choosy(Brightness):
    def margin(self, score):
        return 0.2


def shifting(shifts, **settings):
    seeds = [scube.Seed(name, "shifts", {"by": by}) for name, by in shifts.items()]
    return simple_pipeline(stylizer=(stylizer := Shifts()), seeds=seeds, **settings), stylizer.tries


MANY = {f"by{by}": by for by in range(-60, 81, 5)}


def test_strength_stops_just_above_the_floor():
    # Whitening grey 55 by s changes it by 200·s/255, so a floor of 0.8 allows s ≤ 0.255.
    result = simple_pipeline().enhance(grey(55), min_fidelity=0.8)
    assert result.seed == "white"
    assert 0.2 <= result.strength <= 0.255
    assert result.score_after == pytest.approx((55 + 200 * result.strength) / 255, abs=0.003)


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_the_search_gets_above_the_floor_however_content_is_lost(power):
    class Curved(PixelFidelity):
        def fidelity(self, original, edits):
            return 1 - (1 - np.array(super().fidelity(original, edits))) ** power

    assert simple_pipeline(fidelity=Curved()).enhance(grey(55), min_fidelity=0.7).seed == "white"


@given(st.integers(0, 255), st.floats(0, 1), st.floats(0, 0.5))
def test_no_result_is_under_a_floor(level, floor, min_gain):
    result = simple_pipeline().enhance(grey(level), min_fidelity=floor, min_gain=min_gain)
    assert all(each.fidelity >= floor for each in [result, *result.alternatives])
    assert result.gain >= min_gain if result.seed else result.reason


def test_the_exhaustive_search_tries_every_seed_in_full():
    pipeline, tries = shifting(MANY, selector="exhaustive")
    result = pipeline.enhance(grey(100))
    assert [each.seed for each in [result, *result.alternatives]] == ["by80", "by75", "by70"]
    assert (result.strength, result.gain) == (1, pytest.approx(80 / 255))
    assert tries == dict.fromkeys(MANY, 2)
    gains = {trial.seed.name: trial.gain for trial in pipeline.trials(grey(100))}
    assert gains == pytest.approx({name: max(by, 0.8 * by) / 255 for name, by in MANY.items()})


def test_many_unknown_seeds_are_screened_once_and_the_best_refined():
    pipeline, tries = shifting(MANY)
    assert pipeline.enhance(grey(100)).seed == "by80"
    assert Counter(tries.values()) == {1: len(MANY) - 6, 3: 6}


@pytest.mark.parametrize(("by", "seed"), [(50, None), (52, "up")])
def test_the_scorers_margin_leaves_a_photo_alone(by, seed):
    pipeline, _ = shifting({"up": by}, scorer=Choosy())
    result = pipeline.enhance(grey(100))
    assert (result.seed, result.reason) == (seed, None if seed else "no seed gains enough")
    assert pipeline.margin(grey(100)) == 0.2
    assert pipeline.enhance(grey(100), min_gain=0.1).seed == "up"


@pytest.mark.parametrize(("weight", "seed"), [(1, None), (99, "up")])
def test_a_mix_keeps_each_scorers_share_of_its_margin(weight, seed):
    pipeline, _ = shifting({"up": 40}, scorer={Choosy(): 99, Brightness(): weight})
    assert pipeline.enhance(grey(100)).seed == seed


@pytest.mark.parametrize(("level", "settings"), [(255, {}), (105, {"min_gain": 0.05})])
def test_a_winner_that_fails_at_full_size_gives_way_to_the_runner_up(level, settings):
    def fickle(image):
        return np.full_like(image, level if image.shape[0] == 600 else 160)

    def steady(image):
        return image + 30

    pipeline = simple_pipeline(seeds=[fickle, steady])
    assert pipeline.enhance(grey(100), **settings).seed == "fickle"
    result = pipeline.enhance(grey(100, 600, 800), **settings)
    assert (result.seed, result.gain) == ("steady", pytest.approx(30 / 255))


def test_only_the_top_and_the_unknown_seeds_are_tried():
    chooser = simple_pipeline(selector=Says(black=0.5, white=0.1), seeds=[white, black, invert])
    assert chooser.enhance(grey(100), top=1).seed == "invert"
    assert chooser.enhance(grey(100), top=3).seed == "white"


def test_a_forecast_strength_gets_one_try_unless_it_fails_a_floor():
    selector = Says(
        fine=scube.Forecast(0.2, 0.5),
        harsh=scube.Forecast(0.2, 1),
        unlikely=scube.Forecast(0.9, 1, passes=0.1),
    )
    pipeline, tries = shifting({"fine": 100, "harsh": 150, "unlikely": 90}, selector=selector)
    result = pipeline.enhance(grey(100), top=2)
    assert tries == {"fine": 1, "harsh": 2}
    assert (result.seed, result.alternatives[0].strength) == ("harsh", 0.5)
    assert pipeline.rank(grey(100))[-1] == ("unlikely", pytest.approx(0.09))


def test_the_other_seeds_start_lower_when_the_first_has_to_back_off():
    selector = Says(first=scube.Forecast(0.3, 1), second=scube.Forecast(0.2, 0.8))
    pipeline, tries = shifting({"first": 150, "second": 140}, selector=selector)
    result = pipeline.enhance(grey(100))
    assert tries == {"first": 2, "second": 1}
    assert (result.strength, result.alternatives[0].strength) == (0.65, 0.52)


@pytest.mark.parametrize("settings", [{"keep_colours": True}, {"protect": (0, 0, 9, 9)}])
def test_misleading_forecasts_dont_leave_a_photo_alone(settings):
    pipeline, _ = shifting(MANY, selector=Says(**{name: -by for name, by in MANY.items()}))
    assert "most promising" in pipeline.enhance(grey(100)).reason
    assert pipeline.enhance(grey(100), **settings).seed == "by80"
    assert pipeline.enhance(grey(255), **settings).reason == "no seed gains enough"


def test_when_the_favourites_fail_the_floor_a_few_seeds_of_all_ranks_are_tried():
    shifts = {f"s{rank}": (120 * (rank < 40), 0, 30) for rank in range(63)}
    selector = Says(**{name: -rank for rank, name in enumerate(shifts)})
    pipeline, tries = shifting(shifts, selector=selector, fidelity=NoRed())
    assert pipeline.enhance(grey(9)).seed == "s43"
    assert list(tries) == [f"s{rank}" for rank in (0, 1, 2, 3, 13, 23, 33, 43, 53)]


def test_the_search_goes_on_past_seeds_that_only_look_good_without_the_floor():
    shifts = {f"red{by}": (by, 0, 0) for by in range(120, 130)}
    assert shifting(shifts, fidelity=NoRed())[0].enhance(grey(9)).seed is None
    pipeline, _ = shifting(shifts | {"blue": (0, 0, 30)}, fidelity=NoRed())
    assert pipeline.enhance(grey(9)).seed == "blue"


JUDGE = """
judge (uint8[N,H,W,3] images) => (float[N] scores, float[N] appeal, float[N] familiarity)
<int64[2] area = {1, 2}, float[3] bright = {0.00130719, 0.00130719, 0.00130719},
 float[3] liked = {-0.01, 0, 0}, float[3] known = {0, 0.02, 0}>
{
    levels = Cast<to=1>(images)
    colour = ReduceMean<keepdims=0>(levels, area)
    scores = MatMul(colour, bright)
    appeal = MatMul(colour, liked)
    familiarity = MatMul(colour, known)
}
"""


@pytest.fixture
def judged(tmp_path, monkeypatch):
    """A built-in scorer of brightness, which dislikes red and doesn't know dark pictures."""
    metadata = {
        "kind": "scorer",
        "taste": {"weight": 0.2, "most_lost": 0.5},
        "calibration": {"percentiles": np.linspace(0.2, 0.6, 101).tolist(), "chance_scale": 0.1},
    }
    save_model(parse_graph(JUDGE), path := tmp_path / "judge.onnx", metadata)
    monkeypatch.setattr(scube_plugins, "trunk", lambda: scube.OnnxScorer(path))
    return {"scorer": None, "registry": scube.Registry(entry_points=False)}


def test_taste_weighs_in_the_choice_and_limits_the_loss_of_appeal(judged):
    pipeline, _ = shifting({"red": (45, 0, 0), "blue": (0, 0, 30)}, **judged)
    assert pipeline.enhance(grey(100), taste=True).seed == "blue"
    pipeline, _ = shifting({"scarlet": (100, 100, 100)}, **judged)
    (trial,) = pipeline.trials(grey(100), taste=True)
    assert (trial.strength, trial.appeal) == (0.4, pytest.approx(-0.4, abs=0.001))


@pytest.mark.parametrize(
    ("settings", "is_faint"),
    [({"taste": True}, False), ({"taste": True, "min_fidelity": 0.61}, True)],
)
def test_taste_allows_a_faint_edit_only_under_a_raised_floor(judged, settings, is_faint):
    pipeline, _ = shifting({"scarlet": (200, 0, 0)}, **judged)
    assert pipeline.enhance(grey(55), min_gain=0, **settings).strength == (0.2 if is_faint else 0)


@pytest.mark.parametrize(
    ("taste", "floor", "least"),
    [
        (False, 0.6, 0.6),
        (True, 0.6, 0.64),
        (True, 0.62, 0.64),
        (True, 0.75, 0.75),
        (True, 0.5, 0.54),
    ],
)
def test_taste_stops_short_of_a_floor_up_to_the_default(judged, taste, floor, least):
    pipeline, _ = shifting({"cyan": (0, 180, 180)}, **judged)
    result = pipeline.enhance(grey(60), taste=taste, min_fidelity=floor)
    assert least <= result.fidelity < least + 0.05


def test_taste_governs_only_built_in_seeds_under_the_built_in_scorer(judged):
    own, _ = shifting({"red": (100, 0, 0), "blue": (0, 0, 30)}, **judged)
    assert own.enhance(grey(100)).seed == "red"
    assert own.trials(grey(100))[0].appeal == pytest.approx(-1, abs=0.001)

    def is_governed(settings, **asked):
        (trial,) = simple_pipeline(seeds="golden-hour", **settings).trials(grey(100), **asked)
        return trial.merit != trial.gain

    assert is_governed(judged)
    assert not is_governed(judged, taste=False)
    assert not is_governed(judged | {"scorer": Brightness()})
    assert is_governed(judged | {"scorer": Brightness()}, taste=True)


def test_an_unfamiliar_picture_is_left_alone_unless_a_gain_is_named(judged):
    pipeline = simple_pipeline(**judged)
    result = pipeline.enhance(grey(10))
    assert (result.seed, result.familiar) == (None, False)
    assert "unlike the photos" in result.reason
    assert pipeline.enhance(grey(10), min_gain=0).seed == "white"
    assert pipeline.enhance(grey(100)).familiar


def test_calibration_gives_percentiles_and_chances(judged):
    pipeline = simple_pipeline(**judged)
    assert pipeline.assess(grey(102))[:3] == pytest.approx((0.4, True, 50), abs=0.01)
    assert pipeline.chance(0.6, 0.5) == pytest.approx(1 / (1 + np.exp(-1)))
    assert simple_pipeline().assess(grey(102)) == (0.4, None, None, None)
    assert simple_pipeline().chance(0.6, 0.5) is None
