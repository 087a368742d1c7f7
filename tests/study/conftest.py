import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import simple_pipeline
from PIL import Image

import scube_study
from scube.testing import sample_picture


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    """Sixty photos, and a darker version of each in another format and letter case."""
    root = tmp_path_factory.mktemp("pairs")
    (root / "photos").mkdir()
    (root / "darker").mkdir()
    exif = Image.Exif()
    exif[0x013B] = "A photographer"
    for number in range(60):
        picture = sample_picture(12, 64, number)
        Image.fromarray(picture).save(root / "photos" / f"photo{number:02}.jpg", exif=exif)
        Image.fromarray(picture // 2).save(root / "darker" / f"PHOTO{number:02}.png")
    return root


@pytest.fixture(scope="session")
def made(pairs):
    settings = {"edits": pairs / "darker", "pipeline": simple_pipeline(), "random_seed": 0}
    return scube_study.make(pairs / "photos", pairs / "study", **settings)


@pytest.fixture
def study(made, tmp_path):
    return replace(made, folder=shutil.copytree(made.folder, tmp_path / "study"))


@pytest.fixture
def serve(study):
    """Starts a real `scube study serve` on 127.0.0.1, and returns its process and address."""
    servers = []

    def start(port=0):
        command = [sys.executable, "-m", "scube", "study", "serve", study.folder, f"--port={port}"]
        servers.append(server := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return server, re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]

    yield start
    for server in servers:
        server.kill()
        server.communicate()
