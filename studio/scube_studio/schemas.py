"""The API's requests and responses. They also make its OpenAPI schema."""

from typing import Any

from pydantic import BaseModel, Field

import scube


class Settings(BaseModel):
    scorer: str = "memorability"
    keep_colours: bool = False
    protect: bool = Field(False, description="Spare what people look at.")

    @property
    def options(self) -> dict[str, Any]:
        return {"keep_colours": self.keep_colours, "protect": "subject" if self.protect else None}


class EditQuery(Settings):
    seed: str
    strength: float = Field(1.0, ge=0, le=1)


class PhotoInfo(BaseModel):
    id: str
    name: str
    width: int
    height: int


class SeedInfo(BaseModel):
    seed: str
    title: str
    artist: str

    @classmethod
    def of(cls, seed: scube.Seed, **figures: float) -> Any:
        title, artist = seed.credit.get("title", seed.name), seed.credit.get("artist", "")
        return cls(seed=seed.name, title=title, artist=artist, **figures)


class RankedSeed(SeedInfo):
    gain: float = Field(description="Predicted.")


class Suggestion(RankedSeed):
    strength: float
    fidelity: float = Field(description="An estimate of the content kept.")


class Suggestions(BaseModel):
    score: float
    best: str | None = Field(description="Null when the photo is best left alone.")
    suggestions: list[Suggestion]


class Preview(BaseModel):
    image: str = Field(description="A data URL.")
    score_before: float
    score_after: float
    fidelity: float
    command: str
    python: str
