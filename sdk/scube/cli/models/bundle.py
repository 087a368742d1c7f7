"""The command that writes a bundle."""

from typing import Annotated

from typer import Option

from scube.cli import options
from scube.cli.models.shared import claim, export
from scube.cli.options import build_pipeline
from scube.cli.output import note
from scube.errors import require


@export.command("bundle")
def export_bundle(
    output: options.Output,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    selector: options.Selector = None,
    fixtures: Annotated[
        bool, Option(help="Also write conformance/, by which a port checks itself.")
    ] = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a bundle for hosts without Python (the fit extra)."""
    pipeline = build_pipeline(scorers, seeds, goal=goal, selector=selector)
    bundle = require("scube_export.bundle", "fit")
    bundle.export_bundle(pipeline, claim(output, overwrite), fixtures=fixtures)
    note(f"Wrote {output / 'manifest.json'}")
