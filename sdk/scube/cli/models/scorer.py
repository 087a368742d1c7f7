"""The commands that make a Scorer."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.models.shared import (
    MOBILENET,
    Backbone,
    CheckEvery,
    Pretrained,
    RandomSeed,
    Rated,
    Run,
    Steps,
    TrainedRun,
    checkpoints,
    claim,
    export,
    find_photos,
    fit,
    make_schedule,
    train,
    trainer_module,
)
from scube.cli.output import note


@train.command("scorer")
def train_scorer(
    data: Rated,
    run: Run,
    backbone: Backbone = MOBILENET,
    size: Annotated[int, Option(min=32, help="The side that pictures are squashed to.")] = 192,
    teachers: Annotated[
        list[str] | None,
        Option("--teacher", metavar="MODEL[@SIZE]", help="A frozen network to distil; repeatable."),
    ] = None,
    edit_teachers: Annotated[
        list[str] | None,
        Option("--edit-teacher", help="Judges stylized pictures.  [default: the teachers]"),
    ] = None,
    photos: Annotated[
        list[Path] | None, Option(help="Unrated photos for the teachers to label; repeatable.")
    ] = None,
    crops: Annotated[int, Option(min=0, help="Random crops for them to label.")] = 0,
    stylized: Annotated[int, Option(min=0, help="Stylized pictures for them to label.")] = 0,
    bfloat16: Annotated[bool, Option(help="Faster teachers, if the processor has it.")] = False,
    start: Annotated[Path | None, Option(help="An earlier run to go on from.")] = None,
    cache: Annotated[Path | None, Option(help="For their features.  [default: in the run]")] = None,
    learning_rate: Annotated[float, Option(help="The backbone's peak rate.")] = 3e-4,
    steps: Steps = 2000,
    check_every: CheckEvery = 200,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a scorer on human scores, stopping early on validation ρ."""
    trainer = trainer_module("scorer.trainer")
    settings = trainer.ScorerSettings(
        backbone=backbone,
        size=size,
        pretrained=pretrained,
        learning_rate=learning_rate,
        teachers=tuple(teachers or ()),
        edit_teachers=tuple(edit_teachers or ()),
        crops=crops,
        stylized=stylized,
        bfloat16=bfloat16,
    )
    correlation = trainer.train_scorer(
        [trainer_module("datasets").read_rated(source) for source in data],
        run,
        make_schedule(steps, check_every, random_seed),
        settings,
        photos=find_photos(photos or [], "train"),
        start=start,
        cache=cache,
        device=device,
    )
    note(f"Validation ρ {correlation:.3f}. Next: scube export scorer {run} -o scorer.onnx")


@fit.command("scorer")
def fit_scorer(
    ratings: Annotated[Path, Argument(help="A CSV of file and score, on any scale.")],
    output: options.Output,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn your own ratings into an ONNX scorer."""
    correlation = trainer_module("fit.scorer", "fit").fit_scorer(ratings, claim(output, overwrite))
    note(f"ρ {correlation:.3f} on left-out photos. Use it with: --scorer {output}")


@export.command("scorer")
def export_scorer(
    run: TrainedRun,
    output: options.Output,
    margin: Annotated[
        list[str] | None,
        Option(metavar="SCORE=GAIN", help="The gain needed to change such a photo; repeatable."),
    ] = None,
    fidelity: Annotated[Path | None, Option(help="Also write the fidelity head here.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained scorer, checked against PyTorch."""
    try:
        points = [(float(s), float(g)) for s, g in (each.split("=") for each in margin or [])]
    except ValueError:
        raise scube.InputError("--margin takes SCORE=GAIN, such as 0.8=0.03") from None
    head = fidelity and claim(fidelity, overwrite)
    checkpoints().export_scorer(run, claim(output, overwrite), points, head)
