"""What a plot shows, as plain values. Matplotlib draws it for papers, and the page for screens."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.ticker import LogLocator

from experiments.analysis.statistics import Bools, Floats, Indices
from experiments.report.tables import Table
from experiments.report.words import duration


@dataclass(frozen=True)
class Scale:
    label: str
    least: float
    most: float
    ticks: dict[float, str]  # whoever draws it leaves out those that do not fit
    log: bool = True


def log_scale(label: str, least: float, most: float, words: Any = duration) -> Scale:
    """With ticks at the powers of ten or, on a short axis, at those times 1, 2 and 5."""
    multiples = (1.0, 2.0, 5.0) if np.log10(most / least) < 3 else (1.0,)
    values = LogLocator(subs=multiples, numticks=99).tick_values(least, most)
    ticks = [float(value) for value in values if least <= value <= most] or [most]
    return Scale(label, least, most, {tick: words(tick) for tick in ticks})


@dataclass(frozen=True)
class Series:
    """One solver's points. Each is an instance, or has a note and stands for several."""

    solver: str  # nothing for a fact about the instances
    positions: Indices
    x: Floats
    y: Floats | None = None
    exact: Bools | None = None  # the others are hollow
    bottoms: Floats | None = None  # a bar through each point
    tops: Floats | None = None
    notes: list[str] = field(default_factory=list)
    weights: Floats | None = None  # in a staircase, how much of an instance each point is


@dataclass(frozen=True)
class Panel:
    """With "counts" or "shares", each series is a staircase: how many of its `x` are this low."""

    kind: Literal["lines", "points", "counts", "shares"]
    title: str
    x: Scale
    y: Scale
    series: list[Series]
    limit: float | None = None  # a time to mark
    across: str = ""  # the solver on the horizontal axis


@dataclass(frozen=True)
class Panels:
    panels: list[Panel]
    columns: int = 3
    legend: dict[str, str] = field(default_factory=dict)  # the solvers to name, and how


@dataclass(frozen=True)
class Boards:
    """A board for each solver, coloured by start square."""

    rows: int
    cols: int
    measure: Literal["seconds", "nodes"]
    scale: Scale
    solvers: list[str]
    positions: Indices
    start_rows: Indices
    start_cols: Indices


@dataclass(frozen=True)
class Picture:
    """An instance with its tour."""

    position: int


class Plot(NamedTuple):
    name: str  # of its files
    title: str
    finding: str  # what it shows, for those who cannot see it
    caption: str  # how to read it
    chart: Panels | Boards | Picture | Table
