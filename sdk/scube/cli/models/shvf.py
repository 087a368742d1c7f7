"""The command that fits the attention paper's scorer."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scube.cli import options
from scube.cli.models.shared import (
    Rated,
    claim,
    fit,
    trainer_module,
)
from scube.cli.output import note


@fit.command("shvf")
def fit_shvf(
    data: Rated,
    output: options.Output,
    saliency: options.Saliency = "learned",
    histogram: Annotated[str, Option(metavar="global|local|joint", help="The features.")] = "joint",
    labels: Annotated[
        Path | None, Option(help="A folder of label maps.  [default: segment automatically]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit the attention-based scorer (also needs the attention extra)."""
    trainer_module("fit.shvf", "fit,attention").fit_shvf(
        data, claim(output, overwrite), saliency, histogram, labels
    )
    note(f"Use it with: --scorer {output}")
