import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A real `scube studio` on a free local port. It must leave its folder empty."""
    folder = tmp_path_factory.mktemp("studio")
    command = [sys.executable, "-m", "scube", "studio", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.terminate()
    assert not list(folder.iterdir())
