"""`scube evaluate`: both papers' experiments, and saliency against fixations."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import MOBILENET, Pretrained, RandomSeed, Rated
from scube.errors import require

app = typer.Typer(
    help="Run the papers' experiments, and write tables and plots. Run again to resume.",
    no_args_is_help=True,
)

Folder = Annotated[Path, Option("--output", "-o", help="A folder for results and work so far.")]


@app.command("s-cube")
def s_cube(
    data: Rated,
    paintings: Annotated[Path, Option(help="The folder to draw seeds from.")],
    output: Folder,
    photos: Annotated[
        list[Path] | None,
        Option(help="Unrated photos for the selector.  [default: the data's test split]"),
    ] = None,
    limit: Annotated[int, Option(min=10, help="How many of the photos to use.")] = 1000,
    seeds: Annotated[int, Option(min=2, help="How many paintings become seeds.")] = 100,
    backbone: Annotated[str, Option(help="The timm model under M and E.")] = MOBILENET,
    second_backbone: Annotated[str, Option(help="For table 2.")] = "vgg16.tv_in1k@128",
    painters: Annotated[
        list[Path] | None,
        Option("--painter", help="A pack trained at another α, to compare. Repeatable."),
    ] = None,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    scheduler: options.Scheduler = None,
) -> None:
    """Run S-cube's protocol (the train extra). It gives tables 1 to 3 and figures 4 and 5."""
    protocol = require("scube_training.evaluation.s_cube", "train")
    settings = protocol.Protocol(
        limit, seeds, backbone, second_backbone, pretrained, random_seed, painters or ()
    )
    to_onnx = require("scube_export.scorer", "train").scorer_model
    typer.echo(
        protocol.evaluate(data, photos or [], paintings, output, settings, to_onnx, scheduler)
    )


@app.command()
def attention(
    data: Annotated[
        Path, Argument(help="Isola's Data folder, or a rated set with observer_halves.csv.")
    ],
    output: Folder,
    trials: Annotated[int, Option(min=1, help="Random halves of images and observers.")] = 25,
    labels: Annotated[Path | None, Option(help="A folder of object-class label maps.")] = None,
) -> None:
    """Run the attention paper's experiment. It needs the fit and attention extras."""
    experiment = require("scube_training.evaluation.attention", "fit,attention")
    typer.echo(experiment.evaluate(data, output, trials, labels))


@app.command()
def saliency(
    fixations: Annotated[list[Path], Argument(help="Folders with images/ and fixations.csv.")],
    models: Annotated[
        list[str] | None, Option("--model", help="Repeatable.  [default: the built-in three]")
    ] = None,
) -> None:
    """Measure NSS, AUC and CC on held-out fixations. It needs the fit and attention extras."""
    experiment = require("scube_training.evaluation.saliency", "fit,attention")
    typer.echo(experiment.evaluate(fixations, models or ["itti", "cross-layer", "learned"]))
