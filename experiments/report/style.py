"""What all plots share: a solver's colour and marker, axes with units, and saving."""

import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from experiments.report.words import duration, printable
from solvers import backends

# From the colour-blind-safe schemes of Okabe and Ito, and of Paul Tol.
COLOURS = [
    *("#882255", "#D55E00", "#E69F00", "#44AA99", "#56B4E9", "#0072B2"),
    *("#332288", "#CC79A7", "#117733", "#999933", "#777777", "#000000"),
]
MARKERS = ["v", "s", "D", "^", "P", "o", "X", "p", "*", "<", ">", "h", "d"]
HOLLOW = Line2D([], [], color="black", marker="o", markerfacecolor="white", linestyle="")
SETTINGS: Any = {
    "text.parse_math": False,  # a solver named $x$ stays text
    "font.size": 9.5,
    "axes.titlesize": 10,
    "figure.titlesize": 12,
    "figure.labelsize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "svg.hashsalt": "knight",
    "svg.fonttype": "none",
}

NO_METADATA: dict[str, Any] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}

Styles = dict[str, dict[str, Any]]


class Plot(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    figure: Figure


def styles_for(backend_of: Mapping[str, str]) -> Styles:
    """A built-in backend looks the same in every study. Other solvers take what is left."""
    built_in = backends()
    slots = {name: built_in.index(name) for name, backend in backend_of.items() if name == backend}
    spare = [slot for slot in (len(built_in), *range(len(built_in))) if slot not in slots.values()]
    beyond = count(len(built_in) + 1)
    for name in backend_of:
        if name not in slots:
            slots[name] = spare.pop(0) if spare else next(beyond)
    return {
        name: {
            "color": COLOURS[slots[name] % len(COLOURS)],
            "marker": MARKERS[slots[name] % len(MARKERS)],
        }
        for name in backend_of
    }


def label(text: object, width: int = 28) -> str:
    """Wrapped to fit a legend or a panel. A very long name loses its middle."""
    text = printable(text)
    if len(text) > 3 * width:
        text = f"{text[: 2 * width - 1]}…{text[-width:]}"
    if len(text) > width:  # so that a solver's options break between each other
        text = re.sub(r"(?<=\S)\[|,(?=\w+=)", lambda mark: {"[": " [", ",": ", "}[mark[0]], text)
    return "\n".join(textwrap.wrap(text, width))


def panels(
    number: int, columns: int, size: tuple[float, float], margin: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    """A grid of panels of `size` inches, with a `margin` for what stands around them."""
    columns = min(columns, number)
    rows = -(-number // columns)
    inches = columns * size[0] + margin[0], rows * size[1] + margin[1]
    figure = Figure(figsize=inches, layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for spare in grid[number:]:
        spare.remove()
    return figure, grid[:number]


def log_ticks(axis: Axis, low: float, high: float, words: Any = duration, most: int = 9) -> None:
    """Label a log axis between two values, at powers of ten or, on a short one, at 1, 2 and 5."""
    multiples = (1.0, 2.0, 5.0) if 3 * np.log10(high / low) < most else (1.0,)
    ticks = [
        t
        for t in LogLocator(subs=multiples, numticks=99).tick_values(low, high)
        if low <= t <= high
    ]
    ticks = ticks or [high]
    axis.set_ticks(ticks[:: -(-len(ticks) // most)])
    axis.set_ticks([], minor=True)
    axis.set_major_formatter(FuncFormatter(lambda value, _: words(value)))
    axis.set_minor_formatter(NullFormatter())


def add_legend(
    figure: Figure, styles: Styles, names: list[str], extra: dict[str, Any] | None = None
) -> None:
    handles = [Line2D([], [], **styles[name]) for name in names] + list((extra or {}).values())
    labels = [label(name) for name in (*names, *(extra or {}))]
    lines = sum(text.count("\n") + 1.4 for text in labels)
    figure.set_figheight(max(figure.get_figheight(), 0.17 * lines + 0.8))
    figure.legend(handles, labels, loc="outside right center")


@contextmanager
def plotting() -> Iterator[None]:
    """Our look, whatever the user's matplotlibrc says."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(SETTINGS)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def pictures(
    figure: Figure, name: str, formats: Iterable[str] = ("png", "svg")
) -> dict[str, bytes]:
    """The figure's files, by name. The same figure always gives the same bytes."""
    files = {}
    for suffix in formats:
        content = BytesIO()
        figure.savefig(content, format=suffix, dpi=150, metadata=NO_METADATA[suffix])
        figure.set_layout_engine("none")  # it has been laid out once, which is the slow part
        files[f"{name}.{suffix}"] = content.getvalue()
    return files


def save(figure: Figure, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / f"{name}.png", dpi=150, metadata={"Software": None})
    figure.set_layout_engine("none")  # it has been laid out once, which is the slow part
    figure.savefig(folder / f"{name}.svg", dpi=150, metadata={"Date": None, "Creator": None})
