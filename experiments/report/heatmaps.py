"""Time and nodes by start square, laid out as the board."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from experiments.analysis.overview import Analysis
from experiments.report.style import Plot, label, log_ticks, panels
from experiments.report.words import duration, number

MAX_BOARDS = 8
BLANK = "#ececec"
MARKS: dict[str, dict[str, Any]] = {
    "no tour from here": {"marker": "o", "markerfacecolor": "white", "color": "black"},
    "timeout": {"marker": "x", "color": "#b2182b"},
    "gave up": {"marker": "_", "color": "black"},
    "wrong, error or memout": {"marker": "*", "color": "#b2182b"},
}
MEASURES = {
    "time": (
        "low",
        "time (log scale)",
        duration,
        "The median time to an answer from each start square.",
    ),
    "nodes": ("nodes_low", "nodes (log scale)", number, "Each solver counts nodes in its own way."),
}


def heatmaps(analysis: Analysis) -> Iterator[Plot]:
    uses: Counter[str] = Counter()
    for cells in analysis.layouts[:MAX_BOARDS]:
        board = cells["board"].iloc[0]
        slug = re.sub(r"\W+", "_", board).strip("_")
        uses[slug] += 1
        if uses[slug] > 1 or "holes" in board:  # the board's label alone does not tell which
            board = re.sub(r" from \(\d+,\d+\)", "", cells["instance"].iloc[0])
            slug += f"_{uses[slug]}"
        for measure, (column, unit, words, caption) in MEASURES.items():
            counted = cells[cells.groupby("solver")[column].transform("max") > 0]
            if not counted.empty:
                title = f"{measure.capitalize()} by start square on {board}"
                caption += " All solvers share one colour scale. A grey square has no value."
                caption += f" The {MAX_BOARDS} smallest boards are drawn." * (
                    len(analysis.layouts) > MAX_BOARDS
                )
                yield Plot(
                    f"heatmap_{measure}_{slug}",
                    title,
                    caption,
                    _figure(counted, column, unit, words, title),
                )


def _figure(cells: pd.DataFrame, column: str, unit: str, words: Any, title: str) -> Figure:
    rows, cols = cells["rows"].iloc[0], cells["cols"].iloc[0]
    solvers = cells.groupby("solver", sort=False)
    side = 3.4 if len(solvers) <= 2 else 2.0
    inches = min(max(side / max(rows, cols), min(0.2, 1.2 / min(rows, cols))), 8 / max(rows, cols))
    size = max(cols * inches + 0.35, 1.5), max(rows * inches, 0.2) + 0.65
    columns = max(1, min(int(9.6 / size[0]), 4 if rows < 2 * cols else 6))
    figure, grid = panels(len(solvers), columns, size, (1.6, 1.1))
    figure.set_size_inches(max(figure.get_figwidth(), 6.5), max(figure.get_figheight(), 2.8))

    values = cells.loc[(cells["state"] == "decided") & (cells[column] > 0), column]
    low, high = (values.min(), values.max()) if len(values) else (1, 1)
    # A scale of at least tenfold, so that mere noise does not look like a pattern.
    scale = ScalarMappable(
        LogNorm(low, max(high, 10 * low)), mpl.colormaps["viridis"].with_extremes(bad=BLANK)
    )
    drawn: set[str] = set()
    for axes, (solver, some) in zip(grid, solvers, strict=True):
        drawn |= _board(axes, some, column, scale, points=72 * inches)
        axes.set_title(label(solver, int(size[0] * 11)))
    if len(values):
        bar = figure.colorbar(
            scale, ax=grid, label=unit, aspect=min(30, 6 * figure.get_figheight())
        )
        log_ticks(bar.ax.yaxis, low, max(high, 10 * low), words, most=7)
    figure.suptitle(label(title, 70))
    handles: list[Any] = [
        Line2D([], [], linestyle="", label=name, **MARKS[name]) for name in MARKS if name in drawn
    ]
    handles.append(Patch(color=BLANK, label="no value"))
    figure.legend(
        handles=handles, loc="outside lower center", ncols=5, columnspacing=1, handletextpad=0.3
    )
    for index, axes in enumerate(grid):
        axes.set_ylabel("row" * (index % columns == 0))
        axes.set_xlabel("column" * (index + columns >= len(grid)))
    return figure


def _board(axes: Axes, cells: pd.DataFrame, column: str, scale: Any, points: float) -> set[str]:
    """Draw one solver's board, and return the names of the marks on it."""
    shape = cells["rows"].iloc[0], cells["cols"].iloc[0]
    row, col = cells["start_row"].to_numpy(int), cells["start_col"].to_numpy(int)
    board = np.full(shape, np.nan)
    board[row, col] = cells[column].where((cells["state"] == "decided") & (cells[column] > 0))
    axes.imshow(board, norm=scale.norm, cmap=scale.cmap, interpolation="none")
    marked = [
        cells["answer"] == "no tour",
        cells["state"] == "timeout",
        cells["state"] == "gave_up",
        cells["state"].isin(["wrong", "error", "memout"]),
    ]
    for (name, mark), where in zip(MARKS.items(), marked, strict=True):
        size = points * (0.5 if name.startswith("no tour") else 0.36)
        axes.plot(
            col[where],
            row[where],
            linestyle="",
            markersize=size,
            markeredgewidth=min(1.2, size / 6),
            rasterized=where.sum() > 500,
            **mark,
        )
    for axis, length in zip((axes.yaxis, axes.xaxis), shape, strict=True):
        axis.set_ticks(range(0, length, int(np.ceil((7 + 6 * len(str(length))) / points))))
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    return {name for name, where in zip(MARKS, marked, strict=True) if where.any()}
