import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from distributed import LocalCluster
from helpers import encoded, grey, records, simple_pipeline
from PIL import Image

import scube
from scube_training.selector.gaps import fill_gaps


@pytest.fixture
def library(tmp_path):
    for number, name in enumerate(["a/x.png", "a/deep/y.JPG", "b/x.png", "z.webp"]):
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(grey(20 + number * 30)).save(path)
    (tmp_path / "in" / "notes.txt").write_text("not a photo")
    return tmp_path / "in"


def run(inputs, output, **settings):
    return list(scube.enhance_files(inputs, output, pipeline=simple_pipeline(), **settings))


def pictures(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("[!.]*.*"))


def test_a_tree_is_mirrored_and_an_inner_output_is_not_read_again(library):
    first = run(library, library / "out")
    assert pictures(library / "out") == ["a/deep/y.JPG", "a/x.png", "b/x.png", "z.webp"]
    assert run(library, library / "out") == first


def test_a_bad_file_is_reported_and_the_rest_go_on(cli, library):
    (library / "a" / "broken.jpg").write_text("junk")
    printed = records(cli("score", library, "missing.jpg", "--json", status=1))
    assert sum("score" in each for each in printed) == 4
    assert [Path(each["file"]).name for each in printed if "error" in each] == [
        "broken.jpg",
        "missing.jpg",
    ]


def test_a_link_to_nothing_is_named_as_one(tmp_path):
    (tmp_path / "gone.jpg").symlink_to("elsewhere.jpg")
    (record,) = scube.score_files(tmp_path)
    assert "a link to something that isn't there" in record["error"]


def test_two_inputs_never_share_an_output(library, tmp_path):
    Image.fromarray(grey(5)).save(library / "x-2.png")
    Image.fromarray(grey(6)).save(library / "X.PNG")
    inputs = [library / name for name in ("a/x.png", "b/x.png", "x-2.png", "X.PNG")]
    outputs = [each["output"].lower() for each in run(inputs, tmp_path / "out")]
    assert len(set(outputs)) == len(pictures(tmp_path / "out")) == 4


def test_nothing_is_overwritten_unasked(library, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "z.webp").write_text("mine")
    assert "exists" in run(library, out)[0]["error"]
    assert (out / "z.webp").read_text() == "mine"
    assert all("exists" in each["error"] for each in run(library, out, min_fidelity=0.9))
    assert not any("error" in each for each in run(library, out, overwrite=True))
    with pytest.raises(scube.OutputError, match="is an input folder"):
        run(library, library, overwrite=True)


def test_a_misnamed_file_keeps_its_transparency(tmp_path):
    (tmp_path / "logo.jpg").write_bytes(encoded(Image.new("RGBA", (9, 9), (9, 9, 9, 99)), "PNG"))
    (record,) = run(tmp_path / "logo.jpg", tmp_path / "out")
    assert Image.open(record["output"]).getpixel((0, 0))[3] == 99


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_carries_on(rated, tmp_path, stop):
    command = [
        sys.executable,
        "-m",
        "scube",
        "enhance",
        rated,
        "-o",
        tmp_path,
        "--json",
        "--seeds",
        "vivid",
    ]
    # A background job inherits an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=heed, **pipes) as process:
        process.stdout.readline()
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.png")}
    assert 0 < len(written) < 80
    printed = records(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(printed) == len(pictures(tmp_path)) == 80
    assert all(path.stat().st_mtime_ns == modified for path, modified in written.items())
    assert not list(tmp_path.glob(".*partial"))


def test_every_entry_gets_one_record(library, tmp_path, monkeypatch):
    monkeypatch.chdir(library)
    entries = ["z.webp", "", "a/x.png", float("nan"), None, "z.webp", "no\0", "n" * 5000, " "]
    failed = [each not in ("z.webp", "a/x.png") for each in entries]
    scored = scube.score_files(entries, pipeline=simple_pipeline())
    assert len(scored) == len(entries)
    assert ["error" in each for each in scored] == failed
    enhanced = run(entries, tmp_path / "out")
    assert ["error" in each for each in enhanced] == failed
    assert enhanced[0] == enhanced[5]
    assert pictures(tmp_path / "out") == ["x.png", "z.webp"]
    assert run([], tmp_path / "out") == []


def test_a_misspelt_setting_is_refused_before_the_work(library, tmp_path):
    with pytest.raises(scube.InputError, match="nearest: min_gain"):
        scube.enhance_files(library, tmp_path / "out", min_gian=0)


def test_linked_folders_are_read_once_and_loops_end(library, tmp_path):
    for folder in ("elsewhere", "beside", "out"):
        (tmp_path / folder).mkdir()
        Image.fromarray(grey(9)).save(tmp_path / folder / "w.png")
    links = {"linked": "../elsewhere", "0": "b", "a/up": "../..", "b/loop": "..", "o": "../out"}
    for link, target in (links | {"../elsewhere/back": "../in", "away": "/no/drive"}).items():
        (library / link).symlink_to(target)
    os.mkfifo(library / "pipe.jpg")
    (failed,) = [each for each in run(library, tmp_path / "out") if "error" in each]
    assert failed["file"] == str(library / "away")
    expected = ["a/deep/y.JPG", "a/x.png", "b/x.png", "linked/w.png", "w.png", "z.webp"]
    assert pictures(tmp_path / "out") == expected


def test_a_cluster_finishes_though_a_worker_dies(library, tmp_path):
    marker = tmp_path / "died"

    def lighten(image):
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return image // 2 + 128

    class Mean:
        def score(self, images):
            return [image.mean() / 255 for image in images]

    lighten.identity = "lighten"
    pipeline = scube.Pipeline(scorer=Mean(), seeds=[lighten])
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **options
    ) as cluster:
        address = cluster.scheduler_address
        remote = list(
            scube.enhance_files(library, tmp_path / "remote", pipeline=pipeline, scheduler=address)
        )
        assert (
            fill_gaps(
                tmp_path / "t.gaps", pipeline, list(library.rglob("*.png")), scheduler=address
            )
            == 2
        )
    assert marker.exists()
    local = scube.enhance_files(library, tmp_path / "local", pipeline=pipeline)
    assert [each["score_after"] for each in remote] == [each["score_after"] for each in local]
