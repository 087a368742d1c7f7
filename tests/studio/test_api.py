import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from helpers import EXAMPLE, STARRY, encoded, script, write_swapping_lut
from PIL import Image

from scube.testing import sample_picture


@pytest.fixture
def api(studio):
    with httpx.Client(base_url=f"{studio}/api", timeout=60, trust_env=False) as client:
        yield client


def upload(api, content=None, name="photo.jpg"):
    response = api.post("photos", params={"name": name}, content=content or EXAMPLE.read_bytes())
    return f"photos/{response.raise_for_status().json()['id']}"


def test_eight_clients_get_their_own_results(api, pipeline):
    files = [
        encoded(Image.fromarray(sample_picture(300, 400 + 40 * n, n)), "PNG") for n in range(8)
    ]
    with ThreadPoolExecutor(8) as clients:
        answers = list(
            clients.map(lambda file: api.get(f"{upload(api, file)}/suggestions").json(), files)
        )
    expected = [pipeline.enhance(file, top=4) for file in files]
    assert [(each["score"], each["best"]) for each in answers] == [
        (r.score_before, r.seed) for r in expected
    ]


@pytest.mark.parametrize("custom", [None, "look.cube", "my art.jpg"])
def test_the_download_is_what_the_shown_command_and_python_make(api, cli, custom):
    name, seed = "-it's $(a) <b>.jpg", STARRY
    shutil.copy(EXAMPLE, name)
    if custom:
        write_swapping_lut(Path(custom)) if custom.endswith("cube") else shutil.copy(
            EXAMPLE, custom
        )
        seed = api.post("seeds", params={"name": custom}, content=Path(custom).read_bytes()).json()[
            "seed"
        ]
    photo, edit = upload(api, name=name), {"seed": seed, "strength": 0.55, "protect": True}
    preview, download = (
        api.get(f"{photo}/{part}", params=edit) for part in ("preview", "download")
    )
    output = Path("-it's $(a) <b>-scube.jpg")
    for line in preview.json()["command"].splitlines():
        cli(*shlex.split(line)[1:])
    assert output.read_bytes() == download.content
    output.unlink()
    script(f"import scube; {preview.json()['python']}")
    assert output.read_bytes() == download.content


@pytest.mark.parametrize(
    "headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}]
)
def test_other_sites_are_refused(api, headers):
    assert api.get("scorers", headers=headers).status_code == 403


def test_requests_cannot_name_server_paths(api):
    photo = upload(api, name="../../etc/photo.jpg")
    assert (
        "scube stylize photo.jpg"
        in api.get(f"{photo}/preview", params={"seed": "vivid"}).json()["command"]
    )
    assert api.get(f"{photo}/ranking", params={"scorer": "scorer.onnx"}).status_code == 404
    assert api.get(f"{photo}/preview", params={"seed": "./pack"}).status_code == 400
    assert (
        api.get(f"{photo}/preview", params={"seed": "vivid", "protect": str(EXAMPLE)}).status_code
        == 422
    )


def test_errors_come_in_words(api):
    assert "not an image" in api.post("photos", content=b"text").json()["detail"]
    assert (
        "the limit is 64"
        in api.post("photos", content=encoded(Image.new("1", (9000, 9000)), "PNG")).json()["detail"]
    )
    assert api.post("photos", content=iter([bytes(10**6)] * 51)).status_code == 413
    assert "Open it again" in api.get("photos/gone/ranking").json()["detail"]


def test_the_schema_lists_the_api(studio):
    assert (
        "/api/photos/{photo}/download"
        in httpx.get(f"{studio}/openapi.json", trust_env=False).json()["paths"]
    )
