import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from scube_study.store import Store

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Remembers every picture that is drawn, even across a reload. It answers by key and by touch in
# turn, looks away at the 20th picture, and reloads during the 30th.
PERFECT_PLAYER = """
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
  draw.apply(this, parts);
  const seen = JSON.parse(sessionStorage.seen ?? "[]");
  const look = this.getImageData(200, 256, 16, 1).data.join();
  const count = seen.length;
  if (seen.includes(look)) {
    const key = new KeyboardEvent("keydown", { code: "Space" });
    dispatchEvent(count % 2 ? key : new PointerEvent("pointerdown"));
  }
  sessionStorage.seen = JSON.stringify([...seen, look]);
  if (count === 20) dispatchEvent(new Event("blur"));
  if (count === 30) {
    window.requestAnimationFrame = () => 0;
    location.reload();
  }
};
"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_whole_game_with_a_lapse_and_a_reload(study, serve):
    replace(study, show_ms=17, gap_ms=17).save()
    consent = "<b>Agreed?</b> " + "long" * 40
    (study.folder / "consent.txt").write_text(consent)
    _, address = serve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, faults = browser.new_page(viewport={"width": 360, "height": 740}), []
        page.on("pageerror", faults.append)
        page.add_init_script(PERFECT_PLAYER)
        page.goto(f"{address}/?PROLIFIC_PID=abc123")
        expect(page.locator("#consent-text")).to_have_text(consent, timeout=30_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for button in ("I agree", "Practise", "Start", "Carry on"):
            page.get_by_role("button", name=button).press("Enter")
        page.wait_for_event("load")
        page.get_by_role("button", name="Carry on").press("Enter")
        page.locator("#done").wait_for()
        page.reload()
        page.locator("#done").wait_for()
        code = page.locator("#code").inner_text()
        assert page.evaluate("JSON.parse(sessionStorage.seen).length") == study.trials
    assert not faults
    with closing(Store(study)) as store:
        stored = store.read()
    assert (stored.participants, stored.codes) == (["abc123"], [code])
    assert np.flatnonzero(stored.focused[0] != 1).tolist() == [20, 30]
    wrong = np.isfinite(stored.pressed_ms[0]) != study.repeats[0]
    assert set(np.flatnonzero(wrong)) <= {30}
    assert np.isfinite(stored.shown_ms).sum() == study.trials - 1
