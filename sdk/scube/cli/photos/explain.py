"""The commands that draw what the models see: `saliency` and `explain`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline
from scube.cli.output import emit, save_picture


def saliency(
    file: options.File,
    output: options.Output,
    model: options.Saliency = None,
    overlay: Annotated[bool, Option("--overlay", help="Draw it as heat over the photo.")] = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw where people look."""
    from scube.render.drawing import grey_map, heat_overlay

    photo = scube.read_image(file)
    values = build_pipeline(saliency=model, device=device).saliency(photo)
    save_picture(
        heat_overlay(photo.image, values) if overlay else grey_map(values), output, overwrite, file
    )
    emit({"file": str(file), "output": str(output)}, f"{file} -> {output}", as_json)


def explain(
    file: options.File,
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: FILE's name, with -explained.png]")
    ] = None,
    scorers: options.Scorers = None,
    saliency: options.Saliency = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw where people look, and which regions raise or lower the score."""
    explanation = build_pipeline(scorers, saliency=saliency, device=device).explain(file)
    output = output or Path(f"{file.stem}-explained.png")
    save_picture(explanation.image, output, overwrite, file)
    record = {"file": str(file), "output": str(output), "score": explanation.score}
    emit(record, f"{file} -> {output}", as_json)
