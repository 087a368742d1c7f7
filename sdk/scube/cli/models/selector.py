"""The commands that make a Selector and its gap table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import (
    Licence,
    Omega,
    Photos,
    RandomSeed,
    Run,
    TrainedRun,
    claim,
    export,
    exporter,
    find_photos,
    fit,
    train,
    trainer_module,
)
from scube.cli.options import build_pipeline, given
from scube.cli.output import note

_HEAD = "head.onnx"
_ENTRIES_PER_SEED = 12
"""With few photos, ω is raised so that every seed gets about this many."""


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
    added = trainer_module("selector.gaps", "fit").fill_gaps(
        table,
        build_pipeline(scorers, seeds, goal=goal, device=device),
        trainer_module("splits", "fit").sample(find_photos(photos, "train", "validation"), limit),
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
    appeal_weight: Annotated[
        float, Option(min=0, help="The gain that a point of appeal is worth in the ranking.")
    ] = 0,
    min_strength: Annotated[
        float, Option(min=0, max=1, help="Count an edit that must be this weak as not passing.")
    ] = 0,
) -> None:
    """Fit a selector to a gap table. The fit extra is enough."""
    _fit(
        table,
        run / _HEAD,
        standalone=False,
        max_share=max_share,
        appeal_weight=appeal_weight,
        min_strength=min_strength,
    )
    note(f"Next: scube export selector {run} -o selector.onnx")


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
    """Fit a selector for another scorer or other seeds. Then enhance needn't try them all."""
    claim(output, overwrite)
    table = table or output.with_suffix(".gaps")
    chosen = trainer_module("splits", "fit").sample(find_photos(photos), limit)
    trainer_module("selector.gaps", "fit").fill_gaps(
        table,
        build_pipeline(scorers, seeds, goal=goal),
        chosen,
        omega=max(omega, _ENTRIES_PER_SEED / len(chosen)),
        scheduler=scheduler,
    )
    _fit(table, output)
    note(f"Use it with the same scorer and seeds, and: --selector {output}")


@export.command("selector")
def export_selector(
    run: TrainedRun,
    output: options.Output,
    standalone: Annotated[
        bool, Option(help="Carry a copy of the trunk. Only the built-in selector does without.")
    ] = True,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a selector that `scube train selector` fitted."""
    exporter("heads", "fit").export_selector(
        run / _HEAD, claim(output, overwrite), standalone, licence
    )


def _fit(table: Path, output: Path, standalone: bool = True, **settings: float) -> None:
    fitted = trainer_module("fit.selector", "fit").fit_selector(table, **settings)
    exporter("heads", "fit").write_head(fitted, output, standalone=standalone)
    message = "MSE {mse:.2g} on left-out photos; each seed's average gain has {average_mse:.2g}."
    note(message.format(**fitted.metadata["provenance"]))
