"""The command that makes anyone's ONNX model a scorer."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scube.cli import options
from scube.cli.models.shared import export
from scube.cli.output import note
from scube.errors import InputError, require


@export.command("wrapped-scorer")
def export_wrapped_scorer(
    model: Annotated[Path, Argument(help="An ONNX model that takes a batch of pictures.")],
    output: options.Output,
    size: Annotated[str | None, Option(metavar="SIDE|W,H", help="[default: the model's]")] = None,
    layout: Annotated[
        str | None, Option(metavar="nchw|nhwc", help="[default: the model's]")
    ] = None,
    bgr: Annotated[bool, Option("--bgr", help="Blue comes first.")] = False,
    input_range: Annotated[
        str | None, Option(metavar="BLACK,WHITE", help="[default: 0,1, or 0,255 for uint8]")
    ] = None,
    mean: Annotated[str | None, Option(metavar="A,B,C", help="Subtracted next.")] = None,
    std: Annotated[str | None, Option(metavar="A,B,C", help="Divided out last.")] = None,
    output_name: Annotated[str | None, Option(metavar="NAME", help="[default: the first]")] = None,
    activation: Annotated[
        str, Option(metavar="none|sigmoid|softmax", help="Applied to the model's answer.")
    ] = "none",
    column: Annotated[int | None, Option(help="Which of several numbers, from 0.")] = None,
    weights: Annotated[str | None, Option(metavar="A,B,...", help="Or add them up so.")] = None,
    output_range: Annotated[str, Option(metavar="WORST,BEST", help="Becomes 0 to 1.")] = "0,1",
    licence: Annotated[str | None, Option(help="The model's, for the metadata.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make any ONNX image model a scorer (the fit extra)."""
    lists = options.given(
        size=size,
        input_range=input_range,
        mean=mean,
        std=std,
        weights=weights,
        output_range=output_range,
    )
    require("scube_export.wrapped_scorer", "fit").wrap_scorer(
        model,
        output,
        **{name: _numbers(name, text) for name, text in lists.items()},
        layout=layout,
        bgr=bgr,
        output_name=output_name,
        activation=activation,
        column=column,
        licence=licence,
        overwrite=overwrite,
    )
    note(f"Use it with: --scorer {output}")


def _numbers(name: str, text: str) -> list[float]:
    try:
        return [float(word) for word in re.split("[,x×]", text)]
    except ValueError:
        option = name.replace("_", "-")
        raise InputError(f"--{option} takes numbers with commas between, not {text!r}") from None
