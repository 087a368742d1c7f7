"""Checks the study's statistics on simulated players, and prints a Markdown table.

python benchmarks/study_statistics.py [--studies 200]
"""

import argparse
from pathlib import Path

import numpy as np

from scube_study import Study, players_needed
from scube_study.analysis import changes
from scube_study.design import write_sequences
from scube_study.screening import screen
from scube_study.simulation import play
from scube_study.study import Entry

# Photos, those of them that are tested, players (None: as planned), effect, bias.
CASES = [
    (142, 142, 50, 0, 0),
    (142, 142, 10, 0, 0),
    (142, 142, 200, 0, 0),
    (60, 12, 50, 0, 0),
    (600, 600, 50, 0, 0),
    (142, 142, None, 0.05, 0),
    (60, 24, None, 0.1, 0),
    (142, 142, 50, 0, 0.05),
    (142, 142, 200, 0, 0.1),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    print("| Photos (tested) | Players | Effect | Bias | Mean estimate | Covered | Called better |")
    print("|---" * 7 + "|")
    for photos, tested, players, effect, bias in CASES:
        rng = np.random.default_rng(0)
        sequences = write_sequences(np.arange(photos) < tested, True, rng)
        study = Study(Path(), "", [Entry("", [0, 0])] * photos, sequences)
        players = players or players_needed(study, effect)
        found = [
            changes(screen(study, play(study, players, rng, effect, bias)).sightings)
            for _ in range(studies)
        ]
        values, lows, highs = np.array([each.hit_rate for each in found]).T
        covered = np.mean((lows <= effect + bias) & (effect + bias <= highs))
        better = np.mean([each.verdict == "remembered better" for each in found])
        print(
            f"| {photos} ({tested}) | {players} | {effect} | {bias} | {values.mean():+.3f} "
            f"| {covered:.1%} | {better:.1%} |"
        )


if __name__ == "__main__":
    main()
