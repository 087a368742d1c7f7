"""The commands that make a detector of faces, skin and text."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scube.cli import options
from scube.cli.models.shared import (
    CheckEvery,
    Licence,
    Photos,
    Pretrained,
    RandomSeed,
    Run,
    Steps,
    TrainedRun,
    claim,
    export,
    exporter,
    make_schedule,
    train,
    trainer_module,
)
from scube.cli.output import note


@train.command("detector")
def train_detector(
    photos: Photos,
    labels: Annotated[
        Path, Option(help="A PNG for each photo: red on faces, green on skin, blue on text.")
    ],
    run: Run,
    empty: Annotated[
        list[Path] | None, Option(help="A folder of photos without people or words; repeatable.")
    ] = None,
    fonts: Annotated[
        list[Path] | None,
        Option(help="A folder of fonts for drawn text; repeatable.  [default: Pillow's one font]"),
    ] = None,
    steps: Steps = 6000,
    check_every: CheckEvery = 500,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a detector of faces, skin and text."""
    schedule = make_schedule(steps, check_every, random_seed)
    overlap = trainer_module("detector.trainer").train_detector(
        photos, labels, empty or [], fonts or [], run, schedule, pretrained, device
    )
    note(f"Validation overlap {overlap:.2f}. Next: scube export detector {run} -o detector.onnx")


@export.command("detector")
def export_detector(
    run: TrainedRun,
    output: options.Output,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained detector, checked against PyTorch."""
    exporter("attention").export_detector(
        run, claim(output, overwrite), **options.given(licence=licence)
    )
