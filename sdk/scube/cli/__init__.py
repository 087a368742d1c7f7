"""The `scube` command. Each command imports what it needs only when it runs."""

import os
import sys

import typer
from PIL import Image

from scube import __version__
from scube.cli import catalogue, evaluation, models, photos, study
from scube.cli.output import fail, tolerate_any_code_page
from scube.errors import ScubeError

app = typer.Typer(
    help="Make photos more memorable while keeping what they show. Scores and gains are "
    "predictions by a model.\n\nStart with: scube enhance photo.jpg -o memorable.jpg",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(photos.app)
app.add_typer(catalogue.app)
app.add_typer(models.train, name="train")
app.add_typer(models.fit, name="fit")
app.add_typer(models.export, name="export")
app.add_typer(evaluation.app, name="evaluate")
app.add_typer(study.app, name="study")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"scube {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    # numpy's BLAS threads would spin on the cores that onnxruntime needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def main() -> None:
    tolerate_any_code_page()
    # The command owns its process, and scube checks a picture's size by its own, higher limit.
    Image.MAX_IMAGE_PIXELS = None
    try:
        app(prog_name="scube")
    except (ScubeError, OSError) as error:
        fail(str(error))
        sys.exit(1)
