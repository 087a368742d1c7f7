import base64
import json
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from fastapi.testclient import TestClient
from helpers import EXAMPLE, STARRY, difference, encoded, grey, write_swapping_lut
from PIL import Image

import scube
from scube_studio import photos
from scube_studio.api import create_app
from scube_studio.photos import Frame
from scube_studio.suggesting import suggest

ODD_NAME = "-it's \u2019 $(a) `b` <c>, d.jpg"


def client(*packs):
    return TestClient(create_app(packs), base_url="http://127.0.0.1/api")


@pytest.fixture(scope="module")
def api():
    with client(STARRY, "vivid", "crisp") as api:
        yield api


def upload(api, content=None, name="photo.jpg"):
    response = api.post("photos", params={"name": name}, content=content or EXAMPLE.read_bytes())
    return f"photos/{response.raise_for_status().json()['id']}"


def get(api, path, **query):
    return api.get(path, params=query).raise_for_status()


def picture(data_url):
    return Image.open(BytesIO(base64.b64decode(data_url.split(",")[1])))


def test_the_requests_that_0_1_documented_still_work(api):
    photo, options = upload(api), {"scorer": "memorability", "keep_colours": True, "protect": True}
    assert "memorability" in get(api, "scorers").json()
    assert {"score", "best", "suggestions"} < get(api, f"{photo}/suggestions").json().keys()
    ranking = get(api, f"{photo}/ranking").json()
    assert {each["seed"] for each in ranking} == {STARRY, "vivid", "crisp"}
    assert ranking == sorted(ranking, key=lambda each: -each["gain"])
    edit = {"seed": "vivid", "strength": 0.5, **options}
    assert "--protect subject" in get(api, f"{photo}/preview", **edit).json()["command"]
    assert "--protect" not in get(api, f"{photo}/preview", seed="vivid", protect=False).text
    for part in ("thumbnail", "download", "view/original", "view/attention", "view/memorability"):
        assert Image.open(BytesIO(get(api, f"{photo}/{part}", **edit).content)).format == "JPEG"
    assert "/api/photos/{photo}/download" in get(api, "../openapi.json").json()["paths"]


def test_eight_clients_get_their_own_results(api, pipeline, photo):
    files = [encoded(photo.resize((120 + 10 * n, 100)), "PNG") for n in range(8)]
    with ThreadPoolExecutor(8) as clients:
        answers = clients.map(lambda f: get(api, f"{upload(api, f)}/preview", seed=STARRY), files)
    assert [each.json()["score_before"] for each in answers] == pytest.approx(pipeline.score(files))


