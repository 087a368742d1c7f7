"""Whatever comes late, out of order or not at all, the page shows only what is true."""

import random
import re
import shlex
from io import BytesIO
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, STARRY, difference, encoded, write_swapping_lut
from PIL import Image
from playwright.sync_api import expect
from studio.visitor import TALL, file, photo


def test_a_new_photo_clears_all_that_was_said_of_the_last(user):
    user.open().tick("Attention")
    expect(user("#overlay")).to_be_visible()
    held = user.hold("/(suggestions|preview|card|view/attention)\\?")
    user.pick(photo("tall.png", TALL))
    held.wait()
    user.tick("Attention")
    expect(user("#legend")).to_contain_text("look")
    expect(user("#before")).to_be_visible()
    assert user.size_of("#before") == TALL
    assert user.figures() == ["", "…", "…", "…", "…", ""]
    assert user("#overlay:visible, #after:visible, .edited:visible, #suggestions li").count() == 0
    expect(user("#verdict")).to_contain_text("Trying")
    held.release()
    expect(user.settle()("#code")).to_contain_text("tall.png")
    assert user.size_of("#overlay") == TALL


@pytest.mark.parametrize("late", ["photos\\?name=wide", "/frame\\?", "/preview\\?"])
def test_the_photo_that_was_opened_last_stays(user, late):
    user.open(photo("first.png"))
    held = user.hold(late)
    user.pick(photo())
    held.wait().holding = False
    user.pick(photo("tall.png", TALL))
    expect(user("#code")).to_contain_text("tall.png")
    held.release()
    expect(user(".thumb img[src]")).to_have_count(3)
    assert user.settle().size_of("#before") == user.size_of("#after") == TALL
    expect(user("#code")).to_contain_text("tall.png")


def test_a_download_and_an_option_wait_for_their_preview(user):
    uploads, previews = user.hold("photos\\?name="), user.hold("/preview\\?")
    user.pick(photo())
    user("#download").click()
    user.tick("Keep colours")
    uploads.wait().release()
    previews.wait()
    expect(user("#download")).to_have_text("Preparing…")
    assert not user.queries("download")
    with user.page.expect_download() as download:
        previews.release()
    assert user.queries("download") == user.queries("preview")
    assert "--keep-colours" in (code := user("#code").text_content())
    assert download.value.suggested_filename in code
    expect(user("#notice")).to_be_hidden()


def test_a_failed_preview_shows_no_other_edit_and_downloads_nothing(user):
    user.open().choose("vivid")
    held = user.hold("/preview\\?.*seed=crisp")
    user.card("crisp").click()
    user("#download").click()
    expect(user("#after-tag")).to_have_text("Updating…")
    held.wait().fail()
    expect(user.page.get_by_role("alert")).to_have_text("It went wrong.")
    expect(user("#after")).to_be_hidden()
    expect(user("#download")).to_be_disabled()
    assert user.figures()[1:] == ["Crisp", "–", "–", "–", ""]  # noqa: RUF001
    user("#retry").click()
    expect(user("#code")).to_contain_text("--seed crisp")
    assert not user.queries("download")


def test_a_scorer_without_its_extra_is_disabled_with_the_reason(user):
    option = user.open()("#scorer [value=shvf]")
    expect(option).to_be_disabled()
    expect(option).to_contain_text("`attention` extra")


def test_every_card_is_true_of_a_click_on_it_and_follows_the_options(user):
    held = user.hold("/card\\?")
    user.open(photo(size=(640, 420)))  # larger than its proxy
    offered = user("#suggestions .title").all_text_contents()
    last = user("#seeds .card").filter(has_not_text=re.compile("|".join(offered))).last
    last.click()  # before it has been measured
    held.wait().release()
    expect(last.locator(".gain")).to_have_text(user.settle()("#gain").text_content())
    expect(last.locator(".detail")).to_contain_text(user("#strength-value").text_content())

    user.choose(STARRY)
    card = user.card(STARRY)
    before = card.locator(".edited").get_attribute("src")
    held = user.hold("keep_colours=true")
    user.tick("Keep colours")
    assert user(".edited:visible").count() == 0
    expect(card.locator(".gain")).to_be_empty()
    assert ["/preview?" in each.request.url for each in held.wait().routes] == [True]
    held.release()
    expect(card.locator(".edited")).to_be_visible()
    assert card.locator(".edited").get_attribute("src") != before
    for each in [card, *user("#suggestions .card").all()]:
        each.click()
        expect(user("#gain")).to_have_text(each.locator(".gain").text_content())


