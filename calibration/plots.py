"""One panel for each study: the worst coverage at each size."""

import math
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

from calibration.study import Cell

_LINES = {
    "evalverdict": (lambda cell: cell.ours.coverage, {"color": "#0b5cad", "marker": "o"}),
    "covered or warned": (lambda cell: cell.covered_or_warned, {"color": "#0b5cad", "linestyle": ":"}),
    "textbook (cut off at 60%)": (
        lambda cell: cell.textbook.coverage,
        {"color": "#b3541e", "marker": "x", "linestyle": "--"},
    ),
}


def _spaced(sizes: list[int]) -> list[int]:
    """Those far enough apart on the log axis for their labels not to touch."""
    step, kept = (sizes[-1] / sizes[0]) ** (1 / 7), sizes[:1]
    for size in sizes[1:]:
        if size >= kept[-1] * step:
            kept.append(size)
    return kept


def write_plots(path: Path, cells: dict[str, list[Cell]]) -> None:
    rows = math.ceil(len(cells) / 4)
    figure = Figure(figsize=(13, 2.4 * rows), layout="constrained")
    for place, (name, measured) in enumerate(cells.items(), 1):
        by_size = defaultdict(list)
        for cell in measured:
            unit, size = next(iter(cell.setting.items()))
            by_size[size].append(cell)
        sizes, axes = sorted(by_size), figure.add_subplot(rows, 4, place)
        axes.axhline(95, color="0.7", linewidth=1)
        for label, (value, style) in _LINES.items():
            worst = [100 * min(map(value, by_size[size])) for size in sizes]
            axes.plot(sizes, worst, label=label, markersize=4, **style)
        axes.set(xscale="log", ylim=(60, 101), xlabel=unit, ylabel="worst coverage, %" if place % 4 == 1 else "")
        axes.set_title(name, fontsize=10)
        ticks = _spaced(sizes)
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=80)
