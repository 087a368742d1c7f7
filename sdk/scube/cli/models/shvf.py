"""The commands that make the attention paper's scorer."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scube.cli import options
from scube.cli.models.shared import (
    Licence,
    Photos,
    Pretrained,
    Rated,
    claim,
    export,
    exporter,
    find_photos,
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
        Path | None, Option(help="A folder of label maps, which outline the objects.")
    ] = None,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit the attention-based scorer (also needs the attention extra)."""
    claim(output, overwrite)
    fitted = trainer_module("fit.shvf", "fit,attention").fit_shvf(data, saliency, histogram, labels)
    exporter("shvf", "fit").export_shvf(fitted, output, **options.given(licence=licence))
    note(f"Use it with: --scorer {output}")


@export.command("objects")
def export_objects(
    photos: Photos,
    output: options.Output,
    pretrained: Pretrained = True,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the network that names objects for shvf. It is fitted on unlabelled photos."""
    exporter("attention").export_objects(
        find_photos(photos, "train"),
        claim(output, overwrite),
        pretrained,
        **options.given(licence=licence),
    )
