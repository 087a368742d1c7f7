"""A rerun keeps what is finished, and never passes off an old output as the one asked for."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import Brightness, PixelFidelity, grey, simple_pipeline
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube.batch.journal import JOURNAL
from scube.files import atomic_write


class Known(Brightness, PixelFidelity):
    identity = "known 1"
    calls = 0

    def score(self, images):
        self.calls += 1
        return super().score(images)


@pytest.fixture(autouse=True)
def one_photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("in/a.bmp", 100)


@pytest.fixture
def known():
    return scube.Pipeline(scorer=(both := Known()), fidelity=both, seeds="vivid")


def put(path, level):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(grey(level)).save(path)


def level(path):
    return np.asarray(Image.open(path)).mean()


def run(pipeline, inputs="in", output="out", **settings):
    settings.setdefault("min_gain", 1)
    return list(scube.enhance_files(inputs, output, pipeline=pipeline, **settings))


def test_finished_work_is_not_done_again(known):
    first = run(known)
    calls = known.fidelity_model.instance.calls
    os.utime("in/a.bmp", (1, 1))
    assert run(known, top=3) == run(known, overwrite=True) == first
    assert known.fidelity_model.instance.calls == calls


def test_a_photo_that_changed_behind_the_same_size_and_date(known):
    run(known)
    before = Path("in/a.bmp").stat()
    put("in/a.bmp", 200)
    os.utime("in/a.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "changed photo" in run(known)[0]["error"]
    assert level("out/a.bmp") == 100
    run(known, overwrite=True)
    assert level("out/a.bmp") == 200


def test_another_photo_under_the_same_name(known):
    run(known)
    put("other/a.bmp", 30)
    shutil.copystat("in/a.bmp", "other/a.bmp")
    assert "another" in run(known, "other")[0]["error"]
    run(known, "other", overwrite=True)
    assert level("out/a.bmp") == 30


def test_an_output_that_someone_changed(known):
    run(known)
    put("out/a.bmp", 7)
    assert "exists" in run(known)[0]["error"]
    run(known, overwrite=True)
    assert level("out/a.bmp") == 100


def test_a_mask_counts_by_its_content(known):
    mask = np.zeros((40, 60), np.uint8)
    Image.fromarray(mask).save("mask.png")
    first = run(known, protect="mask.png")
    assert run(known, protect=mask) == first
    mask[20, 30] = 255
    Image.fromarray(mask).save("mask.png")
    assert "other settings" in run(known, protect="mask.png")[0]["error"]


def test_a_function_seed_is_never_taken_for_an_earlier_one():
    def adding(amount):
        return simple_pipeline(seeds=[scube.Seed.from_function(lambda i: i + amount, "add")])

    first = run(adding(10), min_gain=0)
    assert run(adding(10), min_gain=0) == first
    assert "exists" in run(adding(50), min_gain=0)[0]["error"]
    assert level("out/a.bmp") == 110
    run(adding(50), min_gain=0, overwrite=True)
    assert level("out/a.bmp") == 150


def test_a_scorer_without_an_identity_is_asked_again():
    class Constant:
        def __init__(self, value):
            self.score = lambda images: [value] * len(images)

    for value in (0.25, 0.75):
        (record,) = run(scube.Pipeline(scorer=Constant(value), seeds="vivid"))
        assert record["score_before"] == value


@given(st.lists(st.lists(st.integers(0, 4), min_size=2, unique=True), min_size=2, max_size=3))
def test_a_photo_keeps_its_name_whatever_joins_or_leaves(tmp_path_factory, runs):
    root = tmp_path_factory.mktemp("names")
    photos = [root / each for each in ("a/x.bmp", "b/x.bmp", "c/X.bmp", "d/x-2.bmp", "e/x.bmp")]
    for number, photo in enumerate(photos):
        put(photo, number)
    names = {}
    for chosen in runs:
        found = run(simple_pipeline(), [photos[each] for each in chosen], root / "out")
        for number, record in zip(chosen, found, strict=True):
            if "error" not in record:
                assert names.setdefault(number, record["output"]) == record["output"]
            else:  # only a name that looks free in this run is ever refused
                assert number not in names
    assert all(level(name) == number for number, name in names.items())


def test_names_survive_a_newcomer_and_a_move(known):
    for number, month in enumerate(["feb", "mar", "apr"]):
        put(f"2025/{month}/x.bmp", number)
        run(known, sorted(Path("2025").glob("*/x.bmp")))
    Path("2025").rename("old")
    found = run(known, sorted(Path("old").glob("*/x.bmp")))
    assert [Path(each["output"]).name for each in found] == ["x-3.bmp", "x.bmp", "x-2.bmp"]


def test_two_runs_into_one_folder_both_finish(known):
    for number in range(12):
        put(f"in/{number}.bmp", number)
    Path("out").mkdir()
    (dead := Path("out/.dead.scube-partial")).write_bytes(b"half")
    with atomic_write(Path("out/theirs.txt"), overwrite=False) as theirs:
        runs = [scube.enhance_files("in", "out", pipeline=known) for _ in range(2)]
        assert all(a == b and "output" in a for a, b in zip(*runs, strict=True))
        theirs.write(b"whole")
    assert Path("out/theirs.txt").read_bytes() == b"whole"
    assert not dead.exists()


def test_the_journal_holds_no_path_of_an_input_and_survives_junk(known, tmp_path):
    Path("out").mkdir()
    Path("out", JOURNAL).write_bytes(b'{"output": "a.bmp", "stamp": []}\n[1]\n\xff{"outp')
    assert run(known, tmp_path / "in") == run(known, tmp_path / "in")
    assert tmp_path.name.encode() not in Path("out", JOURNAL).read_bytes()


def test_a_private_photo_gives_a_private_output(known):
    Path("in/a.bmp").chmod(0o600)
    run(known)
    assert Path("out/a.bmp").stat().st_mode & 0o077 == 0
