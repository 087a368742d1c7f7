"""The command that writes a bundle."""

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
    overwrite: options.Overwrite = False,
) -> None:
    """Write the ONNX files and manifest with which any host does the main job (the fit extra)."""
    pipeline = build_pipeline(scorers, seeds, goal=goal, selector=selector)
    require("scube_export.bundle", "fit").export_bundle(pipeline, claim(output, overwrite))
    note(f"Wrote {output / 'manifest.json'}")
