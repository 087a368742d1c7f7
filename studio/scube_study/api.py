"""The game over HTTP. It can send the page, the consent text and a player's pictures; no more."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, FastAPI, Header, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from scube import InputError
from scube_study import design
from scube_study.guard import Allowance, Guard, address_of
from scube_study.store import Player, Store
from scube_study.study import CONSENT, Study, picture_file

Milliseconds = Annotated[float, Field(ge=0, le=1e14)]

_ID_RULE = "A participant id may hold only letters, digits, - and _, and at most 64 of them."


class Joining(BaseModel):
    participant: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")  # an email address doesn't fit


class Answer(BaseModel):
    """A trial that has only begun has just its number and its onset."""

    trial: int = Field(ge=0)
    onset_ms: Milliseconds
    shown_ms: Milliseconds | None = None
    gap_ms: Milliseconds | None = None
    pressed_ms: Milliseconds | None = None
    focused: bool | None = None


def create_app(study: Study, store: Store, code: str | None = None) -> FastAPI:
    """The handlers are async, so that one thread has the store to itself."""
    consent = _read_consent(study.folder / CONSENT)
    files = {
        each: study.folder / picture_file(each) for each in np.unique(study.sequences).tolist()
    }
    picture_bytes = max(file.stat().st_size for file in files.values())
    newcomers, downloads = Allowance(120, 0.5), Allowance(10, 0.05)

    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, is_player=lambda token: store.find(token=token) is not None)

    @app.exception_handler(RequestValidationError)
    async def refuse(request: Request, error: RequestValidationError) -> JSONResponse:
        joining = request.url.path == "/api/join"
        return JSONResponse({"detail": _ID_RULE if joining else "The request is not valid."}, 422)

    async def known(x_player: Annotated[str, Header()] = "") -> Player:
        if player := store.find(token=x_player):
            return player
        raise HTTPException(403, "This game is not known here.")

    def place_of(player: Player) -> dict[str, Any]:
        trial = store.next_trial(player)
        return {"next": trial, "code": (code or player.code) if trial == study.trials else None}

    @app.get("/api/study")
    async def describe() -> dict[str, Any]:
        return {
            "id": study.id,
            "consent": consent,
            "trials": study.trials,
            "show_ms": study.show_ms,
            "gap_ms": study.gap_ms,
            "picture_bytes": picture_bytes,
            "practice": study.repeats[0, : len(design.PRACTICE)].tolist(),
        }

    @app.post("/api/join")
    async def join(joining: Joining, request: Request) -> dict[str, str]:
        if not (player := store.find(participant=joining.participant)):
            newcomers.spend(address_of(request.scope))
            player = store.join(joining.participant)
        return {"token": player.token}

    @app.get("/api/pictures")
    async def pictures(player: Annotated[Player, Depends(known)]) -> StreamingResponse:
        """One nameless download, in which every trial takes the same number of bytes."""
        downloads.spend(player.token)

        def padded() -> Iterator[bytes]:
            for picture in study.sequences[player.sequence]:
                jpeg = files[picture].read_bytes()
                yield jpeg + os.urandom(picture_bytes - len(jpeg))

        length = {"Content-Length": str(study.trials * picture_bytes)}
        return StreamingResponse(padded(), headers=length, media_type="application/octet-stream")

    @app.post("/api/answers")
    async def answer(
        answers: list[Answer], player: Annotated[Player, Depends(known)]
    ) -> dict[str, Any]:
        reached = store.next_trial(player)
        for trial in sorted(each.trial for each in answers):
            if trial > min(reached, study.trials - 1):
                raise HTTPException(422, "That trial has not been reached.")
            reached = max(reached, trial + 1)
        rows = [
            (a.trial, a.onset_ms, a.shown_ms, a.gap_ms, a.pressed_ms, a.focused) for a in answers
        ]
        store.record(player, rows)
        return place_of(player)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _read_consent(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
