"""A selector for any scorer and any seeds."""

from collections.abc import Sequence
from pathlib import Path

import scube
import scube_plugins
from scube_export.heads import write_head
from scube_training.fit.kernel_head import KernelHead
from scube_training.selector.gaps import fill_gaps
from scube_training.selector.table import GapTable
from scube_training.trunk import trunk_features

_FEWEST_PHOTOS = 3
_ENTRIES_PER_SEED = 12


def fit_selector(
    pipeline: scube.Pipeline,
    photos: Sequence[Path],
    output: Path,
    table: Path,
    *,
    omega: float = 0.5,
    scheduler: str | None = None,
) -> None:
    """Measure the pipeline's gaps into `table`, and write a standalone ONNX selector.

    With few photos, ω is raised so that every seed gets measured.
    """
    omega = max(omega, _ENTRIES_PER_SEED / len(photos))
    fill_gaps(table, pipeline, photos, omega=omega, scheduler=scheduler)
    gaps = GapTable(table).read()
    if len(gaps.paths) < _FEWEST_PHOTOS:
        raise scube.InputError(f"a selector needs {_FEWEST_PHOTOS} different photos or more")
    trunk = scube_plugins.trunk()
    features = trunk_features(trunk, gaps.paths)
    head = KernelHead.fit(features, gaps.gains, trunk.model.metadata["colour_features"])
    metadata = {"kind": "selector", "provenance": {"photos": len(features)}}
    write_head(
        head.to_onnx(as_scores=False), head, trunk, output, metadata | gaps.selector_metadata
    )
