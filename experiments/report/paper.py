"""Charts as matplotlib figures. Call these inside `plotting()`."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import NullLocator

from experiments.analysis.overview import Analysis
from experiments.report.charts import Boards, Panel, Panels, Picture, Plot, Scale, Series
from experiments.report.style import Style, label, panels
from experiments.report.tables import Table
from experiments.report.words import MISSING, duration, name_parts
from solvers import Problem
from solvers.formats.drawing import draw

PLAIN = Style("#333333", "o", ())
GREY, BLANK, RED = "#777777", "#ececec", "#b2182b"
LETTER = 0.078  # inches
MAX_STEPS = 500  # in one staircase; more cannot be seen
MAX_SHAPES = 500  # more markers than this are drawn as an image, to keep files small
SHADES = mpl.colors.LinearSegmentedColormap.from_list("", ["#ffffff", "#d3e5f2", "#5fa8d8"])


def figure_of(plot: Plot, analysis: Analysis, styles: dict[str, Style]) -> Figure:
    match plot.chart:
        case Panels():
            return panels_figure(plot.chart, plot.title, styles)
        case Boards():
            return _boards(plot.chart, plot.title, analysis)
        case Picture(position):
            details = analysis.results.instances[analysis.instances["instance_key"][position]]
            assert isinstance(details.problem, Problem)
            return draw(
                details.problem, np.array(list(details.tour or ())), title=label(plot.title, 50)
            )
        case Table() if any(cell.bar is not None for cell in plot.chart.rows[0]):
            return _bars(plot.chart)
        case Table():
            return _matrix(plot.chart, plot.title, plot.caption)


def panels_figure(chart: Panels, title: str, styles: dict[str, Style]) -> Figure:
    number, is_square = len(chart.panels), chart.panels[0].kind == "points"
    size = (6.0, 4.2) if number == 1 else (4.4, 3.7) if number < 5 and not is_square else (3.2, 2.8)
    size = (4.8, 4.5) if number == 1 and is_square else size
    names = [label(text) for text in chart.legend.values()]
    legend = 0.8 + LETTER * max(map(len, "\n".join(names).split("\n"))) if names else 0
    figure, grid = panels(number, chart.columns, size, (legend, 0.4))
    for axes, panel in zip(grid, chart.panels, strict=True):
        _panel(axes, panel, styles, size)
    figure.suptitle(label(title, int(figure.get_figwidth() * 10)))
    if names:
        lines = sum(name.count("\n") + 1.4 for name in names)
        figure.set_figheight(max(figure.get_figheight(), 0.17 * lines + 1.1))
        handles = [Line2D([], [], **_look(styles[name], is_square)) for name in chart.legend]
        figure.legend(handles, names, loc="outside right center", handlelength=2.8)
    return figure


def _look(style: Style, markers_only: bool = False) -> dict[str, Any]:
    dashes = "" if markers_only else (0, style.dashes) if style.dashes else "-"
    return {"color": style.color, "marker": style.marker, "linestyle": dashes, "markersize": 4.5}


def _panel(axes: Axes, panel: Panel, styles: dict[str, Style], size: tuple[float, float]) -> None:
    width, height = size
    axes.set(xscale="log" if panel.x.log else "linear", xlim=(panel.x.least, panel.x.most))
    axes.set(yscale="log" if panel.y.log else "linear", ylim=(panel.y.least, panel.y.most))
    widest = max(map(len, panel.x.ticks.values()))
    _ticks(axes.xaxis, panel.x, LETTER * (widest + 1) / (width - 0.9))
    _ticks(axes.yaxis, panel.y, 0.22 / (height - 0.8))
    # Fixed heights spare matplotlib a search for room, which takes longer than the drawing.
    axes.set_title(label(panel.title, int(width * 10)), y=1)
    axes.set_xlabel(label(panel.x.label, int(width * 11)))
    axes.set_ylabel(label(panel.y.label, int(height * 11)))
    axes.grid(axis="y" if panel.kind == "lines" else "both")
    if panel.kind == "points":
        ends = panel.x.least, panel.x.most
        axes.plot(ends, ends, color=GREY, linewidth=0.8)
    if panel.limit and panel.limit < panel.y.most:
        axes.axhline(panel.limit, color=GREY, linestyle="--", linewidth=0.8)
        place = axes.get_yaxis_transform()
        text = f" limit\n {duration(panel.limit)}"
        axes.text(1, panel.limit, text, transform=place, va="center", size=7.5, color=GREY)
    for index, series in enumerate(panel.series):
        look = _look(styles.get(series.solver, PLAIN), panel.kind == "points")
        if series.y is None:
            _staircase(axes, panel, series, look, index / len(panel.series))
        else:
            _points(axes, series, look)


def _ticks(axis: Axis, scale: Scale, room: float) -> None:
    """Keep those that are `room` apart, as a share of the axis."""
    flat = np.log if scale.log else float
    gap = room * (flat(scale.most) - flat(scale.least))
    kept: list[float] = []
    for value in scale.ticks:
        if not kept or flat(value) - flat(kept[-1]) >= gap:
            kept.append(value)
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(kept, [scale.ticks[value] for value in kept])


def _staircase(axes: Axes, panel: Panel, series: Series, look: dict, phase: float) -> None:
    finite = np.sort(series.x[np.isfinite(series.x)])
    kept = np.unique(np.linspace(0, len(finite) - 1, min(len(finite), MAX_STEPS)).astype(int))
    x = np.concatenate([[panel.x.least], finite[kept], [panel.x.most]])
    y = np.concatenate([[0], kept + 1, [len(finite)]])
    every = max(1, len(x) // 4)
    marked = slice(1 + int(every * phase), -1, every)
    heights = y / len(series.x) if panel.kind == "shares" else y
    axes.step(x, heights, where="post", markevery=marked, linewidth=1.4, **look)


def _points(axes: Axes, series: Series, look: dict) -> None:
    assert series.y is not None and series.exact is not None
    x, y, exact = series.x, series.y, series.exact
    if series.bottoms is not None and series.tops is not None:
        bars = np.column_stack([series.bottoms, series.tops, np.full(len(x), np.nan)])
        axes.plot(np.repeat(x, 3), bars.ravel(), color=look["color"], alpha=0.35, linewidth=1)
    look |= {"rasterized": len(x) > MAX_SHAPES, "alpha": 1 if look["linestyle"] else 0.7}
    axes.plot(x, y, markevery=list(exact), linewidth=1.3, **look)
    if not exact.all():
        look |= {"linestyle": "", "markerfacecolor": "white", "markeredgewidth": 0.7}
        axes.plot(x[~exact], y[~exact], **look)


def _boards(chart: Boards, title: str, analysis: Analysis) -> Figure:
    """All the boards are one image on one axes: an axes for each would take far longer."""
    rows, cols, number = chart.rows, chart.cols, len(chart.solvers)
    side = 3.2 if number <= 2 else 1.6
    inches = min(max(side / max(rows, cols), min(0.2, 1.2 / min(rows, cols))), 8 / max(rows, cols))
    names = [label(name, max(14, int(cols * inches * 11))) for name in chart.solvers]
    heading = 0.17 * max(name.count("\n") for name in names) + 0.36
    height = rows + int(np.ceil(heading / inches))
    width = max(cols + int(np.ceil(0.2 / inches)), int(np.ceil(1.3 / inches)))
    columns = max(1, min(number, int(9.6 / (width * inches))))
    lines = -(-number // columns)
    columns = -(-number // lines)
    wide, high = columns * width * inches, lines * height * inches

    figure = Figure(figsize=(max(wide + 0.8, 6), high + 2.0))
    total_wide, total_high = figure.get_size_inches()

    def place(bottom: float, across: float, up: float) -> Axes:
        left = (total_wide - across + 0.4) / 2
        return figure.add_axes(
            (left / total_wide, bottom / total_high, across / total_wide, up / total_high)
        )

    axes = place(1.5, wide, high)
    colours = mpl.colormaps["viridis"].with_extremes(bad=BLANK)
    scale = mpl.cm.ScalarMappable(LogNorm(chart.scale.least, chart.scale.most), colours)
    image = np.full((lines * height, columns * width, 4), 255, np.uint8)
    no_tour = (analysis.instances["answer"] == "no tour").to_numpy()[chart.positions]
    rings, crosses = [], []
    for index, solver in enumerate(chart.solvers):
        scores = analysis.scores[solver]
        top, left = (index // columns + 1) * height - rows, index % columns * width
        board = np.full((rows, cols), np.nan)
        values = np.where(scores.exact, getattr(scores, chart.measure), np.nan)[chart.positions]
        board[chart.start_rows, chart.start_cols] = np.where(values > 0, values, np.nan)
        image[top : top + rows, left : left + cols] = scale.to_rgba(board, bytes=True)
        axes.text(left - 0.5, top - 0.5 - 0.05 / inches, names[index], va="bottom")
        squares = np.column_stack([left + chart.start_cols, top + chart.start_rows])
        rings.append(squares[no_tour])
        crosses.append(squares[(scores.measured & ~scores.exact)[chart.positions]])
    axes.imshow(image, interpolation="none")
    handles: list[Any] = [Patch(color=BLANK, label="no value")]
    marks: dict[str, Any] = {
        "no tour from here": (rings, {"marker": "o", "color": "k", "markerfacecolor": "w"}, 0.55),
        "no answer": (crosses, {"marker": "x", "color": RED}, 0.36),
    }
    for name, (parts, look, share) in marks.items():
        if len(squares := np.concatenate(parts)):
            size = 72 * inches * share
            sizes = {"markersize": size, "markeredgewidth": min(1.2, size / 6)}
            axes.plot(
                *squares.T, linestyle="", rasterized=len(squares) > MAX_SHAPES, **look | sizes
            )
            handles.append(Line2D([], [], linestyle="", label=name, **look))
    ends = sorted({0, cols - 1})
    axes.set_xticks(
        [n * width + end for n in range(columns) for end in ends], map(str, ends * columns)
    )
    ends = sorted({0, rows - 1})
    tops = [(n + 1) * height - rows for n in range(lines)]
    axes.set_yticks([top + end for top in tops for end in ends], map(str, ends * lines))
    axes.set(xlabel="column", ylabel="row", frame_on=False)
    axes.tick_params(length=0, labelsize=8)

    bar = figure.colorbar(scale, cax=place(0.82, 4.5, 0.14), orientation="horizontal")
    _ticks(
        bar.ax.xaxis, chart.scale, LETTER * (1 + max(map(len, chart.scale.ticks.values()))) / 4.5
    )
    bar.set_label(chart.scale.label)
    figure.legend(handles=handles, loc="lower center", ncols=3, borderaxespad=0.1)
    figure.suptitle(label(title, int(total_wide * 10)), y=1 - 0.08 / total_high)
    return figure


def _bars(table: Table) -> Figure:
    """Each solver's time, split into building and search."""
    names = [label(name) for name, *_ in table.rows]
    shares = np.array([share.bar for _, share, *_ in table.rows])
    lines = max(name.count("\n") for name in names)
    figure, (axes,) = panels(1, 1, (7.5, len(names) * (0.3 + 0.14 * lines)), (0, 1.3))
    heights = np.arange(len(names))
    axes.barh(heights, shares, color="#0072B2", label="search")
    axes.barh(heights, 1 - shares, left=shares, color="#E69F00", label="building")
    for height, (_, _, building, search, _) in enumerate(table.rows):
        axes.text(1.02, height, f"{search} + {building}", va="center")
    axes.set_yticks(heights, names)
    axes.set_xticks(np.linspace(0, 1, 5), [f"{25 * step}%" for step in range(5)])
    axes.set(
        xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="share of a decided run's mean time"
    )
    figure.suptitle(table.title)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _matrix(table: Table, title: str, caption: str) -> Figure:
    """A table with shaded cells. The axes count inches from the top left."""
    is_text = [not table.is_numeric(index) for index in range(len(table.columns))]
    wraps = [27 if text else 16 for text in is_text]
    headings = ["\n".join(label(part, 20) for part in name_parts(name)) for name in table.columns]
    texts = [
        [
            (label(cell.text, wrap), label(cell.detail, wrap))
            for cell, wrap in zip(row, wraps, strict=True)
        ]
        for row in table.rows
    ]
    widths = []
    for heading, cells in zip(headings, zip(*texts, strict=True), strict=True):
        lines = "\n".join([heading, *(part for cell in cells for part in cell)]).split("\n")
        widths.append(max(0.8, 0.2 + LETTER * 1.05 * max(map(len, lines))))
    heights = [0.15 + 0.17 * max(len(text.split("\n")) for text in headings)]
    heights += [
        0.16 + 0.165 * max(2, *(len(f"{text}\n{more}".strip().split("\n")) for text, more in row))
        for row in texts
    ]
    wide = max(sum(widths) + 0.3, 6.5)
    title, caption = label(title, int(wide * 9)), label(caption, int(wide * 15))
    lefts = (wide - sum(widths)) / 2 + np.cumsum([0, *widths])
    tops = 0.5 + 0.22 * title.count("\n") + np.cumsum([0, *heights])
    high = tops[-1] + 0.4 + 0.15 * caption.count("\n")

    figure = Figure(figsize=(wide, high))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, wide), ylim=(high, 0))
    axes.set_axis_off()
    axes.text(0.2, 0.14, title, size=12.5, weight="bold", va="top")
    axes.text(0.2, tops[-1] + 0.12, caption, size=8.5, color="#555555", va="top")
    axes.hlines(
        tops[1:], lefts[0], lefts[-1], ["#333333"] + ["#dddddd"] * len(texts), linewidth=0.8
    )
    for column, (left, width) in enumerate(zip(lefts, widths, strict=False)):
        side = "left" if is_text[column] else "center"
        x = left + (0.06 if is_text[column] else width / 2)
        axes.text(x, tops[1] - 0.07, headings[column], ha=side, va="bottom", weight="bold", size=9)
        for row, (top, height) in enumerate(zip(tops[1:], heights[1:], strict=False)):
            cell, (text, detail) = table.rows[row][column], texts[row][column]
            if cell.shade is not None:
                box = Rectangle((left + 0.025, top + 0.03), width - 0.05, height - 0.06)
                box.set(
                    facecolor=SHADES(float(cell.shade)), edgecolor="k" if cell.is_first else "none"
                )
                box.set(linewidth=1.5, linestyle="-" if cell.look == "first" else (0, (2, 1.5)))
                axes.add_artist(box)
            colour = "#666666" if cell.look == "guest" or text == MISSING else "black"
            look: Any = {
                "ha": side,
                "color": colour,
                "weight": "bold" if cell.is_first else "normal",
            }
            middle = top + height / 2
            if detail:
                middle += 0.08 * (text.count("\n") - detail.count("\n"))
            axes.text(x, middle, text, va="bottom" if detail else "center", **look)
            if detail:
                axes.text(x, middle + 0.025, detail, va="top", size=8.5, **look)
    return figure
