"""A brand's seeds as a package. Choose them with `--seeds acme`."""

from collections.abc import Callable
from pathlib import Path

import scube


@scube.hookimpl
def register_seeds(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent / "acme")
