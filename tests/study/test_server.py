import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient

from scube_study.api import create_app
from scube_study.store import Store
from scube_study.study import picture_file


@pytest.fixture
def store(study):
    with closing(Store(study)) as opened:
        yield opened


@pytest.fixture
def client(study, store):
    with TestClient(create_app(study, store)) as opened:
        yield opened


def join(client, participant):
    return {"x-player": client.post("/api/join", json={"participant": participant}).json()["token"]}


def answers(trials, pressed_ms=None):
    timing = {"shown_ms": 600, "gap_ms": 800, "pressed_ms": pressed_ms, "focused": True}
    return [{"trial": trial, "onset_ms": trial * 1400, **timing} for trial in trials]


def test_the_download_gives_no_repeat_or_edit_away(client, study):
    size = client.get("/api/study").json()["picture_bytes"]
    first, second = (client.get("/api/pictures", headers=join(client, name)) for name in "ab")
    assert first.headers == second.headers
    assert first.headers["cache-control"] == "no-store"
    assert len(first.content) == size * study.trials
    for trial, picture in enumerate(study.sequences[1]):
        jpeg = (study.folder / picture_file(picture)).read_bytes()
        assert second.content.startswith(jpeg, trial * size)


def test_nothing_counts_twice_and_the_code_comes_at_the_end(client, study, store):
    player = join(client, "one")

    def send(body):
        return client.post("/api/answers", json=body, headers=player)

    assert send([{"trial": 0, "onset_ms": 0}]).json() == {"next": 1, "code": None}
    assert join(client, "one") == player
    assert send(answers([study.trials - 1])).status_code == 422
    send(answers(range(5), 300))
    code = send(answers(range(study.trials), 500)).json()["code"]
    assert send(answers([study.trials])).status_code == 422
    stored = store.read()
    assert (stored.participants, stored.codes) == (["one"], [code])
    assert stored.pressed_ms.tolist() == [[300] * 5 + [500] * (study.trials - 5)]


def test_an_abandoned_sequence_is_given_out_again(store, study, monkeypatch):
    players = [store.join(name) for name in "abc"]
    for player in (players[0], players[2]):
        store.record(player, [(study.trials - 1, 0, 600, 800, None, 1)])
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert [store.join(name).sequence for name in "de"] == [1, 3]


@pytest.mark.parametrize(
    "path",
    ["study.json", "responses.sqlite", picture_file(0), "%2e%2e/api.py", "docs", "openapi.json"],
)
def test_only_the_game_is_served(client, path):
    assert client.get(f"/{path}").status_code == 404


def test_bad_requests_are_refused_and_store_nothing(client, store):
    assert client.get("/api/pictures").status_code == 403
    for participant in ("someone@example.org", "=1+1", "", "a" * 65, "a\n"):
        assert client.post("/api/join", json={"participant": participant}).status_code == 422
    assert client.post("/api/join", content=b" " * 64_001).status_code == 413
    assert client.post("/api/join", content=iter([b"{}"])).status_code == 411
    assert not store.read().participants
    headers = join(client, "one") | {"content-type": "application/json"}
    for body in (b'[{"trial": 0, "onset_ms": NaN}]', b"[", b"", b'[{"trial": -1, "onset_ms": 0}]'):
        assert client.post("/api/answers", content=body, headers=headers).status_code == 422


def test_a_flood_is_limited_without_slowing_a_player(client, monkeypatch):
    monkeypatch.setattr("scube_study.guard.monotonic", lambda: 0)
    player = join(client, "one")
    statuses = [client.get("/nothing").status_code for _ in range(600)]
    assert statuses == [404] * 599 + [429]
    assert client.post("/api/answers", json=[], headers=player).status_code == 200
    monkeypatch.setattr("scube_study.guard.monotonic", lambda: 1)
    assert client.get("/").status_code == 200


def test_fifty_players_lose_nothing_though_the_server_is_killed(serve, study):
    server, address = serve()
    halfway, restarted = Event(), Event()

    def play(number):
        player = join(client, f"p{number}")
        for first in range(0, study.trials, 16):
            body = answers(range(first, min(first + 16, study.trials)), number)
            try:
                reply = client.post("/api/answers", json=body, headers=player)
            except httpx.TransportError:  # only this batch is sent again
                assert restarted.wait(60)
                reply = client.post("/api/answers", json=body, headers=player)
            joined.add(number)
            if len(joined) == 50:
                halfway.set()
        return reply.json()["code"]

    joined = set()
    limits = httpx.Limits(max_keepalive_connections=0)
    with (
        httpx.Client(base_url=address, timeout=60, limits=limits, trust_env=False) as client,
        ThreadPoolExecutor(50) as pool,
    ):
        assert client.get("/", headers={"host": "example.org"}).status_code == 400
        codes = pool.map(play, range(50))
        assert halfway.wait(60)
        server.kill()
        server.wait()
        serve(address.rpartition(":")[2])
        restarted.set()
        codes = set(codes)
    with closing(Store(study)) as store:
        stored = store.read()
    assert codes == set(stored.codes)
    assert sorted(stored.sequences) == list(range(50))
    assert (stored.pressed_ms == np.array([[int(each[1:])] for each in stored.participants])).all()
