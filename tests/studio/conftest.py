import re
import shutil
import subprocess
import sys

import pytest
from helpers import STARRY
from playwright.sync_api import expect, sync_playwright
from studio.visitor import Visitor

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# As if only the studio extra were installed, with two scorers whose answers are known.
SERVER = """
import sys
sys.modules["cv2"] = None

import scube
from scube.cli import main

class Brightness:
    def score(self, images):
        return [image.mean() / 255 for image in images]

class Demanding(Brightness):
    def margin(self, score):
        return 0.9

scube.default_registry().add("scorer", "brightness", Brightness)
scube.default_registry().add("scorer", "demanding", Demanding)
main()
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A real `scube studio` on a free local port. It must leave its folder empty."""
    folder = tmp_path_factory.mktemp("studio")
    options = ["--port", "0", "--no-browser", "--seeds", f"photographic,{STARRY}"]
    command = [sys.executable, "-c", SERVER, "studio", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.terminate()
    assert not list(folder.iterdir())


@pytest.fixture(scope="module")
def window():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        size = {"width": 1280, "height": 720}
        context = browser.new_context(viewport=size, reduced_motion="reduce")
        # Every tab starts with the quick scorer.
        context.add_init_script("""sessionStorage["scube-studio"] ??= '{"scorer": "brightness"}'""")
        yield context


@pytest.fixture
def user(window, studio):
    page, faults = window.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda r: r.url.startswith((studio, "data:", "blob:")) or faults.append(r.url)
    )
    page.goto(studio)
    yield Visitor(page, studio)
    page.close()
    assert not faults
