import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import pytest
from helpers import EXAMPLE, STARRY
from hypothesis import settings
from PIL import Image
from typer.testing import CliRunner

import scube
from scube.cli import app
from scube.testing import sample_picture

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def pipeline():
    return scube.Pipeline()


@pytest.fixture(scope="session")
def two_seeds():
    """A Pipeline whose search is short even where the Selector's forecasts don't hold."""
    return scube.Pipeline(seeds=[STARRY, "vivid"])


@pytest.fixture
def photo():
    with Image.open(EXAMPLE) as image:
        return image.copy()


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, inside the test's folder, and returns its stdout."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def rated(tmp_path_factory):
    """Eighty small pictures, rated by their brightness."""
    folder = tmp_path_factory.mktemp("rated")
    lines = ["file,score"]
    for number in range(80):
        picture = (sample_picture(48, 64, number) * (0.2 + number / 100)).astype("uint8")
        Image.fromarray(picture).save(folder / f"{number}.png")
        lines.append(f"{number}.png,{picture.mean() / 255:.4f}")
    (folder / "scores.csv").write_text("\n".join(lines))
    return folder
