"""The HTTP API. It calls only scube's public API."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from PIL import Image

import scube
from scube_studio import recipes, schemas
from scube_studio.guard import local_only, read_upload
from scube_studio.workspace import Upload, Workspace

STATIC = Path(__file__).parent / "static"

_SUGGESTIONS = 4
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}

router = APIRouter(prefix="/api")


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Studio = Annotated[Workspace, Depends(_workspace)]


def _upload(photo: str, studio: Studio) -> Upload:
    return studio.photo(photo)


Photo = Annotated[Upload, Depends(_upload)]
Settings = Annotated[schemas.Settings, Query()]
Edit = Annotated[schemas.EditQuery, Query()]
FileName = Annotated[str, Query(max_length=255, description="Only a label; never opened.")]


@router.get("/scorers")
def scorers(studio: Studio) -> list[str]:
    """The installed scorers."""
    return studio.scorers()


@router.post("/photos", openapi_extra=_FILE_BODY)
async def add_photo(
    request: Request, studio: Studio, name: FileName = "photo"
) -> schemas.PhotoInfo:
    """Hold a photo in memory. The body is the file's bytes."""
    key, upload = await _receive(request, studio.add_photo, name)
    return schemas.PhotoInfo(id=key, name=upload.name, width=upload.size[0], height=upload.size[1])


@router.post("/seeds", openapi_extra=_FILE_BODY)
async def add_seed(request: Request, studio: Studio, name: FileName) -> schemas.SeedInfo:
    """Make a seed from a picture or a .cube LUT. It lasts until the studio stops."""
    return schemas.SeedInfo.of(await _receive(request, studio.add_seed, name))


@router.get("/photos/{photo}/suggestions")
def suggestions(upload: Photo, studio: Studio, settings: Settings) -> schemas.Suggestions:
    """The best few edits, best first."""
    pipeline = studio.pipeline(settings.scorer)
    result = pipeline.enhance(upload.preview, top=_SUGGESTIONS, **settings.options)
    found = [
        schemas.Suggestion.of(
            pipeline.seed(each.seed), gain=each.gain, strength=each.strength, fidelity=each.fidelity
        )
        for each in [result, *result.alternatives]
        if each.seed
    ]
    return schemas.Suggestions(score=result.score_before, best=result.seed, suggestions=found)


@router.get("/photos/{photo}/ranking")
def ranking(
    upload: Photo, studio: Studio, scorer: str = "memorability"
) -> list[schemas.RankedSeed]:
    """Every seed, by predicted gain."""
    pipeline = studio.pipeline(scorer)
    ranked = pipeline.rank(upload.preview)
    return [schemas.RankedSeed.of(pipeline.seed(seed), gain=gain) for seed, gain in ranked]


@router.get("/photos/{photo}/preview")
def preview(upload: Photo, studio: Studio, edit: Edit) -> schemas.Preview:
    """One edit at screen size, with its scores and the lines that reproduce it."""
    pipeline = studio.pipeline(edit.scorer)
    result = pipeline.apply(upload.preview, edit.seed, edit.strength, **edit.options)
    picture = _picture(result.image)
    recipe = (upload, edit, studio.seed_choices, studio.seed_files.get(edit.seed))
    return schemas.Preview(
        image=f"data:{picture.media_type};base64,{base64.b64encode(picture.body).decode()}",
        score_before=result.score_before,
        score_after=result.score_after,
        fidelity=result.fidelity,
        command=recipes.command(*recipe),
        python=recipes.python(*recipe),
    )


@router.get("/photos/{photo}/thumbnail", response_class=Response)
def thumbnail(upload: Photo, studio: Studio, edit: Edit) -> Response:
    """One edit as a small picture."""
    pipeline = studio.pipeline()
    return _picture(pipeline.stylize(upload.thumbnail, edit.seed, edit.strength, **edit.options))


@router.get("/photos/{photo}/view/{view}", response_class=Response)
def view(
    upload: Photo,
    studio: Studio,
    view: Literal["original", "attention", "memorability"],
    scorer: str = "memorability",
) -> Response:
    """The photo at screen size: plain, under where people look, or under what moves its score."""
    if view == "original":
        return _picture(upload.preview.image)
    explanation = studio.pipeline(scorer).explain(upload.preview)
    is_attention = view == "attention"
    return _picture(explanation.attention_image if is_attention else explanation.influence_image)


@router.get("/photos/{photo}/download", response_class=Response)
def download(upload: Photo, studio: Studio, edit: Edit) -> Response:
    """The file that `scube stylize` writes for these settings."""
    with studio.full_size_work:
        result = studio.pipeline().apply(upload.content, edit.seed, edit.strength, **edit.options)
        result.save(file := BytesIO(), upload.suffix)
    disposition = f"attachment; filename*=UTF-8''{quote(upload.output_name, safe='')}"
    media_type = Image.MIME.get(str(result.original.format))
    return Response(
        file.getvalue(), headers={"Content-Disposition": disposition}, media_type=media_type
    )


async def _receive(request: Request, add: Callable[[bytes, str], Any], name: str) -> Any:
    async with request.app.state.receiving:
        return await run_in_threadpool(add, await read_upload(request), name)


def _picture(image: Image.Image) -> Response:
    format = "PNG" if image.mode == "RGBA" else "JPEG"
    image.save(file := BytesIO(), format, quality=92, subsampling=0, compress_level=1)
    return Response(file.getvalue(), media_type=Image.MIME[format])


def _in_words(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = [f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()]
        return JSONResponse({"detail": "; ".join(problems)}, 422)
    return JSONResponse({"detail": str(error)}, 400)


def create_app(seeds: Sequence[str] | None = None, device: str = "auto") -> FastAPI:
    # FastAPI's own documentation pages load scripts from the network.
    app = FastAPI(title="scube studio", version=scube.__version__, docs_url=None, redoc_url=None)
    app.state.workspace = Workspace(seeds, device)
    app.state.receiving = asyncio.Semaphore(4)
    app.middleware("http")(local_only)
    app.add_exception_handler(scube.ScubeError, _in_words)
    app.add_exception_handler(RequestValidationError, _in_words)
    app.include_router(router)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
