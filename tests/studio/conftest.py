import re
import shutil
import subprocess
import sys

import pytest
from helpers import STARRY
from playwright.sync_api import expect, sync_playwright
from studio.visitor import Visitor

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]

SEEDS = f"{STARRY},vivid,crisp,bright,clarity,spotlight"

# As if only the studio extra were installed, with quick plugins whose answers are known.
SERVER = """
import sys
sys.modules["cv2"] = None

import scube
from scube.cli import main
from scube.plugins.choosing import DEFAULTS

class Brightness:
    def score(self, images):
        return [image.mean() / 255 for image in images]

class Demanding(Brightness):
    def margin(self, score):
        return 0.9

class Faithful:
    def fidelity(self, original, edits):
        return [0.9] * len(edits)

DEFAULTS["fidelity"] = Faithful()
scube.default_registry().add("scorer", "brightness", Brightness)
scube.default_registry().add("scorer", "demanding", Demanding)
main()
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A real `scube studio` on a free local port. It must leave its folder empty."""
    folder = tmp_path_factory.mktemp("studio")
    options = ["--port", "0", "--no-browser", "--seeds", SEEDS]
    command = [sys.executable, "-c", SERVER, "studio", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.terminate()
    assert not list(folder.iterdir())


@pytest.fixture(scope="module")
def tab(studio):
    """Shared, because a new one costs more than most tests."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(reduced_motion="reduce")
        page.goto(f"{studio}/icon.svg")
        yield page


@pytest.fixture
def user(tab, studio):
    """On a fresh page, under the quick scorer. The page must ask no other server for anything."""
    tab.set_viewport_size({"width": 1200, "height": 640})
    tab.evaluate("""sessionStorage["scube-studio"] = '{"scorer": "brightness"}'""")
    visitor, faults = Visitor(tab), []
    listeners = {"pageerror": faults.append, "request": lambda r: visitor.asked.append(r.url)}
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(studio)
    yield visitor
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto(f"{studio}/icon.svg")
    assert not faults
    assert all(url.startswith((studio, "data:", "blob:")) for url in visitor.asked)
