import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLE, STARRY, python, records
from PIL import Image

from scube.search import trials as search


def test_enhance_says_what_it_did(cli, pipeline):
    (record,) = records(cli("enhance", EXAMPLE, "-o", "out.png", "--json", "--report", "r.csv"))
    result = pipeline.enhance(EXAMPLE)
    assert record == {"file": str(EXAMPLE), "output": "out.png", **result.to_dict()}
    assert np.array_equal(Image.open("out.png"), result.image)
    assert (
        next(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))["seed"]
        == result.seed
    )
    assert f"{result.seed} at strength" in cli("enhance", EXAMPLE, "-o", "again.jpg")
    assert "left alone" in cli("enhance", EXAMPLE, "-o", "same.jpg", "--min-gain", 1)


def test_listing_commands(cli):
    paintings = [each for each in records(cli("seeds", "--json")) if "painting" in each["tags"]]
    assert len(paintings) >= 100
    assert all(each["artist"] and each["title"] for each in paintings)
    kinds = {each["kind"] for each in records(cli("plugins", "--json"))}
    assert kinds >= {"scorer", "stylizer", "selector", "saliency"}
    assert [list(each) for each in records(cli("rank", EXAMPLE, "--top", 2, "--json"))] == [
        ["seed", "gain"]
    ] * 2
    assert "auto chooses" in cli("doctor")


def test_help_states_the_real_defaults(cli):
    text = " ".join(cli("enhance", "--help").split())
    assert f"[default: {search.DEFAULT_MIN_FIDELITY}]" in text
    assert f"[default: {search.DEFAULT_TOP}]" in text


@pytest.mark.parametrize(
    ("arguments", "width"),
    [
        (["stylize", EXAMPLE, "--seed", STARRY, "--strength", 0.5, "--protect", "subject"], 640),
        (["stylize", EXAMPLE, "--crop", "10,20,310,220"], 300),
        (["stylize", EXAMPLE, "--crop", "10,20,110,220", "--seed", "noir"], 100),
        (["saliency", EXAMPLE, "--model", "itti"], 640),
        (["saliency", EXAMPLE, "--overlay"], 640),
        (["explain", EXAMPLE], 3 * 572 + 12),
        (["enhance", EXAMPLE, "--sheet", "--top", 2], 3 * 572 + 12),
        (["seeds", "--seeds", "vivid,noir", "--preview", EXAMPLE], 3 * 352 + 12),
    ],
)
def test_commands_that_draw(cli, arguments, width):
    cli(*arguments, "-o", "out.png")
    assert Image.open("out.png").width == width


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("enhance foto.jpg -o out.jpg", "nearest: photo.jpg"),
        ("enhance text.jpg -o out.jpg", "not an image"),
        ("enhance photo.jpg -o photo.jpg", "exists"),
        ("enhance photo.jpg -o out.xyz", "can't write"),
        ("stylize photo.jpg --seed vivd -o out.jpg", "nearest: vivid"),
        ("stylize photo.jpg --seed vivid -o photo.jpg", "exists"),
        ("saliency photo.jpg -o photo.jpg", "exists"),
        ("rank photo.jpg --selector averge", "nearest: average"),
    ],
)
def test_errors_take_one_line(tmp_path, arguments, cause):
    shutil.copy(EXAMPLE, tmp_path)
    (tmp_path / "text.jpg").write_text("text")
    done = python("-m", "scube", *arguments.split(), cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line
    assert (tmp_path / "photo.jpg").read_bytes() == EXAMPLE.read_bytes()


def test_a_list_of_seeds_may_be_longer_than_a_file_name(cli, pipeline):
    names = [seed.name for seed in pipeline.seeds[:30]]
    listed = records(cli("seeds", "--seeds", ",".join(names), "--json"))
    assert [each["name"] for each in listed] == names
