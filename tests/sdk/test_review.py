"""compare, audit and explain, under plugins whose answers are known."""

import base64
import re
import shlex
from html import unescape
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLE, Brightness, difference, grey, records, simple_pipeline
from PIL import ExifTags, Image, ImageFilter

import scube


class Calibrated(Brightness):
    """Very dark pictures are unfamiliar to it."""

    def assess(self, pictures):
        scores = self.score([each.image for each in pictures])
        return [scube.Assessment(score, bool(score > 0.1)) for score in scores]

    def chance(self, score, other):
        return 0.5 + (score - other) / 2


class RedIsAFace:
    def detect(self, image):
        red = (image[..., 0] > image[..., 1].astype(int) + 200).astype(np.float32)
        return {"faces": red, "skin": red}


class LooksAtLight:
    def saliency(self, image):
        return image[..., 1] / np.float32(255)


def test_compare_orders_and_says_what_is_too_close():
    found = scube.compare(
        [grey(100), grey(202), "missing.jpg", grey(200), grey(10)],
        pipeline=simple_pipeline(scorer=Calibrated()),
    )
    assert [each["file"][-1] for each in found] == list("1304g")
    assert [each["chance"] for each in found[:3]] == pytest.approx(
        [0.5 + step / 510 for step in (2, 100, 90)]
    )
    assert [each["too_close"] for each in found[:4]] == [True, False, False, None]
    assert [each["familiar"] for each in found[:4]] == [True, True, True, False]
    assert "no such file" in found[-1]["error"]


def test_compare_invents_no_chance_and_needs_two():
    found = scube.compare(np.stack([grey(9), grey(99)]), pipeline=simple_pipeline())
    assert [(each["chance"], each["too_close"]) for each in found] == [(None, None)] * 2
    for one in (grey(9), EXAMPLE, [EXAMPLE]):
        with pytest.raises(scube.InputError, match="two pictures"):
            scube.compare(one)


def test_flaws_are_flagged_and_deliberate_looks_are_not(photo):
    photo = photo.point(lambda level: level * 0.9)  # its sky is burnt out
    pixels = np.asarray(photo)
    soft = photo.filter(ImageFilter.GaussianBlur(3))
    bokeh, on_white = soft.copy(), Image.new("RGB", (900, 700), "white")
    bokeh.paste(photo.crop((200, 120, 440, 360)), (200, 120))
    on_white.paste(photo, (130, 110))
    whole, cut = pixels.copy(), pixels.copy()
    whole[40:120, 300:380] = cut[:40, 300:380] = (255, 0, 0)
    shaken = np.mean([pixels[step : step - 12] for step in range(12)], 0).astype(np.uint8)
    shots = [
        *((each, []) for each in (photo, bokeh, on_white, whole)),
        (cut, ["cut face"]),
        (soft, ["blur"]),
        (shaken, ["blur"]),
        (photo.point(lambda level: min(255, level * 2.5)), ["clipping"]),
    ]
    found = scube.compare([s for s, _ in shots], pipeline=simple_pipeline(detector=RedIsAFace()))
    found.sort(key=lambda each: each["file"])
    assert [each["flags"] for each in found] == [flags for _, flags in shots]


def test_a_body_that_runs_off_the_top_has_lost_its_head():
    class Body(LooksAtLight):
        def detect(self, image):
            return {"faces": np.zeros((1, 1)), "skin": (image[..., 1] > 220).astype(np.float32)}

    shot = grey(20, 200, 200)
    shot[40:, 70:130] = 200
    shot[140:160, 70:130] = 230
    pipeline = simple_pipeline(saliency=Body(), detector=Body())
    found = scube.compare([shot[50:], shot], pipeline=pipeline)
    assert [each["flags"] for each in found] == [["cut face"], []]


def test_the_compare_command_gives_no_verdict_on_a_tie(cli, photo):
    photo.save("copy.png")
    first, last = records(cli("compare", EXAMPLE, "copy.png", "--json"))
    assert list(first)[:4] == ["file", "score", "chance", "familiar"]
    assert (first["chance"], last["chance"]) == (pytest.approx(0.5, abs=0.01), None)
    assert "too close to call" in cli("compare", EXAMPLE, "copy.png")


