"""Markdown tables and plots."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from scube.files import atomic_write


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_write(path, overwrite=True) as file:
        figure.savefig(file, format="png", dpi=110, metadata={"Software": None})


def plot_curves(
    panels: Mapping[str, Mapping[str, ArrayLike]], x_label: str, y_label: str, path: Path
) -> None:
    """Panels side by side, each with its named curves over 1, 2, 3 and so on."""
    figure = Figure((5.2 * len(panels), 4), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        for name, values in curves.items():
            axes.plot(*zip(*enumerate(values, 1), strict=True), label=name, linewidth=1.4)  # type: ignore[arg-type]
        axes.set(title=title, xlabel=x_label)
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    row[0].set_ylabel(y_label)
    save_figure(figure, path)
