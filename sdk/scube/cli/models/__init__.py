"""`scube train`, `scube fit` and `scube export`. Each model's file adds its commands to them."""

from scube.cli.models import (
    bundle,
    detector,
    saliency,
    scorer,
    selector,
    shvf,
    stylizer,
    wrapped_scorer,
)
from scube.cli.models.shared import export, fit, train

__all__ = [
    "bundle",
    "detector",
    "export",
    "fit",
    "saliency",
    "scorer",
    "selector",
    "shvf",
    "stylizer",
    "train",
    "wrapped_scorer",
]
