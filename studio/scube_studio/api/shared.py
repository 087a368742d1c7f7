"""What several routes take from a request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

import scube
from scube_studio import schemas
from scube_studio.catalogue import Catalogue
from scube_studio.guard import read_upload
from scube_studio.photos import Frame, Photos

FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


@dataclass(frozen=True)
class _Studio:
    catalogue: Catalogue
    photos: Photos

    def open(self, photo: str, settings: schemas.Settings) -> tuple[scube.Pipeline, Frame]:
        frame = self.photos.frame(self.photos.get(photo), settings.edit, settings.aspect)
        return self.catalogue.pipeline(settings.scorer), frame


async def _studio(request: Request) -> _Studio:
    return _Studio(request.app.state.catalogue, request.app.state.photos)


Studio = Annotated[_Studio, Depends(_studio)]
Settings = Annotated[schemas.Settings, Query()]
FileName = Annotated[str, Query(max_length=255, description="Only a label; never opened.")]


async def receive[Added](request: Request, add: Callable[[bytes, str], Added], name: str) -> Added:
    async with request.app.state.receiving:
        return await run_in_threadpool(add, await read_upload(request), name)


def attachment(content: bytes, name: str, media_type: Any) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type=media_type)
