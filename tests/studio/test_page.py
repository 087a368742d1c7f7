import shutil

import pytest
from helpers import EXAMPLE, ROOT
from PIL import Image
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, studio):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda r: r.url.startswith((studio, "data:", "blob:")) or faults.append(r.url)
    )
    page.goto(studio)
    yield page
    page.close()
    assert not faults


def test_from_the_example_to_a_download_by_keyboard(page, pipeline):
    page.get_by_role("button", name="Try the example").press("Enter")
    expect(page.locator("#suggestions .card")).to_have_count(4)
    expect(page.locator("#ranking .card")).to_have_count(len(pipeline.seeds))
    second = page.locator("#suggestions .card").nth(1)
    second.press("Enter")
    expect(page.locator("#command")).to_contain_text(second.get_attribute("data-seed"))
    page.get_by_label("Strength").press("Home")
    expect(page.locator("#kept")).to_have_text("100%")
    page.get_by_label("Strength").press("End")
    page.get_by_label("Protect subject").press("Space")
    expect(page.locator("#command")).to_contain_text("--strength 1.0 --protect subject")
    page.get_by_label("Compare").press("ArrowRight")
    expect(page.locator("#overlay")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").press("Enter")
    assert Image.open(download.value.path()).size == (640, 427)


def test_names_stay_text_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    name = "<img src=x onerror=alert(1)>" + "a" * 60
    file = {"name": f"{name}.jpg", "mimeType": "image/jpeg", "buffer": EXAMPLE.read_bytes()}
    page.locator("#photo-file").set_input_files(file)
    expect(page.locator("#command")).to_contain_text(name)
    page.locator("#seed-file").set_input_files(file)
    expect(page.locator("#chosen")).to_contain_text(name)
    page.locator("#seed-file").set_input_files(ROOT / "examples" / "seed_pack" / "sunset.cube")
    expect(page.locator("#command")).to_contain_text("scube seeds add sunset.cube")
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_errors_and_no_gain_are_said_in_words(page):
    page.locator("#photo-file").set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"}
    )
    expect(page.get_by_role("alert")).to_contain_text("a.jpg: not an image")
    page.route(
        "**/suggestions?*",
        lambda route: route.fulfill(json={"score": 0.9, "best": None, "suggestions": []}),
    )
    page.get_by_role("button", name="Try the example").click()
    expect(page.locator("#verdict")).to_be_visible()
