"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import scube

if TYPE_CHECKING:
    from scube.pipeline import Pipeline

File = Annotated[Path, Argument(metavar="FILE", help="A photo.")]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what exists.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Report = Annotated[Path | None, Option(help="Also write the results to this CSV file.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster (the dask extra).")
]

Scorers = Annotated[
    list[str] | None,
    Option(
        "--scorer",
        metavar="NAME[=WEIGHT]",
        help="A scorer's name or .onnx file. Repeat it to combine several.",
    ),
]
Goal = Annotated[str, Option(metavar="raise|lower", help="Which way to move the score.")]
Stylizer = Annotated[str | None, Option(metavar="NAME", help="Render with this stylizer.")]
Selector = Annotated[
    str | None, Option(metavar="NAME", help="s-cube, average, exhaustive, or an .onnx file.")
]
Saliency = Annotated[
    str | None, Option(metavar="NAME", help="learned, itti, cross-layer, or an .onnx file.")
]
Detector = Annotated[
    str | None, Option(metavar="NAME", help="What finds faces and text: a name or an .onnx file.")
]
Seeds = Annotated[
    list[str] | None,
    Option(
        metavar="CHOICE",
        help="Seed names, tags or pack folders, repeated or with commas. "
        "`default` is the built-in seeds.",
    ),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda|PROVIDER", help="Where the models run.")]
Threads = Annotated[int | None, Option(help="Cores to use.  [default: all]")]

KeepColours = Annotated[
    bool, Option("--keep-colours", "--keep-colors", help="Change only light and strokes.")
]
Protect = Annotated[
    list[str] | None,
    Option(
        metavar="WHAT",
        help="Spare the subject, faces, skin or text, a box as LEFT,TOP,RIGHT,BOTTOM in pixels, "
        "or the white parts of a mask's file. It can be repeated.",
    ),
]
KeepPrivate = Annotated[bool, Option("--keep-private", help="Keep GPS and serial numbers.")]
MinFidelity = Annotated[
    float | None, Option(help="The least content to keep, from 0 to 1.  [default: 0.6]")
]


def given(**settings: Any) -> dict[str, Any]:
    """The options that were set, so that the SDK's defaults apply to the others."""
    return {name: value for name, value in settings.items() if value is not None}


def build_pipeline(
    scorers: list[str] | None = None, seeds: list[str] | None = None, **settings: Any
) -> Pipeline:
    weights = dict(_weighted(each) for each in scorers or [])
    return scube.Pipeline(scorer=weights or None, seeds=seed_choices(seeds), **settings)


def seed_choices(seeds: list[str] | None) -> list[str] | None:
    parts = [[each] if each and Path(each).is_dir() else each.split(",") for each in seeds or []]
    return [part.strip() for each in parts for part in each] or None


def _weighted(choice: str) -> tuple[str, float]:
    name, separator, weight = choice.rpartition("=")
    if not separator or choice.lower().endswith(".onnx"):
        return choice, 1.0
    try:
        return name, float(weight)
    except ValueError:
        raise scube.InputError(f"--scorer {choice}: the weight must be a number") from None
