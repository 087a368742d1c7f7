import csv
import shutil
from contextlib import closing
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest
from helpers import records

import scube
from scube_study import analyse, players_needed, simulate
from scube_study.analysis import changes, predictions, rates, report
from scube_study.screening import screen
from scube_study.simulation import play
from scube_study.store import Store
from scube_training.datasets import read_rated


def studies(study, count, players, **planted):
    rng = np.random.default_rng(0)
    plays = (play(study, players, rng, **planted) for _ in range(count))
    return [changes(screen(study, answers).sightings) for answers in plays]


def test_with_no_effect_the_intervals_hold_zero_as_often_as_they_claim(made):
    intervals = np.array(studies(made, 400, 20))
    held = ((intervals[..., 1] <= 0) & (intervals[..., 2] >= 0)).mean(axis=0)
    assert held == pytest.approx([0.95] * 3, abs=0.025)


def test_the_planned_players_recover_a_planted_effect(made):
    found = studies(made, 60, players_needed(made, 0.1), effect=0.1)
    assert np.mean([each.hit_rate.value for each in found]) == pytest.approx(0.1, abs=0.008)
    assert 0.7 <= np.mean([each.verdict == "remembered better" for each in found]) <= 0.95
    assert players_needed(made, 0.005) is None


def test_pressing_more_often_is_not_better_memory(made):
    found = studies(made, 10, 300, bias=0.12)
    assert all(each.hit_rate.low > 0 for each in found)
    assert all(each.verdict.startswith("pressed more often") for each in found)


def test_the_changes_are_the_plain_differences_when_nothing_is_lost(made):
    seen = screen(made, play(made, 40, np.random.default_rng(0), effect=0.1)).sightings
    (hits, false_alarms), z = (
        (
            [np.nanmean(each[seen.picture % 2 == version]) for version in (0, 1)]
            for each in (seen.hit, seen.false_alarm)
        ),
        NormalDist().inv_cdf,
    )
    before, after = (z(h) - z(f) for h, f in zip(hits, false_alarms, strict=True))
    expected = [hits[1] - hits[0], false_alarms[1] - false_alarms[0], after - before]
    assert [each.value for each in changes(seen)] == pytest.approx(expected, abs=0.002)


def test_a_broken_counterbalance_makes_no_effect(made):
    """The memorable photos are mostly seen edited, because one twin of most pairs left."""
    answers = play(made, 12, np.random.default_rng(0))
    answers.onset_ms[[1, 3, 5, 7], -1] = np.nan
    seen = screen(made, answers).sightings
    memorable = np.isin(seen.picture // 2, made.sequences[0][made.sequences[0] % 2 == 1] // 2)
    seen = replace(seen, hit=seen.hit * 0 + memorable)
    assert changes(seen).hit_rate.value == pytest.approx(0, abs=1e-3)


def test_each_rule_drops_its_player(made):
    answers = play(made, 6, np.random.default_rng(0))
    answers.onset_ms[0, 50:] = np.nan
    answers.focused[1, 20:50] = 0
    answers.shown_ms[2, 20:50] = 900
    answers.pressed_ms[3] = np.nan
    answers.pressed_ms[4] = 500
    assert screen(made, answers).status.tolist() == [
        "unfinished",
        "too many spoiled trials",
        "too many spoiled trials",
        "missed vigilance repeats",
        "too many false alarms",
        "kept",
    ]


def test_a_target_needs_two_sound_showings_and_no_long_pause(made):
    answers = play(made, 3, np.random.default_rng(0))
    firsts = np.flatnonzero(made.lags[0] >= 35)
    answers.focused[0, firsts[0]] = 0
    answers.onset_ms[1, firsts[0] + made.lags[0, firsts[0]] :] += 90_000
    seen = screen(made, answers).sightings
    spanning = np.count_nonzero(
        (firsts < (at := firsts[0] + made.lags[0, firsts[0]]))
        & (firsts + made.lags[0, firsts] >= at)
    )
    assert np.bincount(seen.player, np.isfinite(seen.hit)).tolist() == [23, 24 - spanning, 24]


def test_perfect_predictions_match_perfectly(made):
    answers = play(made, 200, np.random.default_rng(0))
    screening = screen(made, answers)
    measured = np.nan_to_num(rates(made, screening.sightings, screening.sightings.hit)).tolist()
    photos = [replace(each, predicted=m) for each, m in zip(made.photos, measured, strict=True)]
    found = report(study := replace(made, photos=photos), answers, screening, True)
    assert (found.score_match, found.gain_match) == pytest.approx((1, 1))
    assert found.predicted_gain == pytest.approx(np.diff(predictions(study))[made.tested].mean())
    assert 0.6 < found.consistency < 0.9


def test_the_commands_mark_simulated_data_everywhere(cli, study):
    cli("study", "simulate", "study", "--effect", -0.1, "--players", 7)
    options = ["--effect", 0.2, "--players", 60, "--inattentive", 0.1, "--random-seed", 0]
    cli("study", "simulate", "study", *options)
    (found,) = records(cli("study", "analyse", "study", "--json"))
    assert 0 < found["low"] < 0.2 < found["high"]
    assert found["simulated"]
    assert found["players"] == 60 - sum(found["dropped"].values()) == pytest.approx(54, abs=1)
    assert cli("study", "analyse", "study").startswith("SIMULATED")
    assert all("simulated-" in file for file in found["files"].values())
    with (study.folder / "simulated-ratings.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["data"] for row in rows} == {"simulated"}
    rated = read_rated(study.folder / "simulated-ratings.csv")
    assert rated.paths == [study.folder / row["file"] for row in rows]
    corrected = [max(float(row["hit_rate"]) - float(row["false_alarm_rate"]), 0) for row in rows]
    assert rated.scores == pytest.approx(corrected, abs=2e-4)


def test_people_and_made_up_players_never_mix(study):
    simulate(study.folder, players=20)
    with closing(Store(study)) as store:
        player = store.join("first")
        assert analyse(study.folder).players == 20
        store.record(player, [(trial, 0, 600, 800, None, 1) for trial in range(study.trials)])
    with pytest.raises(scube.InputError, match="0 of 1 players count"):
        analyse(study.folder)
    assert f'"first","{player.code}","missed' in (study.folder / "players.csv").read_text("utf-8")
    shutil.copy(study.folder / "simulated.sqlite", study.folder / "responses.sqlite")
    with pytest.raises(scube.InputError, match="holds simulated players"):
        analyse(study.folder)
