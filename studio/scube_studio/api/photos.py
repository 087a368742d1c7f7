"""Routes about photos as they are: opening, viewing and comparing them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

import scube
from scube_studio import pictures, schemas
from scube_studio.api.shared import FILE_BODY, FileName, Settings, Studio, receive
from scube_studio.catalogue import DEFAULT_SCORER

View = Literal["original", "small", "attention", "memorability", "protected"]

router = APIRouter()


@router.post("/photos", openapi_extra=FILE_BODY)
async def add_photo(
    request: Request, studio: Studio, name: FileName = "photo"
) -> schemas.PhotoInfo:
    """Hold a photo in memory. The body is the file's bytes."""
    upload = await receive(request, studio.photos.add, name)
    width, height = upload.size
    return schemas.PhotoInfo(id=upload.id, name=upload.name, width=width, height=height)


@router.get("/photos/{photo}/frame")
def frame(photo: str, studio: Studio, settings: Settings) -> schemas.FrameInfo:
    """The photo at screen size, cropped to `aspect`."""
    _, shown = studio.open(photo, settings)
    return schemas.FrameInfo(
        image=pictures.data_url(shown.scene.photo.image),
        box=shown.edit.crop or (0, 0, *shown.size),
        cut=list(shown.cut),
    )


@router.get("/photos/{photo}/view/{view}", response_class=Response)
def view(photo: str, view: View, studio: Studio, settings: Settings) -> Response:
    """The photo plain, or showing where people look, what moves its score or what is protected."""
    pipeline, shown = studio.open(photo, settings)
    draw = {
        "original": lambda: shown.scene.photo.image,
        "small": lambda: pictures.thumbnail(shown.scene.photo.image),
        "attention": lambda: pipeline.explain(shown.scene).attention_image,
        "memorability": lambda: pipeline.explain(shown.scene).influence_image,
        "protected": lambda: pictures.protected(pipeline, shown),
    }
    return pictures.encoded(draw[view]())


@router.get("/comparison")
def comparison(
    studio: Studio,
    photos: Annotated[list[str], Query(alias="photo", max_length=16)],
    scorer: str = DEFAULT_SCORER,
) -> list[schemas.Compared]:
    """Several photos as they are, best first."""
    scenes = [studio.open(each, schemas.Settings())[1].scene for each in photos]
    ids = {f"image {place}": each for place, each in enumerate(photos)}
    records = scube.compare(scenes, pipeline=studio.catalogue.pipeline(scorer))
    for record in records:
        if "error" in record:
            raise scube.InputError(record["error"])
    return [schemas.Compared(id=ids[record["file"]], **record) for record in records]
