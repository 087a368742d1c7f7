"""Browsing, protecting and comparing, by keyboard and at a phone's width."""

import re
from io import BytesIO

import numpy as np
import pytest
from helpers import STARRY, difference, encoded, grey
from PIL import Image
from playwright.sync_api import expect
from studio.visitor import TALL, file, photo

PLACES = """() => [...document.querySelectorAll("#easel, #controls, #download, #search, #seeds li")]
  .map((each) => JSON.stringify(each.getBoundingClientRect()))"""


def test_from_the_example_to_a_download_by_keyboard(user):
    keys = user.page.keyboard
    user("#example").press("Enter")
    cards = user.settle()("#seeds .card")
    cards.first.focus()
    keys.press("ArrowRight")
    expect(cards.nth(1)).to_have_attribute("aria-pressed", "true")
    keys.press("ArrowDown")
    above, below = cards.nth(1).bounding_box(), user(".card:focus").bounding_box()
    assert below["x"] == above["x"] and below["y"] > above["y"]
    keys.press("End")
    expect(user("#code")).to_contain_text(cards.last.get_attribute("data-seed"))
    for _ in range(6):
        keys.press("Shift+Tab")
    with user.page.expect_download() as download:
        keys.press("Enter")
    assert Image.open(download.value.path()).size == (640, 427)


def test_seeds_are_searched_and_filtered(user):
    user.open()("#search").fill("NIGHT  gógh")
    expect(user("#seeds .title")).to_have_text(["The Starry Night"])
    assert min(user.size_of("#seeds .swatch")) > 100
    user("#search").press("Enter")
    expect(user("#code")).to_contain_text(STARRY)
    user.tick("Photographic")
    expect(user("#no-seeds")).to_have_text("No seed matches.")
    user("#search").fill("")
    expect(user.card("vivid")).to_be_visible()
    expect(user.card(STARRY)).to_have_count(0)


@pytest.mark.parametrize(("width", "height"), [(360, 720), (844, 390), (1280, 720)])
def test_nothing_moves_and_the_preview_stays_in_view(user, width, height):
    user.page.set_viewport_size({"width": width, "height": height})
    user.open()
    held = user.hold("/(suggestions|preview|card)\\?")
    name = "<img src=x onerror=alert(1)>" + "a" * 60 + ".png"
    user.pick(photo(name, TALL))
    last = user("#seeds .card").last
    last.scroll_into_view_if_needed()
    places = user.page.evaluate(PLACES)
    last.dispatch_event("click")
    expect(user("#progress")).not_to_be_empty()
    for part in ("#progress", "#picture", "#download"):
        expect(user(part)).to_be_in_viewport(ratio=0.99)
    held.release()
    expect(user.settle()("#code")).to_contain_text(name)
    expect(user("#seeds .edited").nth(-2)).to_be_visible()
    assert user.page.evaluate(PLACES) == places
    expect(last.locator(".edited")).to_have_css("object-fit", "contain")
    assert user.page.evaluate("document.documentElement.scrollWidth") <= width
    assert user("img[src=x]").count() == 0


def test_a_box_drawn_on_a_crop_is_spared_in_the_download(user):
    user.open().choose(STARRY)
    user.tick("1:1")
    user("#draw").click()
    area, mouse = user.settle()("#drawing").bounding_box(), user.page.mouse
    for share, act in ((0.6, mouse.down), (0.1, mouse.up)):
        mouse.move(area["x"] + share * area["width"], area["y"] + share * area["height"])
        act()
    expect(user("#code")).to_contain_text("--protect")
    box, crop = (
        np.array(re.search(rf"--{option} (\S+)", user("#code").text_content())[1].split(","), int)
        for option in ("protect", "crop")
    )
    assert np.abs(box - crop[[0, 1, 0, 1]] - [20, 20, 120, 120]).max() <= 2
    source = Image.open(BytesIO(photo()["buffer"])).crop(crop.tolist())
    changed = difference(Image.open(BytesIO(user.download()[1])), source)
    assert changed[23:117, 23:117].max() == 0 < changed[125:].mean()

    user("#draw").click()
    user(".box").press("Shift+ArrowDown")
    expect(user("#code")).to_contain_text("--protect {},{},{},{}".format(*box[:3], box[3] + 4))
    user.page.get_by_label("Remove this box").click()
    expect(user.settle()("#code")).not_to_contain_text("--protect")
    user("#drawing").press("Enter")
    expect(user("#code")).to_contain_text("--protect")


def test_several_photos_are_compared_and_each_keeps_its_edit(user):
    greys = {"mid.png": 102, "dark.png": 51, "light.png": 204}
    user.open(*(file(n, encoded(Image.fromarray(grey(g)), "PNG")) for n, g in greys.items()))
    expect(user("#ranked .title")).to_have_text(["light.png", "mid.png", "dark.png"])
    expect(user("#ranked .score")).to_contain_text(["0.800", "0.400", "0.200"])
    user.choose("vivid")
    user.page.get_by_label("dark.png", exact=True).click()
    user.choose("crisp")
    user.page.get_by_label("Close light.png").click()
    user.page.get_by_label("mid.png", exact=True).click()
    expect(user("#code")).to_contain_text("mid.png --seed vivid")
    user.tick("Compare photos")
    expect(user("#ranked .title")).to_have_text(["mid.png", "dark.png"])
