"""`scube train`, `scube fit` and `scube export`. Each model's file adds its commands to them."""

from scube.cli.models import bundle, saliency, scorer, selector, shvf, stylizer
from scube.cli.models.shared import export, fit, train

__all__ = ["bundle", "export", "fit", "saliency", "scorer", "selector", "shvf", "stylizer", "train"]
