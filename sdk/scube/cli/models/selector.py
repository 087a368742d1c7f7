"""The commands that make a Selector and its gap table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import (
    CheckEvery,
    Omega,
    Photos,
    RandomSeed,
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
from scube.cli.options import build_pipeline, given
from scube.cli.output import note


@train.command("gaps")
def train_gaps(
    photos: Photos,
    table: Annotated[
        Path, Option("--output", "-o", help="The table; it is extended if it exists.")
    ],
    omega: Omega = 1.0,
    limit: Annotated[int | None, Option(min=1, help="Use at most this many photos.")] = None,
    best: Annotated[
        int | None, Option(min=1, help="Only this many seeds: the best in the table so far.")
    ] = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    min_fidelity: options.MinFidelity = None,
    random_seed: RandomSeed = 0,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
) -> None:
    """Measure the photo × seed table of gains. The fit extra is enough."""
    added = trainer_module("selector.gaps").fill_gaps(
        table,
        build_pipeline(scorers, seeds, goal=goal, device=device),
        trainer_module("splits").sample(find_photos(photos, "train", "validation"), limit),
        omega=omega,
        best=best,
        random_seed=random_seed,
        scheduler=scheduler,
        **given(min_fidelity=min_fidelity),
    )
    note(f"Added {added} entries. Next: scube train selector {table} -o runs/selector")


@train.command("selector")
def train_selector(
    table: Annotated[Path, Argument(help="A table from `scube train gaps`.")],
    run: Run,
    max_share: Annotated[
        float, Option(min=0, max=1, help="Hold back a seed that wins more of the photos than this.")
    ] = 1.0,
    steps: Steps = 1500,
    check_every: CheckEvery = 50,
    random_seed: RandomSeed = 0,
    device: options.Device = "auto",
) -> None:
    """Train a selector on a gap table, with S-cube's masked loss."""
    schedule = make_schedule(steps, check_every, random_seed)
    error = trainer_module("selector.trainer").train_selector(
        table, run, schedule, device, max_share
    )
    note(f"Validation MSE {error:.5f}. Next: scube export selector {run} -o selector.onnx")


@fit.command("selector")
def fit_selector(
    photos: Photos,
    output: options.Output,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    seeds: options.Seeds = None,
    omega: Omega = 0.5,
    limit: Annotated[int, Option(min=2, help="Use at most this many photos.")] = 120,
    table: Annotated[
        Path | None, Option(help="The gap table to resume or extend.  [default: beside the output]")
    ] = None,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit a selector for another scorer or other seeds, so that enhance needn't try them all."""
    trainer_module("fit.selector", "fit").fit_selector(
        build_pipeline(scorers, seeds, goal=goal),
        trainer_module("splits").sample(find_photos(photos), limit),
        claim(output, overwrite),
        table or output.with_suffix(".gaps"),
        omega=omega,
        scheduler=scheduler,
    )
    note(f"Use it with the same scorer and seeds, and: --selector {output}")


@export.command("selector")
def export_selector(
    run: TrainedRun,
    output: options.Output,
    standalone: Annotated[
        bool, Option(help="Carry a copy of the trunk. Only the built-in selector does without.")
    ] = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained selector, checked against PyTorch."""
    checkpoints().export_selector(run, claim(output, overwrite), standalone)