def test_another_scorer_scores_the_same_edit_and_draws_its_own_overlay(user):
    strength, title, *scores, code = user.open().figures()
    user.tick("brightness")
    expect(user("#overlay")).to_be_visible()
    held = user.hold("view/memorability")
    user("#scorer").select_option("demanding")  # which would suggest no change
    expect(user("#overlay")).to_be_hidden()
    expect(user("#legend")).to_contain_text("Lowers demanding")
    expect(user("#verdict")).to_contain_text("None of these")
    assert title != "No style"
    expect(user("#code")).to_have_text(code)
    user("#scorer").select_option("memorability")
    expect(user("#figures")).to_have_attribute("aria-busy", "false")
    assert user("#score").text_content() != scores[0]
    user("#scorer").select_option("brightness")
    held.release()
    assert user.settle().figures() == [strength, title, *scores, code]


def test_the_verdict_fits_the_cards(user):
    held = user.hold("/suggestions\\?")
    user.pick(photo())
    user("#scorer").select_option("demanding")
    held.release()
    expect(user("#verdict")).to_contain_text("None of these gains the +0.900")
    assert user("#suggestions .gain").first.text_content() > "+0.010"
    assert user("[data-worth=good], .card[aria-pressed=true]").count() == 0
    expect(user("#original")).to_have_attribute("aria-pressed", "true")
    user("#scorer").select_option("brightness")
    expect(user("#suggestions .gain").first).to_have_attribute("data-worth", "good")
    expect(user("#verdict")).not_to_contain_text("None")


def test_a_reload_keeps_the_photo_and_the_edit(user):
    user.open().choose("vivid")
    user("#strength").fill("0.37")
    for label in ("Faces", "1:1"):
        user.tick(label)
    before = user.settle().figures()
    user.page.reload()
    assert user.settle().figures() == before
    assert user.size_of("#after") == (200, 200)

    gone = {"status": 404, "json": {"detail": "Open it again."}}
    user.page.route("**/api/photos/**", lambda route: route.fulfill(**gone))
    user.page.reload()
    expect(user("#welcome")).to_be_visible()
    expect(user.page.get_by_role("alert")).to_have_text("wide.png: Open it again.")


def test_the_code_makes_the_download_twice_and_harms_no_other_file(user, cli):
    Path("wide.png").write_bytes(photo()["buffer"])
    user.open().choose("vivid")
    earlier, earlier_content = user.download()
    Path(earlier).write_bytes(earlier_content)
    looks = write_swapping_lut(Path("look.cube")).read_bytes()
    for table in (looks, (ROOT / "examples/seed_pack/sunset.cube").read_bytes()):
        Path("look.cube").write_bytes(table)
        user("#seed-file").set_input_files("look.cube")
        expect(user("#code")).to_contain_text("seeds add look.cube")
        name, content = user.download()
        for line in user("#code").text_content().splitlines() * 2:
            cli(*shlex.split(line)[1:])
        assert Path(name).read_bytes() == content
        Path(name).unlink()

        user("#show-recipe").click()
        user.tick("Python")
        exec(user("#code").text_content(), {})
        assert Path(name).read_bytes() == content
        user.tick("Shell")
        user.page.keyboard.press("Escape")
        user.page.get_by_label("Remove look").last.click()
        expect(user.card("look")).to_have_count(0)
    assert Path(earlier).read_bytes() == earlier_content


