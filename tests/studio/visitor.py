"""Drives the page as a user would, and stands between it and the server."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from helpers import EXAMPLE, encoded
from PIL import Image
from playwright.sync_api import expect

WIDE, TALL = (300, 200), (160, 240)


def photo(name="wide.png", size=WIDE):
    with Image.open(EXAMPLE) as example:
        return file(name, encoded(example.resize(size), "PNG"))


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


class Held:
    """Requests that get no answer until the test gives one."""

    def __init__(self, page, pattern):
        self.page, self.pattern, self.routes = page, re.compile(pattern), []
        self.holding = True
        page.route(self.pattern, self._take)

    def _take(self, route):
        self.routes.append(route) if self.holding else route.fallback()

    def wait(self, count=1):
        for _ in range(1500):
            if len(self.routes) >= count:
                return self
            self.page.wait_for_timeout(20)
        raise AssertionError(f"the page never asked for {self.pattern.pattern}")

    def release(self):
        """The latest is answered first."""
        self.holding = False
        while self.routes:
            self.routes.pop().fallback()

    def fail(self):
        self.holding = False
        while self.routes:
            self.routes.pop().fulfill(status=400, json={"detail": "It went wrong."})


class Visitor:
    def __init__(self, page):
        self.page, self.asked = page, []

    def __call__(self, selector):
        return self.page.locator(selector)

    def hold(self, pattern):
        return Held(self.page, pattern)

    def queries(self, ending):
        return [
            parse_qs(url.query) for url in map(urlsplit, self.asked) if url.path.endswith(ending)
        ]

    def pick(self, *files):
        self("#photo-file").set_input_files(list(files))

    def open(self, *files):
        self.pick(*(files or [photo()]))
        return self.settle()

    def settle(self):
        expect(self("#suggestions")).to_have_attribute("aria-busy", "false")
        expect(self("#figures")).to_have_attribute("aria-busy", "false")
        expect(self("#progress")).to_be_empty()
        return self

    def card(self, seed):
        return self(f"#seeds [data-seed='{seed}']")

    def choose(self, seed):
        self.card(seed).click()
        expect(self("#code")).to_contain_text(seed)

    def tick(self, label):
        self.page.get_by_label(label, exact=True).click()

    def drop(self, selector, path):
        """A real drag from the desktop, which unlike a scripted event can carry a folder."""
        self(selector).scroll_into_view_if_needed()
        box = self(selector).bounding_box()
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})
        session.detach()

    def download(self, button="#download"):
        with self.page.expect_download() as started:
            self(button).click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    def size_of(self, selector):
        expect(self(selector)).to_have_js_property("complete", True)
        return tuple(self(selector).evaluate("image => [image.naturalWidth, image.naturalHeight]"))

    def figures(self):
        return self("#chosen, #figures dd, #strength-value, #code").all_text_contents()
