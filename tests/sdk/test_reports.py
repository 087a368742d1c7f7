import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLE, grey
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube.batch.report import csv_report


@pytest.fixture
def photos(cli):
    Path("in").mkdir()
    for level in (40, 200):
        Image.fromarray(grey(level)).save(f"in/{level}.png")


def rows(path="r.csv"):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_a_report_may_grow_but_loses_nothing_unasked(cli, photos):
    cli("score", "in/40.png", "--report", "r.csv")
    cli("score", "in", "--report", "r.csv")
    both = rows()
    assert len(both) == 2
    with pytest.raises(scube.OutputError, match="exists"):
        cli("score", "in/40.png", "--report", "r.csv")
    shutil.copy(EXAMPLE, "in/40.png")
    with pytest.raises(scube.OutputError, match="exists"):
        cli("score", "in", "--report", "r.csv")
    assert rows() == both
    cli("score", "in/40.png", "--report", "r.csv", "--overwrite")
    assert len(rows()) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o o.png --report o.png --overwrite", "is the output"),
        ("-o o.png --report in/40.png --overwrite", ".csv"),
        ("-o o.png --report r.xlsx", ".csv"),
        ("-o o.png --report mine.csv", "exists"),
        ("-o o.png --report mine.csv/r.csv", "can't write"),
    ],
)
def test_a_bad_place_for_a_report_is_refused_before_the_work(cli, photos, arguments, cause):
    Path("mine.csv").write_bytes(b"my,own\n\xe9,2\n")
    with pytest.raises(scube.OutputError, match=cause):
        cli("enhance", "in/40.png", *arguments.split())
    assert not Path("o.png").exists()


def test_figures_are_rounded():
    text = csv_report([{"score": 0.123456789, "cut": ["faces", "text"]}], ["score", "cut"])
    assert text.splitlines()[1] == b'0.1235,"faces, text"'


@given(st.text(alphabet='=+-@;,"\t\r\n a', max_size=8), st.sampled_from(",;"))
def test_no_file_name_becomes_a_formula(name, separator):
    text = csv_report([{"file": name, "score": 0.5}], ["file", "score"]).decode("utf-8-sig")
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
        assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for cell in row)


def test_a_letter_outside_the_code_page_stops_nothing(photos):
    Path("in/40.png").rename("in/1-Łódź.png")
    done = subprocess.run(
        [sys.executable, "-m", "scube", "score", "in", "--report", "r.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert r"1-\u0141ód\u017a.png" in done.stdout.decode("cp1252")
    assert [Path(row["file"]).name for row in rows()] == ["1-Łódź.png", "200.png"]
