"""The picture of a study's results."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scube_study.analysis import Report, predictions, rates
from scube_study.intervals import Floats, Interval
from scube_study.screening import Sightings
from scube_study.study import Study

_INK, _FAINT = "#1f5f8b", "#999999"


def plot(study: Study, seen: Sightings, report: Report) -> bytes:
    """A PNG of the changes with their intervals, and of what was measured against predictions."""
    predicted, measured = predictions(study), rates(study, seen, seen.hit)
    title = f"{report.players} {'SIMULATED ' * report.simulated}players, {report.photos} photos"
    figure = Figure((10 if report.changes else 5.5, 4.2), layout="constrained")
    if changes := report.changes:
        title += f": {changes.verdict}"
        left, middle, right = figure.subplots(1, 3, width_ratios=[2, 1.2, 3])
        _changes(left, {"hit rate": changes.hit_rate, "false alarms": changes.false_alarms})
        _changes(middle, {"d\N{PRIME}": changes.d_prime})
        left.set_ylabel("Edited − original, with 95% interval")
        _match(right, np.diff(predicted), np.diff(measured), report.gain_match)
        right.axhline(0, color=_FAINT, linewidth=0.8)
        right.set(xlabel="Predicted gain of a photo", ylabel="Change in its hit rate")
    else:
        right = figure.subplots()
        _match(right, predicted, measured, report.score_match)
        right.set(xlabel="Predicted score of a photo", ylabel="Its hit rate")
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(title, color="firebrick" if report.simulated else "black")
    figure.savefig(png := BytesIO(), format="png", dpi=120)
    return png.getvalue()


def _changes(axes: Axes, changes: dict[str, Interval]) -> None:
    values, lows, highs = np.array(list(changes.values())).T
    axes.axhline(0, color=_FAINT, linewidth=0.8)
    axes.errorbar(list(changes), values, highs - values, fmt="o", color=_INK, capsize=5)
    reach = 1.15 * np.abs([lows, highs]).max() or 1
    axes.set(xlim=(-0.6, len(changes) - 0.4), ylim=(-reach, reach))


def _match(axes: Axes, predicted: Floats, measured: Floats, rho: float | None) -> None:
    axes.scatter(predicted, measured, s=14, color=_INK, alpha=0.6)
    axes.autoscale_view()
    axes.autoscale(False)
    axes.axline((0, 0), slope=1, color=_FAINT, linestyle="--", label="as predicted")
    axes.legend(title=None if rho is None else f"ρ = {rho:.2f}")
