"""Routes about the scorers and seeds on offer."""

from fastapi import APIRouter, Request, Response

import scube
from scube_studio import pictures, schemas
from scube_studio.api.shared import FILE_BODY, FileName, Studio, attachment, receive
from scube_studio.catalogue import PACK, Catalogue
from scube_studio.guard import MAX_UPLOAD_BYTES

router = APIRouter()


@router.get("/scorers")
def scorers(studio: Studio) -> list[str]:
    """The installed scorers."""
    return list(studio.catalogue.scorers)


@router.get("/catalogue")
def listing(studio: Studio) -> schemas.Listing:
    """Every scorer and seed, with those that compete only when they are asked for."""
    catalogue = studio.catalogue
    return schemas.Listing(
        scorers=[schemas.ScorerInfo(name=n, problem=p) for n, p in catalogue.scorers.items()],
        seeds=[_listed(catalogue, seed) for seed in catalogue.seeds],
        max_upload_bytes=MAX_UPLOAD_BYTES,
    )


@router.post("/seeds", openapi_extra=FILE_BODY)
async def add_seed(request: Request, studio: Studio, name: FileName) -> schemas.SeedInfo:
    """Make a seed from a picture or a LUT. It lasts until the studio stops."""
    return schemas.SeedInfo.of(await receive(request, studio.catalogue.add, name))


@router.delete("/seeds", status_code=204)
def remove_seed(studio: Studio, seed: str) -> None:
    """Forget an added seed."""
    studio.catalogue.remove(seed)


@router.get("/swatch", response_class=Response)
def swatch(studio: Studio, seed: str) -> Response:
    """A small picture of the seed's texture or colours."""
    pipeline = studio.catalogue.pipeline()
    return pictures.encoded(pictures.swatch(pipeline, pipeline.seed(seed)))


@router.get("/pack", response_class=Response)
def pack(studio: Studio) -> Response:
    """The added seeds as a zipped seed pack."""
    return attachment(studio.catalogue.zipped_pack(), f"{PACK}.zip", "application/zip")


def _listed(catalogue: Catalogue, seed: scube.Seed) -> schemas.ListedSeed:
    groups = {
        "added": seed in catalogue.added,
        "photographic": "photographic" in seed.tags,
        "painting": seed.stylizer == "painter",
    }
    group = next((name for name in groups if groups[name]), "other")
    return schemas.ListedSeed.of(seed, group=group, tags=seed.tags, fingerprint=seed.fingerprint)
