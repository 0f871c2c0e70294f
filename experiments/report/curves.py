"""Plots over the instances that every solver ran: cactus, performance profile, head to head."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.overview import Analysis
from experiments.analysis.statistics import NOT_MEASURED, Floats, paired
from experiments.report.style import HOLLOW, Plot, Styles, add_legend, label, log_ticks, panels
from experiments.report.words import factor, plural

MAX_STEPS = 500  # in one curve; more cannot be seen
MAX_DUELS = 12


def _times(cells: pd.DataFrame, solvers: list[str]) -> pd.DataFrame:
    """Instances by solvers, with infinity where there was no answer."""
    return cells.pivot(index="instance", columns="solver", values="high")[solvers]


def _staircase(
    axes: Axes, values: Floats, span: tuple[float, float], unit: float, style: dict
) -> None:
    """How many of the values, in `unit`s, are at most x."""
    finite = np.sort(values[np.isfinite(values)])
    kept = np.unique(
        np.linspace(0, len(finite) - 1, min(len(finite), MAX_STEPS)).round().astype(int)
    )
    x = np.concatenate([[span[0]], finite[kept], [span[1]]])
    y = np.concatenate([[0], kept + 1, [len(finite)]]) * unit
    marked = slice(1, -1, max(1, len(x) // 6))
    axes.step(x, y, where="post", markevery=marked, markersize=5, linewidth=1.4, **style)


def cactus(analysis: Analysis, styles: Styles) -> Plot | None:
    words, cells = analysis.focus
    if cells.empty:
        return None
    times = _times(cells, analysis.by_merit)
    limit = cells["time_limit"].max()
    span = min(cells["low"].min() / 1.5, limit / 10), limit
    figure, (axes,) = panels(1, 1, (6.4, 4.2), (2.0, 0.3))
    for solver in analysis.by_merit:
        _staircase(axes, times[solver].to_numpy(), span, 1, styles[solver])
    axes.set(xscale="log", xlim=span, ylim=(-0.02 * len(times), 1.03 * len(times)))
    axes.set(xlabel="time allowed for each instance (log scale)", ylabel="instances decided")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    log_ticks(axes.xaxis, *span)
    figure.suptitle(f"Cactus plot of {plural(len(times), 'instance')} {words}")
    add_legend(figure, styles, analysis.by_merit)
    caption = (
        "How many instances each solver decides within a given"
        " time. Higher and further left is better."
    )
    return Plot("cactus", "Cactus plot", caption, figure)


def profile_ratios(times: pd.DataFrame) -> pd.DataFrame:
    """Each time over the instance's best. An instance that nobody decided is infinite for all."""
    return times.div(times.min(axis=1), axis=0).fillna(np.inf)


def profile(analysis: Analysis, styles: Styles) -> Plot | None:
    words, cells = analysis.focus
    rivals = [name for name in analysis.by_merit if name in analysis.rivals]
    if cells.empty or not rivals:
        return None
    ratios = profile_ratios(_times(cells, rivals))
    values = ratios.to_numpy()
    span = 1.0, max(10.0, 1.5 * values[np.isfinite(values)].max(initial=1))
    figure, (axes,) = panels(1, 1, (6.4, 4.2), (2.0, 0.3))
    for solver in rivals:
        _staircase(axes, ratios[solver].to_numpy(), span, 1 / len(ratios), styles[solver])
    axes.set(xscale="log", xlim=(span[1] ** -0.02, span[1]), ylim=(-0.02, 1.03))
    axes.set(xlabel="time over the best solver's (ratio, log scale)", ylabel="share of instances")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    log_ticks(axes.xaxis, *span, words=factor)
    figure.suptitle(f"Performance profile of {plural(len(ratios), 'instance')} {words}")
    add_legend(figure, styles, rivals)
    caption = (
        "Dolan and Moré's profile: the share of instances that a solver decides within a given"
        " factor of the best ranked solver on that instance."
    )
    return Plot("profile", "Performance profile", caption, figure)


def head_to_head(analysis: Analysis, styles: Styles) -> Plot | None:
    words, cells = analysis.focus
    best, *others = analysis.by_merit
    if cells.empty or not others:
        return None
    duels = [(best, other) for other in others]
    article = analysis.named("greedy"), analysis.named("backtracking")
    if article[0] and article[1] and best not in article:
        duels.insert(min(len(duels), MAX_DUELS - 1), (article[0], article[1]))
    duels = duels[:MAX_DUELS]
    span = cells["low"].min() / 2, cells["low"].max() * 2
    size = (4.4, 4.2) if len(duels) == 1 else (2.7, 2.7)
    figure, grid = panels(len(duels), 4 if len(duels) > 6 else 3, size, (0.6, 0.9))
    for axes, (one, other) in zip(grid, duels, strict=True):
        duel(axes, paired(cells, one, other), span, styles[other])
        axes.set(xlabel=label(one), ylabel=label(other))
    figure.suptitle(f"Time on each instance {words} (log scales)", wrap=True)
    add_duel_legend(figure)
    caption = (
        "A point is an instance. Above the diagonal, the solver on the horizontal axis is faster."
        " Instances that either solver refused or skipped are not drawn."
    )
    return Plot("head_to_head", "Head to head", caption, figure)


def duel(axes: Axes, pairs: pd.DataFrame, span: tuple[float, float], style: dict) -> None:
    """One time against another, for pairs as `statistics.paired` makes them."""
    for limit in pairs.loc[pairs["time_limit"] < span[1], "time_limit"].unique():
        corner = [span[0], limit, limit]
        axes.plot(corner, corner[::-1], "--", color="#555555", linewidth=0.8)
    pairs = pairs[~pairs["state"].isin(NOT_MEASURED) & ~pairs["state_other"].isin(NOT_MEASURED)]
    exact = (pairs["state"] == "decided") & (pairs["state_other"] == "decided")
    for some, face in (pairs[exact], style["color"]), (pairs[~exact], "none"):
        look: Any = style | {
            "linestyle": "",
            "markersize": 4,
            "alpha": 0.7,
            "markerfacecolor": face,
        }
        axes.plot(some["low"], some["low_other"], rasterized=len(some) > 500, **look)
    axes.plot(span, span, color="#999999", linewidth=0.8, zorder=0)
    axes.set(xscale="log", yscale="log", xlim=span, ylim=span)
    for axis in axes.xaxis, axes.yaxis:
        log_ticks(axis, *span, most=4)


def add_duel_legend(figure: Figure) -> None:
    marks = {
        "no answer, drawn at the limit": HOLLOW,
        "equal time": Line2D([], [], color="#999999", linewidth=0.8),
    }
    figure.legend(marks.values(), marks.keys(), loc="outside lower center", ncols=2)