def test_suggestions_differ_and_include_a_photographic_one():
    def tint(name, *shift):
        return scube.Seed.from_function(lambda image: image + np.uint8(shift), name)

    class Red:
        def score(self, images):
            return [image[..., 0].mean() / 255 for image in images]

    reds = [tint(f"red-{n}", 60 - n, 0, 0) for n in range(4)]
    seeds = [*reds, tint("yellow", 40, 90, 0), tint("purple", 30, 0, 90), "crisp"]
    pipeline = scube.Pipeline(scorer=Red(), seeds=seeds)
    frame = Frame(
        pipeline.analyse(np.asarray(Image.open(EXAMPLE))[::4, ::4] // 2), scube.Edit(), (160, 107)
    )
    offered = [each.result.seed for each in suggest(pipeline, frame)]
    assert offered == ["red-0", "yellow", "purple", "crisp"]


@pytest.mark.parametrize("aspect", [None, "4:5"])
def test_a_large_photos_preview_is_its_download_in_small(api, photo, aspect):
    path = upload(api, encoded(photo.resize((2000, 1334)), "JPEG"))
    edit = {"seed": STARRY, "strength": 0.8, "protect": ["800,0,1200,600"], "aspect": aspect or ""}
    preview = get(api, f"{path}/preview", **edit).json()
    full = Image.open(BytesIO(get(api, f"{path}/download", **edit).content))
    assert full.size == ((1067, 1334) if aspect else (2000, 1334))
    assert difference(*(e.resize((80, 80)) for e in (picture(preview["image"]), full))).max() < 24
    assert scube.Edit.from_json(json.dumps(preview["edit"])).protect == ((800, 0, 1200, 600),)


def test_the_protected_view_lifts_its_veil_on_a_box(api):
    photo = upload(api, encoded(Image.fromarray(grey(220, 80, 120)), "PNG"))
    shown = Image.open(BytesIO(get(api, f"{photo}/view/protected", protect="0,0,40,80").content))
    assert difference(shown, 220)[:, :38].max() < 5 < 60 < difference(shown, 220)[:, 42:].min()


@pytest.mark.parametrize("language", ["command", "powershell", "python"])
@pytest.mark.parametrize(
    "edit",
    [
        {"seed": STARRY, "strength": 0.55, "protect": ["text", "5,5,90,70"], "aspect": "1:1"},
        {"seed": "vivid", "keep_colours": True},
        {},
    ],
)
def test_the_download_is_what_the_code_makes(api, cli, edit, language):
    shutil.copy(EXAMPLE, ODD_NAME)
    photo = upload(api, name=ODD_NAME)
    preview = get(api, f"{photo}/preview", **edit).json()
    if language == "python":
        exec(preview["python"], {})
    else:
        split = shlex.split if language == "command" else split_in_powershell
        cli(*split(preview[language])[1:])
    assert Path(preview["file"]).read_bytes() == get(api, f"{photo}/download", **edit).content


def split_in_powershell(line):
    if not shutil.which("pwsh"):
        pytest.skip("PowerShell is not installed")
    Path("line.ps1").write_text(f"printf '%s\\n' {line}", encoding="utf-8-sig")
    words = subprocess.check_output(["pwsh", "-NoProfile", "line.ps1"], encoding="utf-8")
    return words.splitlines()


def test_powershell_gets_its_own_quotes(api):
    preview = get(api, f"{upload(api, name=ODD_NAME)}/preview", seed="vivid", protect="1,2,3,4")
    assert preview.json()["powershell"].startswith(
        "scube stylize './-it''s \u2019\u2019 $(a) `b` <c>, d.jpg' --seed vivid --strength 1.0 "
        "--protect '1,2,3,4' "
    )


def test_added_seeds_are_listed_packed_and_removed(api, tmp_path):
    lut = write_swapping_lut(tmp_path / "vivid.cube").read_bytes()
    for _ in range(2):  # one file is one seed, and never takes a built-in's name
        added = api.post("seeds", params={"name": "vivid.cube"}, content=lut).json()
        assert added["seed"] == "my-vivid"
    first, second, *_ = get(api, "catalogue").json()["seeds"]
    assert (first["seed"], first["group"], second["group"]) == ("my-vivid", "added", "painting")
    ZipFile(BytesIO(get(api, "pack").content)).extractall(tmp_path)
    (stored,) = scube.load_pack(tmp_path / "my-seeds")
    assert (stored.name, stored.fingerprint) == ("my-vivid", first["fingerprint"])
    statuses = [api.delete("seeds", params={"seed": s}).status_code for s in ("my-vivid", "vivid")]
    assert statuses == [204, 404]
    assert api.get("pack").status_code == 404


def test_by_default_every_seed_is_listed_though_not_all_compete(pipeline):
    api = client()
    listed = {each["seed"]: each for each in get(api, "catalogue").json()["seeds"]}
    assert list(listed) == [seed.name for seed in scube.default_registry().seeds()]
    photo = upload(api)
    order = get(api, f"{photo}/order").json()
    assert set(order) == {s.name for s in pipeline.seeds}
    outsider = min(listed, key=lambda name: name in order)
    assert get(api, f"{photo}/card", seed=outsider).json()["strength"] > 0
    assert len({get(api, "swatch", seed=s).content for s in (STARRY, "vivid", "crisp")}) == 3


def test_a_search_that_nobody_waits_for_never_starts(api):
    statuses = []

    async def receive():
        return {"type": "http.disconnect"}

    async def send(message):
        statuses.append(message.get("status"))

    path, headers = f"/api/{upload(api)}/suggestions", [(b"host", b"localhost")]
    scope = {"type": "http", "method": "GET", "path": path, "headers": headers, "query_string": b""}
    api.portal.call(api.app, scope, receive, send)
    assert statuses[0] == 408


def test_the_least_recently_used_photo_is_dropped(monkeypatch):
    monkeypatch.setattr(photos, "_FILE_BYTES", 20_000_000)  # room for two
    api = client("vivid")
    first, second = upload(api), upload(api)
    get(api, f"{first}/frame")
    upload(api)
    get(api, f"{first}/frame")
    assert "Open it again" in api.get(f"{second}/frame").json()["detail"]


@pytest.mark.parametrize(
    "headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}]
)
def test_other_sites_are_refused(api, headers):
    assert api.get("scorers", headers=headers).status_code == 403


def test_requests_cannot_name_server_paths(api, tmp_path):
    photo = upload(api, name="../../folder/photo.jpg")
    assert "stylize photo.jpg" in get(api, f"{photo}/preview", seed="vivid").json()["command"]
    refused = {404: {"scorer": "a.onnx"}, 400: {"seed": str(tmp_path)}, 422: {"protect": EXAMPLE}}
    for status, query in refused.items():
        assert api.get(f"{photo}/preview", params=query).status_code == status


def test_errors_come_in_words(api):
    def refusal(content):
        return api.post("photos", content=content).json()["detail"]

    assert "not an image" in refusal(b"text")
    assert "the limit is 200" in refusal(encoded(Image.new("1", (15000, 14000)), "PNG"))
    assert "over 100 MB" in refusal(iter([bytes(10**6)] * 101))
    photo = upload(api)
    for query, words in (({"aspect": "wide"}, "4:5"), ({"protect": "700,0,800,9"}, "outside")):
        assert words in api.get(f"{photo}/preview", params=query).json()["detail"]
