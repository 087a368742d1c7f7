"""The HTTP API. It calls only scube's public API."""

import asyncio
from collections.abc import Sequence

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

import scube
from scube_studio.api import edits, photos, seeds
from scube_studio.catalogue import Catalogue
from scube_studio.guard import LocalOnly
from scube_studio.photos import Photos
from scube_studio.pictures import EXAMPLE


def create_app(packs: Sequence[str] | None = None, device: str = "auto") -> FastAPI:
    # FastAPI's own documentation pages load scripts from the network.
    app = FastAPI(title="scube studio", version=scube.__version__, docs_url=None, redoc_url=None)
    app.state.catalogue = Catalogue(packs or (), device)
    app.state.photos = Photos(app.state.catalogue.pipeline())
    app.state.receiving = asyncio.Semaphore(4)
    app.state.searching = {name: asyncio.Lock() for name in app.state.catalogue.scorers}
    app.add_middleware(LocalOnly)
    app.add_exception_handler(scube.ScubeError, _in_words)
    app.add_exception_handler(RequestValidationError, _in_words)
    for part in (photos, edits, seeds):
        app.include_router(part.router, prefix="/api")
    app.mount("/", StaticFiles(directory=EXAMPLE.parent, html=True))
    return app


def _in_words(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = [f"{each['loc'][:2][-1]}: {each['msg']}" for each in error.errors()]
        return JSONResponse({"detail": "; ".join(problems)}, 422)
    return JSONResponse({"detail": str(error)}, 400)