def test_an_audit_ranks_and_gives_nothing_away(tmp_path):
    (library := tmp_path / "library" / "trip").mkdir(parents=True)
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"Elm Street"
    odd = """-<img src=x onerror="alert('&')">.jpg"""
    for level, name in [(20, odd), (60, "b.jpg"), (120, "c.jpg"), (180, "d.jpg"), (240, "e.jpg")]:
        Image.fromarray(grey(level)).save(library / name, exif=exif)
    (library / "<b>junk.jpg").write_text("junk")
    (library / "e.jpg").chmod(0o600)

    audit = scube.audit(library.parent, pipeline=simple_pipeline(scorer=Calibrated()), show=2)
    assert [each.percentile for each in audit.photos] == [0, 20, 40, 60, 80]
    assert [each.photo.name for each in audit.strongest] == ["trip/e.jpg", "trip/d.jpg"]
    assert "unlike the photos" in audit.weakest[0].note
    assert audit.weakest[1].suggestion.seed == "white"
    assert [name for name, _ in audit.failed] == ["trip/<b>junk.jpg"]

    audit.save(path := tmp_path / "report.html")
    page = path.read_text()
    assert path.stat().st_mode & 0o077 == 0
    assert odd in unescape(page)
    assert not re.search(f"{tmp_path.name}|<img src=x|<b>|<script|https?:", page)
    thumbnails = [base64.b64decode(each) for each in re.findall(r"base64,([^\"]+)", page)]
    assert len(thumbnails) == 5
    assert not any(Image.open(BytesIO(each)).getexif() for each in thumbnails)
    with pytest.raises(scube.OutputError, match="exists"):
        audit.save(path)
    with pytest.raises(scube.OutputError, match="html"):
        audit.save(library / "b.jpg", overwrite=True)


def test_the_command_in_an_audit_makes_its_edit(cli, photo):
    photo.point(lambda level: level // 2).save("-it's dull.png")
    pipeline = simple_pipeline(seeds="photographic")
    (shown,) = scube.audit(".", pipeline=pipeline).weakest
    cli(*shlex.split(shown.suggestion.command)[1:])
    expected = pipeline.enhance("-it's dull.png").image
    assert difference(Image.open("enhanced/-it's dull.png"), expected).max() <= 1
    (record,) = records(cli("audit", "enhanced", "-o", "a.html", "--seeds", "vivid", "--json"))
    assert record == {"output": "a.html", "photos": 1, "failed": 0}


def test_explain_reports_what_an_edit_measurably_changed():
    before = grey(100, 200, 200)
    before[50:150, 50:150] = 200
    after = np.where(before == 100, 50, before).astype(np.uint8)

    class Box(LooksAtLight):
        def subject(self, image):
            return (image[..., 0] > 150).astype(np.float32)

    pipeline = simple_pipeline(saliency=Box())
    explanation = pipeline.explain(before, after)
    assert explanation.changes["subject_attention"] == pytest.approx((2 / 5, 4 / 7), abs=0.02)
    assert explanation.changes["brightness"] == pytest.approx((125 / 255, 87.5 / 255), abs=0.005)
    assert "score fell from 0.490 to 0.343" in explanation.summary
    assert "50% higher in contrast" in explanation.summary
    assert "subject's share of predicted attention rose" in explanation.summary
    assert pipeline.explain(before, before).summary.count("stayed at about") == 2
    with pytest.raises(scube.InputError, match="same shape"):
        pipeline.explain(before, after[:100])


def test_explain_takes_an_edit_in_any_form(cli, pipeline):
    edit = scube.Edit("noir", 0.8, crop=(0, 0, 400, 400))
    result = pipeline.apply(EXAMPLE, edit)
    Path("edit.json").write_text(edit.to_json())
    (record,) = records(cli("explain", EXAMPLE, "edit.json", "--json"))
    assert record["summary"] == pipeline.explain(result).summary
    assert "less colourful" in record["summary"]
    figures = (record["score"], record["score_after"])
    assert figures == pytest.approx((result.score_before, result.score_after), abs=1e-4)


def test_several_aspects_share_a_seed_and_more_can_follow(cli, pipeline):
    command = ["enhance", EXAMPLE, "-o", "out", "--json", "--seeds", "vivid,noir", "--min-gain", -1]
    first = records(cli(*command, "--aspect", "1:1", "--aspect", "4:5"))
    found = records(cli(*command, "--aspect", "1:1", "--aspect", "4:5", "--aspect", "16:9"))
    assert found[:2] == first
    assert len({each["seed"] for each in found}) == 1
    sizes = {Path(each["output"]).name: Image.open(each["output"]).size for each in found}
    height = Image.open(EXAMPLE).height
    assert sizes == {
        "photo-1x1.jpg": (height, height),
        "photo-4x5.jpg": (round(height * 0.8), height),
        "photo-16x9.jpg": (640, 360),
    }
    cropped = Image.open(EXAMPLE).crop(found[1]["crop"])
    assert found[1]["score_before"] == pytest.approx(pipeline.score(cropped), abs=1e-4)
