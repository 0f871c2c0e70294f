"""Time against board size."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.analysis.overview import Analysis
from experiments.analysis.statistics import NOT_MEASURED
from experiments.report.style import HOLLOW, Plot, Styles, add_legend, label, log_ticks, panels
from experiments.report.words import duration

MAX_PANELS = 12


def time_by_size(analysis: Analysis, styles: Styles) -> Plot | None:
    cells = analysis.cells[~analysis.cells["state"].isin(NOT_MEASURED)]
    if cells.empty:
        return None
    unsolvable = cells["answer"] == "no tour"
    which = "with no tour" if unsolvable.all() else "that have or may have a tour"
    cells = cells[unsolvable == unsolvable.all()]
    # Boards of another kind or shape do not belong on one curve.
    narrow = cells[["rows", "cols"]].max(axis=1) > 2 * cells[["rows", "cols"]].min(axis=1)
    kind = cells["board"].str.replace(r"^\d+x\d+,? ?", "", regex=True)
    kind = (kind + np.where(narrow, ", narrow boards", "")).str.lstrip(", ")
    kinds = list(cells.groupby(kind.replace("", "open knight's tours"), sort=False))
    shown = kinds[:MAX_PANELS]

    size = (6.8, 5.2) if len(shown) == 1 else (4.2, 4.0)
    figure, grid = panels(len(shown), 2 if len(shown) in (2, 4) else 3, size, (2.0, 0.3))
    for axes, (name, some) in zip(grid, shown, strict=True):
        _panel(axes, some, styles, fastest=cells["low"].min())
        axes.set_title(label(name, 45))
    figure.suptitle("Time against board size")
    extra = {"no answer on some": HOLLOW} if (cells["state"] != "decided").any() else {}
    add_legend(
        figure, styles, [name for name in analysis.solvers if name in set(cells["solver"])], extra
    )
    caption = (
        f"The median over instances {which}, with a bar from the fastest to the slowest."
        " A hollow marker above the limit shows that some of them timed out or got no answer;"
        " a dotted line to the limit, that the median did. Boards that a solver refused or"
        " skipped are not drawn."
    )
    caption += f" The first {MAX_PANELS} kinds of board are shown." * (len(kinds) > MAX_PANELS)
    return Plot("time_by_size", "Time against board size", caption, figure)


def _panel(axes: Axes, cells: pd.DataFrame, styles: Styles, fastest: float) -> None:
    limit = cells["time_limit"].max()
    areas = np.sort(cells["area"].unique())
    width = max(np.log(areas[-1] / areas[0]), 0.5)
    gap = min(np.diff(np.log(areas)).min() if len(areas) > 1 else width, width / 8)
    stuck = list(cells.loc[cells["state"] != "decided", "solver"].unique())
    bottom = min(fastest / 1.6, limit / 10)
    top = limit if stuck else min(limit, max(cells["low"].max() * 1.6, bottom * 10))
    lane = (top / bottom) ** 0.032  # each solver has a row of its own above the limit

    solvers = cells.groupby("solver", sort=False)
    for index, (solver, some) in enumerate(solvers):
        style = styles[str(solver)]
        sizes = some.groupby("area")
        low, high = sizes["low"].median(), sizes["high"].median()
        at = low.index.to_numpy() * np.exp(gap * 0.6 * ((index + 0.5) / len(solvers) - 0.5))
        # A solver that gave up or crashed has no time that the bar could reach.
        times = some["low"].where(some["state"].isin(["decided", "timeout"])).groupby(some["area"])
        axes.vlines(at, times.min(), times.max(), style["color"], alpha=0.45, linewidth=1)
        ceiling = sizes["time_limit"].max()
        axes.plot(
            at, low.where(high == low, ceiling), color=style["color"], linestyle=":", linewidth=1
        )
        axes.plot(at, low.where(high == low), markersize=5, linewidth=1.4, **style)
        if solver in stuck:
            undecided = low.index[np.isinf(sizes["high"].max())]
            height = np.full(len(undecided), limit * lane ** (stuck.index(solver) + 0.9))
            axes.plot(
                undecided, height, linestyle="", markerfacecolor="white", markersize=5.5, **style
            )

    axes.set(
        xscale="log",
        yscale="log",
        xlabel="board size (squares, log scale)",
        ylabel="time (log scale)",
    )
    roof = top * lane ** (len(stuck) + 0.8)
    axes.set(
        ylim=(bottom, roof), xlim=(areas[0] / np.exp(width / 12), areas[-1] * np.exp(width / 12))
    )
    log_ticks(axes.yaxis, bottom, top)
    axes.grid(axis="y")
    if stuck:
        axes.axhspan(limit, roof, color="#f2f2f2", zorder=0)
        for each in cells["time_limit"].unique():
            axes.axhline(each, color="#555555", linestyle="--", linewidth=0.8)
        axes.annotate(
            f" limit\n {duration(limit)}",
            (1, limit),
            xycoords=("axes fraction", "data"),
            va="center",
            size=8.5,
        )
    _size_ticks(axes, cells, width)


def _size_ticks(axes: Axes, cells: pd.DataFrame, width: float) -> None:
    """Name the boards, leaving out any that would touch the one before."""
    ticks: dict[int, str] = {}
    for area, shapes in cells[["area", "rows", "cols"]].drop_duplicates().groupby("area"):
        area, rows, cols = shapes.iloc[0]
        if not ticks or np.log(area / max(ticks)) > width / 32:
            ticks[int(area)] = f"{rows}x{cols}" if len(shapes) == 1 else f"{area:,}"
    axes.set_xticks(list(ticks), list(ticks.values()), rotation=90 if len(ticks) > 4 else 0)
    axes.set_xticks([], minor=True)
