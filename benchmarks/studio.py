"""Times the studio in Chromium, or retakes the README's screenshot of the example photo.

python benchmarks/studio.py PHOTO
python benchmarks/studio.py --pictures
"""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs" / "images"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

HAS_CODE = "text => document.querySelector('#code').textContent.includes(text)"
IS_IDLE = """() => !document.querySelector("[aria-busy=true]") &&
  [...document.querySelectorAll("#seeds .card")].every((card) =>
    card.getBoundingClientRect().top > innerHeight ||
    [...card.querySelectorAll("img")].every((image) => image.naturalWidth))"""


@contextmanager
def studio() -> Iterator[Page]:
    command = [sys.executable, "-m", "scube", "studio", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=QUIET
                )
                page = browser.new_page(viewport={"width": 1320, "height": 880}, bypass_csp=True)
                page.set_default_timeout(180_000)
                page.goto(re.findall(r"http://\S+", server.stderr.readline())[0])
                page.wait_for_load_state("networkidle")
                yield page
        finally:
            server.terminate()


def timed(page: Page, name: str, action: Callable[[], object], code: str) -> None:
    """From the action until the preview is shown whose command holds that text."""
    start = time.perf_counter()
    action()
    page.wait_for_function(HAS_CODE, arg=code)
    print(f"| {name} | {1000 * (time.perf_counter() - start):.0f} ms |")
    page.wait_for_function(IS_IDLE, polling=100)


def print_times(page: Page, photo: Path) -> None:
    def click(selector: str) -> Callable[[], object]:
        # Playwright's own click first waits some frames for the element to hold still.
        return lambda: page.locator(selector).first.evaluate("element => element.click()")

    timed(page, "First suggestions, the example", click("#example"), "example")
    pick = page.locator("#photo-file").set_input_files
    timed(page, "Suggestions, the given photo", lambda: pick(photo), photo.stem)
    other = "#suggestions [aria-pressed=false]"
    timed(page, "Another seed", click(other), f"--seed {page.get_attribute(other, 'data-seed')} ")
    timed(page, "Strength", lambda: page.locator("#strength").fill("0.33"), "0.33")
    timed(page, "Protect subject", click("[value=subject]"), "--protect")
    timed(page, "Keep colours as well", click("#keep-colours"), "--keep-colours")
    timed(page, "Crop to 4:5 as well", click("[value='4:5']"), "--crop")


def draw_pictures(page: Page) -> None:
    page.locator("#example").click()
    page.wait_for_function(HAS_CODE, arg="example")
    page.wait_for_function(IS_IDLE, polling=100)
    page.screenshot(path=IMAGES / "studio.jpg", quality=85, animations="disabled")


def main(
    photo: Annotated[Path | None, typer.Argument(help="Time the studio on this photo.")] = None,
    pictures: Annotated[bool, typer.Option(help="Retake the README's screenshot.")] = False,
) -> None:
    if pictures == bool(photo):
        raise typer.BadParameter("give either a photo or --pictures")
    with studio() as page:
        print_times(page, photo) if photo else draw_pictures(page)


if __name__ == "__main__":
    typer.run(main)