def test_a_file_dropped_on_the_seeds_becomes_one(user, tmp_path):
    user.open()
    Image.open(EXAMPLE).resize((200, 140)).save(painting := tmp_path / "My art.jpg")
    lut = write_swapping_lut(tmp_path / "Swap.CUBE")
    for target, path, seed in (("#add-seed", painting, "my-art"), ("#picture", lut, "swap")):
        user.drop(target, path)
        expect(user("#code")).to_contain_text(f"wide.png --seed {seed}")
        expect(user("#tray li")).to_have_count(1)
    with Image.open(BytesIO(user.download()[1])) as swapped:
        assert difference(swapped, Image.open(BytesIO(photo()["buffer"]))).mean() > 1
    assert user.download("#save-pack")[0] == "my-seeds.zip"
    for seed in ("my-art", "swap"):
        user.card(seed).locator("..").locator(".remove").click()
    expect(user("#no-seeds")).to_contain_text("Drop a painting")


def test_a_bad_drop_is_given_its_cause_and_leaves_the_photo(user, tmp_path):
    before, alert = user.open().figures(), user.page.get_by_role("alert")
    user.drop("#picture", tmp_path)
    expect(alert).to_contain_text(f"{tmp_path.name} is a folder")
    with (huge := tmp_path / "huge.jpg").open("wb") as sparse:
        sparse.truncate(100_000_001)
    user.drop("#picture", huge)
    expect(alert).to_have_text("huge.jpg is over 100 MB.")
    user.pick(file("a.jpg", b"text"))
    expect(alert).to_contain_text("a.jpg: not an image")
    user.page.route("**/photos?*", lambda route: route.abort())
    user.pick(photo())
    expect(alert).to_contain_text("answering")
    assert user.settle().figures() == before


def test_a_64_megapixel_phone_photo_opens(user):
    user.open(file("phone.jpg", encoded(Image.new("L", (9248, 6936), 90), "JPEG")))
    expect(user("#legend")).to_contain_text("9248 × 6936")


# Delays and fails answers at random, and after every change compares the code with the controls.
MISCHIEF = """() => {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const fetch = window.fetch;
  window.calm = () => (window.fetch = fetch);
  window.fetch = async (url, options) => {
    const response = await fetch(url, { ...options, signal: null });
    await new Promise((resume) => setTimeout(resume, 150 * random()));
    return random() < 0.15 ? new Response("", { status: 500 }) : response;
  };
  const one = (selector) => document.querySelector(selector);
  window.seen = [];
  new MutationObserver(() => {
    const code = one("#code").textContent;
    if (code) seen.push([code, {
      photo: one(".thumb[aria-pressed=true]").title,
      seed: one("#seeds [aria-pressed=true]")?.dataset.seed,
      strength: one("#strength").value,
      colours: one("#keep-colours").checked,
      cropped: !one("#aspects [value='']").checked,
    }]);
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def test_the_edit_shown_is_always_that_of_the_controls(user):
    user.open(photo(), photo("tall.png", TALL)).choose("vivid")
    user.page.evaluate(MISCHIEF)
    chance = random.Random(3)
    for _ in range(30):
        kind = chance.choice([".thumb", "#seeds .card", "#keep-colours", "#aspects input"])
        place = chance.randrange(6)
        user(kind).evaluate_all("(all, n) => all[n % all.length]?.click()", place)
        user.page.wait_for_timeout(chance.choice([0, 30, 200]))
    user.page.evaluate("() => { calm(); document.querySelector('#retry').click(); }")
    expect(user("#notice")).to_be_hidden()
    seen = user.settle().page.evaluate("seen")
    assert len({code for code, _ in seen}) > 1
    for code, controls in seen:
        assert code.split()[2] == controls["photo"]
        assert ("--keep-colours" in code) == controls["colours"]
        if found := re.search(r"--seed (\S+) --strength (\S+)", code):
            assert controls["seed"] in (found[1], None)
            assert float(found[2]) == float(controls["strength"])
            assert ("--crop" in code) <= controls["cropped"]
