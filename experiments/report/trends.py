"""asv's results as a DataFrame, and as plots over commits."""

import json
import re
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from experiments.report.style import label, log_ticks, panels, plotting, save
from experiments.report.tables import Table
from experiments.report.words import duration, factor, number, plural, write_csv
from experiments.storage.provenance import MB, output_of

MEASURES = {  # the axis's label, its numbers in words, and its unit in asv's
    "time": ("time (log scale)", duration, 1),
    "track": ("nodes (log scale)", number, 1),
    "peakmem": ("peak memory of the process (MB, log scale)", number, MB),
}
SERIES = ["machine", "environment", "backend", "measure", "size", "start"]


def load_history(folder: str | Path) -> pd.DataFrame:
    """A row for each commit, machine and case. The value of a case that failed is NaN."""
    index = Path(folder, "benchmarks.json")
    files = sorted(path for path in Path(folder).glob("*/*.json") if path.name != "machine.json")
    rows: list[dict[str, Any]] = []
    for path in files if index.is_file() else ():
        try:
            rows += _rows(
                json.loads(path.read_bytes()), json.loads(index.read_bytes()), path.parent.name
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"{path} or {index} is not as asv writes it: {error!r}") from None
    if not rows:
        raise ValueError(f"{folder} holds no results of asv: run `asv run` first")
    history = pd.DataFrame(rows)
    history["date"] = pd.to_datetime(history["date"], unit="ms")
    # Commits can share a second, so git's order breaks ties.
    commits = output_of("git", "rev-list", "--all", "--topo-order", "--reverse").split()
    place = history["commit"].map({commit: place for place, commit in enumerate(commits)})
    ordered = history.assign(place=place).sort_values(
        ["date", "place"], kind="stable", ignore_index=True
    )
    return ordered.drop(columns="place")


def _rows(
    result: dict[str, Any], benchmarks: dict[str, Any], machine: str
) -> Iterator[dict[str, Any]]:
    run = {"commit": result["commit_hash"], "date": result["date"], "machine": machine}
    for name, entry in result["results"].items():
        columns = dict(zip(result["result_columns"], entry, strict=False))
        benchmark = benchmarks.get(name)
        if benchmark is None or columns.get("version") not in (None, benchmark["version"]):
            continue  # measured by other benchmark code, so not comparable
        cases = list(product(*columns["params"]))
        for case, value in zip(cases, columns["result"] or [None] * len(cases), strict=True):
            if value is None or not np.isnan(value):  # NaN is a skipped case, null a failed one
                named = zip(
                    benchmark["param_names"], (text.strip("'") for text in case), strict=True
                )
                yield {
                    **run,
                    "environment": result["env_name"],
                    "backend": "validator",
                    "size": "",
                    "start": "",
                    **dict(named),
                    "measure": name.rpartition(".")[2].partition("_")[0],
                    "value": np.nan if value is None else value,
                    "unit": benchmark["unit"],
                }


def largest_steps(history: pd.DataFrame) -> str:
    """For each backend and measure, the commit at which a case grew the most."""
    before = history.groupby(SERIES)[["value", "commit"]].shift()
    steps = history.assign(ratio=history["value"] / before["value"], after=before["commit"])
    steps = steps[steps["ratio"] > np.where(steps["measure"] == "track", 1, 1.5)]
    largest = steps.sort_values("ratio", ascending=False).drop_duplicates(["backend", "measure"])
    rows = [
        [
            row["backend"],
            row["unit"],
            row["size"],
            row["start"],
            row["after"][:8],
            row["commit"][:8],
            factor(row["ratio"]),
        ]
        for _, row in largest.iterrows()
    ]
    failed = int(history["value"].isna().sum())
    scope = (
        f"{plural(len(history), 'result')} of"
        f" {plural(history['commit'].nunique(), 'commit')}; {failed} failed."
    )
    if not rows:
        return f"{scope} No node count grew, and no time or memory grew 1.5x."
    columns = ["Backend", "Measure", "Size", "Start", "From", "To", "Grew"]
    return f"{scope}\n\n{Table('The largest steps between measured commits', columns, rows)}"


def write_history(history: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(history, folder / "history.csv")
    platforms = history.groupby(["machine", "environment"])
    with plotting():
        # Times from different machines do not belong on one line.
        for index, (platform, results) in enumerate(platforms, start=1):
            for backend, some in results.groupby("backend"):
                title = f"{backend} over commits" + f" ({', '.join(map(str, platform))})" * (
                    len(platforms) > 1
                )
                name = re.sub(r"\W", "_", str(backend)) + f"_{index}" * (len(platforms) > 1)
                save(_figure(some, title), folder, name)


def _figure(results: pd.DataFrame, title: str) -> Figure:
    commits = {commit: place for place, commit in enumerate(results["commit"].unique())}
    sizes = sorted(results["size"].unique(), key=lambda size: (len(size), size))
    colours = dict(
        zip(sizes, mpl.colormaps["viridis"](np.linspace(0, 0.9, len(sizes))), strict=True)
    )
    dashes: Any = dict(zip(results["start"].unique(), cycle([("-", "o"), ("--", "s"), (":", "^")])))
    measures = [name for name in MEASURES if (results["measure"] == name).any()]
    figure, grid = panels(len(measures), 3, (4.0, 3.8), (1.6, 0.4))
    for axes, measure in zip(grid, measures, strict=True):
        name, words, unit = MEASURES[measure]
        some = results.assign(value=results["value"] / unit)[results["measure"] == measure]
        for (size, start), line in some.groupby(["size", "start"]):
            dash, marker = dashes[start]
            look = {"color": colours[size], "linestyle": dash, "marker": marker, "markersize": 4}
            axes.plot(line["commit"].map(commits), line["value"], **look)
        values = some.loc[some["value"] > 0, "value"]
        low, high = (values.min() / 1.6, values.max() * 1.6) if len(values) else (1, 10)
        axes.set(ylim=(low, high), xlim=(-0.5, len(commits) - 0.5))
        axes.set(yscale="log", ylabel=name, xlabel="commit, oldest first")
        log_ticks(axes.yaxis, low, high, words)
        shown = list(commits)[:: len(commits) // 14 + 1]
        axes.set_xticks([commits[c] for c in shown], [c[:8] for c in shown], rotation=90)
        axes.grid(axis="y")
    handles = [Line2D([], [], color=colour, label=size) for size, colour in colours.items()]
    handles += [
        Line2D([], [], color="black", linestyle=dash, marker=marker, label=f"from {start}")
        for start, (dash, marker) in dashes.items()
        if start
    ]
    figure.legend(handles=handles, loc="outside right center")
    figure.suptitle(label(title, 60))
    return figure
