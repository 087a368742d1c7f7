"""Times the studio in Chromium, and redraws the README's pictures.

python benchmarks/studio.py PHOTO
"""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import typer
from playwright.sync_api import Page, sync_playwright

import scube
from scube.render.drawing import contact_sheet

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs" / "images"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def timed(page: Page, name: str, action: Callable[[], object], command: str) -> None:
    """From the action until the preview arrives whose command holds that text."""
    start = time.perf_counter()
    action()
    page.wait_for_function(
        "text => document.getElementById('command').textContent.includes(text)", arg=command
    )
    print(f"| {name} | {1000 * (time.perf_counter() - start):.0f} ms |")
    page.wait_for_timeout(1200)


def visit(page: Page, photo: Path) -> None:
    timed(page, "First suggestions, the example", page.locator("#example").click, "example")
    page.screenshot(path=IMAGES / "studio.jpg", quality=85)
    pick = page.locator("#photo-file").set_input_files
    timed(page, "Suggestions, the given photo", lambda: pick(photo), photo.stem)
    timed(page, "Strength", lambda: page.locator("#strength").fill("0.33"), "0.33")
    timed(page, "Protect subject", page.locator("#protect").click, "--protect")
    timed(page, "Keep colours as well", page.locator("#keep-colours").click, "--keep-colours")


def main(photo: Path) -> None:
    result = scube.enhance(ROOT / "examples" / "photo.jpg")
    before = (result.original.image, f"Before\npredicted memorability {result.score_before:.2f}")
    after = (result.image, f"After: {result.seed}\npredicted memorability {result.score_after:.2f}")
    contact_sheet([before, after], 640).save(IMAGES / "before-after.jpg", quality=90)

    command = [sys.executable, "-m", "scube", "studio", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=QUIET
                )
                page = browser.new_page(viewport={"width": 1320, "height": 880}, bypass_csp=True)
                page.goto(re.findall(r"http://\S+", server.stderr.readline())[0])
                visit(page, photo)
        finally:
            server.terminate()


if __name__ == "__main__":
    typer.run(main)
