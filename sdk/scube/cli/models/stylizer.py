"""The commands that make a Stylizer."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import (
    CheckEvery,
    PhotoFolders,
    Pretrained,
    RandomSeed,
    Run,
    Steps,
    TrainedRun,
    claim,
    export,
    find_photos,
    make_schedule,
    train,
    trainer_module,
)
from scube.cli.output import note
from scube.errors import require


@train.command("stylizer")
def train_stylizer(
    paintings: Annotated[Path, Argument(help="A folder, with an optional paintings.csv.")],
    photos: PhotoFolders,
    run: Run,
    only: Annotated[Path | None, Option(help="A text file naming the paintings to use.")] = None,
    alpha: Annotated[float, Option(min=0, help="The style loss's weight, α.")] = 2.0,
    steps: Steps = 400,
    loss_network: Annotated[str, Option(help="One of timm's plain VGGs.")] = "vgg16.tv_in1k",
    check_every: CheckEvery = 200,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train one feed-forward network, and a seed for each painting."""
    trainer = trainer_module("stylizer.trainer")
    trainer.train_stylizer(
        trainer_module("paintings").read_paintings(paintings, only),
        find_photos(photos, "train"),
        run,
        make_schedule(steps, check_every, random_seed),
        trainer.StylizerSettings(
            alpha=alpha,
            loss_network=loss_network,
            pretrained=pretrained,
            device=device,
        ),
    )
    note(f"Next: scube export stylizer {run} -o my-seeds")


@train.command("seeds")
def train_seeds(
    pack: Annotated[Path, Argument(help="A pack of painting seeds.")],
    names: Annotated[list[str], Argument(metavar="SEED", help="The seeds to tune.")],
    scorer_run: Annotated[Path, Option(help="A scorer's run that had --stylized pictures.")],
    photos: PhotoFolders,
    output: options.Output,
    steps: Steps = 150,
    random_seed: RandomSeed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Tune seeds for more gain. A copy of the pack gets their new colour, strokes and motifs."""
    trainer_module("stylizer.tuning").tune_seeds(
        pack,
        names,
        scorer_run,
        find_photos(photos, "train"),
        claim(output, overwrite),
        make_schedule(steps, steps, random_seed),
    )
    note(f"Use it with: --seeds {output}")


@export.command("stylizer")
def export_stylizer(
    run: TrainedRun, output: options.Output, overwrite: options.Overwrite = False
) -> None:
    """Write a trained stylizer as a seed pack."""
    require("scube_export.painter", "train").export_stylizer(run, claim(output, overwrite))
