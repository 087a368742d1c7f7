"""Plays one whole memory game in Chromium, by keyboard, and prints its timing error.

    python benchmarks/study_timing.py STUDY

STUDY is a folder from `scube study make`. The game is played on a temporary copy of it.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import Request, sync_playwright

from scube_study import Study
from scube_study.design import PRACTICE
from scube_study.screening import screen
from scube_study.store import Store


def play(study: Study, address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def press_on_repeats(request: Request) -> None:
            answers = request.post_data_json if request.url.endswith("answers") else []
            if any("shown_ms" not in each and study.repeats[0, each["trial"]] for each in answers):
                page.keyboard.press("Space")

        page.on("request", press_on_repeats)
        page.set_default_timeout(2 * study.minutes * 60_000)
        page.goto(address)
        for button in ("I agree", "Practise", "Start"):
            page.get_by_role("button", name=button).press("Enter")
        page.locator("#done").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "study")
        shutil.copytree(parser.parse_args().study, copy, ignore=shutil.ignore_patterns("*.sqlite*"))
        study = Study.open(copy)
        command = [sys.executable, "-m", "scube", "study", "serve", copy, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                play(study, re.search(r"http://\S+", server.stderr.readline())[0])
            finally:
                server.terminate()
        with closing(Store(study)) as store:
            answers = store.read()

    gaps = np.diff(answers.onset_ms[0]) - answers.shown_ms[0, :-1]
    right = np.isfinite(answers.pressed_ms[0]) == study.repeats[0]
    print(f"{right.sum()} of {study.trials} trials right; {screen(study, answers).status[0]}")
    for name, errors in {
        "Picture": np.abs(answers.shown_ms - study.show_ms),
        "Gap": np.abs(gaps[len(PRACTICE) :] - study.gap_ms),
    }.items():
        median, most, largest = np.percentile(errors, [50, 95, 100])
        print(f"{name} error: median {median:.1f} ms, 95% within {most:.1f}, largest {largest:.1f}")


if __name__ == "__main__":
    main()
