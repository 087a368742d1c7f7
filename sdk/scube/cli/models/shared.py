"""The groups `scube train`, `scube fit` and `scube export`, and the options that they share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from scube.errors import require
from scube.files import refuse_existing

train = typer.Typer(
    help="Train models (most need the train extra). Run a command again to resume it.",
    no_args_is_help=True,
)
fit = typer.Typer(help="Fit small models without PyTorch (the fit extra).", no_args_is_help=True)
export = typer.Typer(help="Write ONNX files and deployment bundles.", no_args_is_help=True)

Run = Annotated[Path, Option("--output", "-o", help="The run's folder, for its checkpoint.")]
TrainedRun = Annotated[Path, Argument(metavar="RUN", help="The folder that `scube train` wrote.")]
Rated = Annotated[
    list[Path],
    Argument(help="LaMem's folder, MemCat's, or a folder with a CSV of file and score."),
]
Photos = Annotated[list[Path], Argument(metavar="PHOTOS", help="Folders of photos.")]
PhotoFolders = Annotated[list[Path], Option("--photos", help="A folder of photos; repeatable.")]
Steps = Annotated[int, Option(min=1, help="Optimiser steps.")]
CheckEvery = Annotated[int, Option(min=1, help="Steps between checkpoints and validations.")]
RandomSeed = Annotated[int, Option(min=0, help="Makes the run repeatable.")]
Pretrained = Annotated[bool, Option(help="Start from weights downloaded from huggingface.co.")]
Omega = Annotated[float, Option(min=0, max=1, help="The share of photo-seed pairs to measure.")]
Backbone = Annotated[str, Option(help="A timm model.")]
Licence = Annotated[str | None, Option(help="The terms to record in the model.")]

MOBILENET = "mobilenetv3_large_100.ra_in1k"


def trainer_module(module: str, extra: str = "train") -> Any:
    return require(f"scube_training.{module}", extra)


def make_schedule(steps: int, check_every: int, random_seed: int) -> Any:
    return trainer_module("runs").Schedule(
        steps=steps, check_every=check_every, random_seed=random_seed
    )


def find_photos(folders: list[Path], *splits: str) -> list[Path]:
    return trainer_module("datasets", "fit").find_photos(folders, *splits)


def claim(output: Path, overwrite: bool) -> Path:
    if not overwrite:
        refuse_existing(output)
    return output


def exporter(module: str, extra: str = "train") -> Any:
    return require(f"scube_export.{module}", extra)
