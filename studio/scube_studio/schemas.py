"""The API's requests and responses. They also make its OpenAPI schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

import scube
from scube_studio.catalogue import DEFAULT_SCORER

Box = tuple[int, int, int, int]
DataUrl = Annotated[str, Field(description="A picture, as a data URL.")]
Gain = Annotated[float, Field(description="Predicted.")]
Fidelity = Annotated[float, Field(description="An estimate of the content kept.")]

# The SDK would take any other text for the path of a mask.
_Region = Annotated[str, Field(pattern=r"^(subject|faces|skin|text|(\d{1,9},){3}\d{1,9})$")]


class Settings(BaseModel):
    scorer: str = DEFAULT_SCORER
    keep_colours: bool = False
    protect: list[_Region | bool] = Field(
        default=[],
        max_length=64,
        description="subject (or true), faces, skin, text, or a box as left,top,right,bottom.",
    )
    aspect: str | None = Field(
        default=None, max_length=20, description="Crops to a shape such as 4:5."
    )

    @property
    def edit(self) -> scube.Edit:
        regions = ["subject" if each is True else each for each in self.protect if each]
        return scube.Edit(keep_colours=self.keep_colours, protect=regions)


class SeedQuery(Settings):
    seed: str


class EditQuery(Settings):
    seed: str | None = Field(None, description="Without one, the look stays as it is.")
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
    def of(cls, seed: scube.Seed, **more: Any) -> Any:
        title, artist = seed.credit.get("title", seed.name), seed.credit.get("artist", "")
        return cls(seed=seed.name, title=title, artist=artist, **more)


class ListedSeed(SeedInfo):
    group: Literal["added", "painting", "photographic", "other"]
    tags: list[str]
    fingerprint: str = Field(description="Changes when the look does.")


class ScorerInfo(BaseModel):
    name: str
    problem: str | None = Field(description="Why it can't be used.")


class Listing(BaseModel):
    scorers: list[ScorerInfo]
    seeds: list[ListedSeed]
    max_upload_bytes: int


class FrameInfo(BaseModel):
    image: DataUrl
    box: Box = Field(description="The part of the photo that is shown.")
    cut: list[str] = Field(description="What the crop can't keep whole.")


class RankedSeed(SeedInfo):
    gain: Gain


class Card(RankedSeed):
    strength: float
    fidelity: Fidelity
    passes: bool = Field(description="False if no strength that was tried passes the floors.")
    enough: bool = Field(description="Whether the edit is worth making.")
    image: DataUrl


class Suggestions(BaseModel):
    score: float
    familiar: bool | None = Field(description="False if the scorer doesn't know such pictures.")
    margin: float = Field(description="The gain that an edit needs to be worth making.")
    best: str | None = Field(description="Null when the photo is best left alone.")
    suggestions: list[Card]


class Preview(BaseModel):
    image: DataUrl
    score_before: float
    score_after: float
    fidelity: Fidelity
    edit: dict[str, Any] = Field(description="For `scube.Edit.from_json`, at full size.")
    file: str = Field(description="The download's name.")
    command: str
    powershell: str
    python: str


class Compared(BaseModel):
    id: str
    score: float
    chance: float | None = Field(description="That people remember it better than the next one.")
    too_close: bool | None
    familiar: bool | None
    flags: list[str] = Field(description="Faults that the score ignores, such as blur.")
