"""Routes that suggest, preview and download the edits of one photo."""

import json
from collections.abc import AsyncIterator
from contextlib import nullcontext
from dataclasses import replace
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from PIL import Image

import scube
from scube_studio import pictures, schemas, suggesting
from scube_studio.api.shared import Settings, Studio, attachment
from scube_studio.catalogue import DEFAULT_SCORER
from scube_studio.photos import FULL_SIZE_WORK
from scube_studio.recipes import Recipe

Edit = Annotated[schemas.EditQuery, Query()]

router = APIRouter(prefix="/photos/{photo}")


async def _take_turns(request: Request) -> AsyncIterator[None]:
    """A slow scorer's search can't be stopped, so those that nobody waits for never start."""
    scorer = request.query_params.get("scorer", DEFAULT_SCORER)
    async with request.app.state.searching.get(scorer, nullcontext()):
        if await request.is_disconnected():
            raise HTTPException(408, "The request was withdrawn.")
        yield


@router.get("/suggestions", dependencies=[Depends(_take_turns)])
def suggestions(photo: str, studio: Studio, settings: Settings) -> schemas.Suggestions:
    """A few good edits that differ from each other, best first."""
    pipeline, frame = studio.open(photo, settings)
    cards = [_card(pipeline, each) for each in suggesting.suggest(pipeline, frame)]
    before = pipeline.assess(frame.scene)
    return schemas.Suggestions(
        score=before.score,
        familiar=before.familiar,
        margin=pipeline.margin(frame.scene),
        best=next((card.seed for card in cards if card.enough), None),
        suggestions=cards,
    )


@router.get("/card")
def card(photo: str, studio: Studio, query: Annotated[schemas.SeedQuery, Query()]) -> schemas.Card:
    """One seed at its best strength, with the figures that its preview will have."""
    pipeline, frame = studio.open(photo, query)
    return _card(pipeline, suggesting.offer(pipeline, frame, query.seed))


@router.get("/order")
def order(photo: str, studio: Studio, settings: Settings) -> list[str]:
    """The names of the competing seeds, the most promising first. It tries none, so it is quick."""
    return [seed.name for seed in suggesting.by_promise(*studio.open(photo, settings))]


@router.get("/ranking")
def ranking(photo: str, studio: Studio, settings: Settings) -> list[schemas.RankedSeed]:
    """Every competing seed, by the gain that is forecast without `keep_colours` and `protect`."""
    pipeline, frame = studio.open(photo, settings)
    ranked = pipeline.rank(frame.scene)
    return [schemas.RankedSeed.of(pipeline.seed(seed), gain=gain) for seed, gain in ranked]


@router.get("/preview")
def preview(photo: str, studio: Studio, query: Edit) -> schemas.Preview:
    """One edit at screen size, with its scores and the lines that reproduce it."""
    result, recipe = _applied(photo, studio, query), _recipe(photo, studio, query)
    return schemas.Preview(
        image=pictures.data_url(result.image),
        score_before=result.score_before,
        score_after=result.score_after,
        fidelity=result.fidelity,
        edit=json.loads(recipe.edit.to_json()),
        file=recipe.output,
        command=recipe.shell,
        powershell=recipe.powershell,
        python=recipe.python,
    )


@router.get("/thumbnail", response_class=Response)
def thumbnail(photo: str, studio: Studio, query: Edit) -> Response:
    """One edit as a small picture."""
    return pictures.encoded(pictures.thumbnail(_applied(photo, studio, query).image))


@router.get("/download", response_class=Response)
def download(photo: str, studio: Studio, query: Edit) -> Response:
    """The file that `scube stylize` writes. `Scube-Dropped` lists what it lacks, such as HDR."""
    recipe = _recipe(photo, studio, query)
    with FULL_SIZE_WORK:
        result = studio.catalogue.pipeline().apply(studio.photos.whole(recipe.upload), recipe.edit)
        dropped = result.save(file := BytesIO(), recipe.upload.suffix)
    media_type = Image.MIME.get(str(result.original.format))
    response = attachment(file.getvalue(), recipe.output, media_type)
    response.headers["Scube-Dropped"] = ", ".join(dropped)
    return response


def _applied(photo: str, studio: Studio, query: schemas.EditQuery) -> scube.Result:
    pipeline, frame = studio.open(photo, query)
    return pipeline.apply(frame.scene, scube.Edit(query.seed, query.strength, **frame.options))


def _recipe(photo: str, studio: Studio, query: schemas.EditQuery) -> Recipe:
    pipeline, frame = studio.open(photo, query)
    edit = replace(frame.edit, seed=query.seed, strength=query.strength)
    seed = None if query.seed is None else pipeline.seed(query.seed)
    source = studio.catalogue.added.get(seed) if seed else None
    return Recipe(studio.photos.get(photo), edit, seed, source, studio.catalogue.packs)


def _card(pipeline: scube.Pipeline, offer: suggesting.Offer) -> schemas.Card:
    result = offer.result
    return schemas.Card.of(
        pipeline.seed(str(result.seed)),
        gain=result.gain,
        strength=result.strength,
        fidelity=result.fidelity,
        passes=offer.passes,
        enough=offer.enough,
        image=pictures.data_url(pictures.thumbnail(result.image)),
    )
