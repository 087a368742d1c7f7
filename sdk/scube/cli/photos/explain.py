"""The commands that draw what the models see: `saliency` and `explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline, given
from scube.cli.output import emit, save_picture
from scube.files import most_private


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
    edited: Annotated[
        Path | None, Argument(metavar="EDITED", help="An edited copy, or an Edit's .json file.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: FILE's name, with -explained.png]")
    ] = None,
    seed: Annotated[str | None, Option(metavar="NAME", help="Explain this seed's edit.")] = None,
    strength: Annotated[float | None, Option(help="The seed's.  [default: 1]")] = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    saliency: options.Saliency = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw what moves the score, or say what an edit changed."""
    if (seed and edited) or (strength is not None and not seed):
        raise scube.InputError("give either an edited copy, or --seed with its --strength")
    edit: scube.Edit | Path | None = edited
    if seed:
        edit = scube.Edit(seed, **given(strength=strength))
    elif edited and edited.suffix.lower() == ".json":
        edit = scube.Edit.from_json(edited.read_bytes())
    pipeline = build_pipeline(scorers, seeds, saliency=saliency, device=device)
    explanation = pipeline.explain(file, edit)
    output = output or Path(f"{file.stem}-explained.png")
    save_picture(explanation.image, output, overwrite, most_private([file, edited or file]))
    record = {"file": str(file), "output": str(output), **explanation.to_dict()}
    emit(record, "{file} -> {output}: {summary}".format_map(record), as_json)
