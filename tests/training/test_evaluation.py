import shutil
from pathlib import Path

import numpy as np
from scipy.io import savemat

from scube.testing import sample_picture
from scube_training.evaluation import s_cube_data


def cells(report, first):
    return next(line for line in report.splitlines() if line.startswith(f"| {first} |")).split(
        " | "
    )


def test_s_cubes_protocol_runs_and_resumes(cli, rated, tmp_path, monkeypatch):
    (tmp_path / "paintings").mkdir()
    for number in range(5):
        shutil.copy(rated / f"{number * 15}.png", tmp_path / "paintings")
    shutil.copytree(rated, "photos")
    command = [
        "evaluate",
        "s-cube",
        rated,
        "--paintings",
        "paintings",
        "--photos",
        "photos",
        "--limit",
        20,
        "--seeds",
        4,
    ]
    command += [
        "--backbone",
        "test_efficientnet",
        "--second-backbone",
        "test_resnet@64",
        "--no-pretrained",
        "-o",
        "out",
    ]
    report = cli(*command)
    assert report.startswith("20 photos and 4 seeds")
    assert len(cells(report, "2 | 1.0")) == 10
    assert {path.name for path in Path("out").glob("*.*")} == {
        "s-cube.md",
        "figure-4.png",
        "figure-5.png",
    }
    monkeypatch.setattr(s_cube_data, "_measure", None)
    monkeypatch.setattr(s_cube_data, "partial", lambda *_, **__: print)
    assert cli(*command) == report


def test_the_attention_experiment_reads_isolas_layout(cli, tmp_path):
    """An object's area is the score here, so object areas must predict it."""
    count, root = 40, tmp_path / "isola" / "Data"
    for folder in ("Image data", "Random splits"):
        (root / folder).mkdir(parents=True)
    segments = np.ones((48, 48, count), np.uint16)
    for number in range(count):
        segments[: number + 1, :, number] = 300
    orders = np.array([np.random.default_rng(n).permutation(count) + 1 for n in range(2)])
    scores = np.tile(np.linspace(0.1, 0.9, count), (2, 1))
    savemat(
        root / "Image data/target_images.mat",
        {"img": np.stack([sample_picture(48, 48, n) for n in range(count)], -1)},
    )
    savemat(root / "Image data/target_features.mat", {"segments": segments})
    splits = {"image_train_indices": orders[:, :20], "image_test_indices": orders[:, 20:]}
    for name, values in (splits | {"subject_hrs1": scores, "subject_hrs2": scores}).items():
        savemat(root / "Random splits" / f"{name}.mat", {name: values})
    report = cli("evaluate", "attention", "isola", "-o", "out")
    assert float(cells(report, "Object areas")[1]) > 0.9
    assert cells(report, "Other half of the observers")[1] == "1.000"
    assert report.count("| SHVF") == 10
    assert report.count("| Named objects") == 6
    assert (tmp_path / "out" / "attention-curves.png").exists()


def test_the_attention_experiment_reads_observer_halves(cli, rated, tmp_path):
    shutil.copytree(rated, "set")
    rows = [f"{number}.png,{number / 80},{1 - number / 80},{number // 20}" for number in range(80)]
    (tmp_path / "set" / "observer_halves.csv").write_text(
        "\n".join(["file,split1_half1,split1_half2,category", *rows])
    )
    report = cli("evaluate", "attention", "set", "--trials", 1, "-o", "out")
    assert cells(report, "Other half of the observers")[1] == "-1.000"
    assert float(cells(report, "Scene category")[1]) < -0.8
