"""The Selector (S-cube, section 3.5), for any scorer and any seeds."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import scube
import scube_plugins
from scube_training.fit.kernel_head import Fitted
from scube_training.metrics import average_gaps
from scube_training.selector.table import GapTable
from scube_training.selector.variety import handicaps
from scube_training.trunk import fit_on_trunk, trunk_features

_FEWEST_PHOTOS = 3
_WEIGHTS = (4, 2, 1, 1)
"""Of gains, appeal, strengths and passes, in the factors that they share."""
_DOUBT = 3
"""A seed with fewer entries is marked down by this many of its further standard errors."""


def fit_selector(
    table: Path, max_share: float = 1, appeal_weight: float = 0, min_strength: float = 0
) -> Fitted:
    """A head that gives each seed's gain and strength if it passes the floors, and that chance.

    A gain is lowered by `appeal_weight` for each point of appeal that the edit is expected to
    lose. An entry passes only above `min_strength`. No seed should win more than
    `max_share` of the table's photos. The provenance holds equation 6 on photos left out one at a
    time, for the head and for the average baseline.
    """
    gaps = GapTable(table).read()
    if len(gaps.paths) < _FEWEST_PHOTOS:
        raise scube.InputError(f"a selector needs {_FEWEST_PHOTOS} different photos or more")
    passes = np.where(np.isfinite(gaps.gains), gaps.strengths > min_strength, np.nan)
    gains, appeals, strengths = np.where(
        passes == 1, [gaps.gains, gaps.appeals, gaps.strengths], np.nan
    )
    # Added appeal earns nothing: it would put first the gentle seeds that gain too little to win.
    losses = (-appeals).clip(0)
    usual_loss = average_gaps(losses.reshape(-1, 1))
    parts = [gains, losses - usual_loss, strengths, passes]
    spreads = [np.std(np.r_[each[np.isfinite(each)], 0]) + 1e-6 for each in parts]
    seeds, units = len(gaps.names), np.divide(spreads, _WEIGHTS)
    targets = np.hstack([part / unit for part, unit in zip(parts, units, strict=True)])
    trunk = scube_plugins.trunk()
    head = fit_on_trunk(trunk, trunk_features(trunk, gaps.paths), targets)

    outputs = np.array([[1, -appeal_weight, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]) * units
    to_outputs = np.kron(outputs.T, np.eye(seeds))
    offsets = np.repeat([-appeal_weight * usual_loss[0], 0, 0], seeds)
    # Among many seeds with few entries, some would lead by luck.
    errors = spreads[0] / np.sqrt(np.isfinite(gaps.gains).sum(0).clip(1))
    offsets[:seeds] -= _DOUBT * (errors - errors.min())
    gains, _, chances = np.split(head.left_one_out @ to_outputs + offsets, 3, 1)
    expected, bias = gains * chances.clip(0, 1), head.bias @ to_outputs + offsets
    merits = gaps.gains + appeal_weight * np.nan_to_num(gaps.appeals)
    bias[:seeds] -= handicaps(expected, merits, max_share)
    misses = {"mse": expected - gaps.gains, "average_mse": average_gaps(gaps.gains) - gaps.gains}
    provenance = {
        "photos": len(gaps.paths),
        "entries": int(np.isfinite(gaps.gains).sum()),
        **{name: round(float(np.nanmean(each**2)), 7) for name, each in misses.items()},
    }
    metadata = {"kind": "selector", "provenance": provenance, **gaps.selector_metadata}
    return Fitted(replace(head, mixing=head.mixing @ to_outputs, bias=bias), trunk, metadata)
