"""The commands that make a SaliencyModel."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import (
    MOBILENET,
    Backbone,
    CheckEvery,
    Licence,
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


@train.command("saliency")
def train_saliency(
    fixations: Annotated[list[Path], Argument(help="Folders with images/ and fixations.csv.")],
    run: Run,
    masks: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="PHOTOS MASKS", help="Folders of photos and their subjects' masks."),
    ] = None,
    backbone: Backbone = MOBILENET,
    steps: Steps = 1500,
    check_every: CheckEvery = 150,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a saliency model on human fixations."""
    schedule = make_schedule(steps, check_every, random_seed)
    nss = trainer_module("saliency.trainer").train_saliency(
        fixations, masks, run, schedule, backbone, pretrained, device
    )
    note(f"Validation NSS {nss:.2f}. Next: scube export saliency {run} -o saliency.onnx")


@export.command("saliency")
def export_saliency(
    run: TrainedRun,
    output: options.Output,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained saliency model, checked against PyTorch."""
    exporter("attention").export_saliency(
        run, claim(output, overwrite), **options.given(licence=licence)
    )
