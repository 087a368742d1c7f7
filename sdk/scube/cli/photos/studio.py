"""`scube studio`."""

from typing import Annotated

from typer import Option

from scube.cli import options
from scube.cli.options import seed_choices
from scube.errors import require


def studio(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
    seeds: options.Seeds = None,
    device: options.Device = "auto",
) -> None:
    """Try seeds on a local page (the studio extra)."""
    require("scube_studio.server", "studio").serve(port, browser, seed_choices(seeds), device)
