"""The report's tables, in a form that every output format can write."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from experiments.analysis import statistics
from experiments.analysis.overview import Analysis
from experiments.report.words import (
    MISSING,
    count,
    duration,
    factor,
    interval,
    listed,
    plural,
    printable,
)
from experiments.study.contestant import VIRTUAL_BEST

MAX_ROWS = 1500  # of a table on the page; the CSV files have them all
MAX_BOARDS = 60  # in the table of winners


class Figure(NamedTuple):
    """A cell that sorts as a number."""

    text: str
    value: float

    def __str__(self) -> str:
        return self.text


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Figure) for row in self.rows)

    def __str__(self) -> str:
        """For a terminal."""
        rows = [list(map(printable, row)) for row in (self.columns, *self.rows)]
        for index in range(len(self.columns)):
            width = max(len(row[index]) for row in rows)
            justify = str.rjust if self.is_numeric(index) else str.ljust
            for row in rows:
                row[index] = justify(row[index], width)
        return "\n".join([self.title, *("  ".join(row).rstrip() for row in rows)])


def _time(seconds: float, is_bound: bool = False) -> Figure:
    return Figure(duration(seconds, is_bound), np.nan_to_num(seconds, nan=1e300))


def _count(value: float, is_bound: bool = False) -> Figure:
    return Figure(count(value, is_bound), np.nan_to_num(value, nan=1e300))


def _medians(row: Any) -> list[Figure]:
    if np.isnan(row.median_seconds):
        return [Figure("not measured", 1e300), Figure(MISSING, 1e300), Figure(MISSING, 1e300)]
    peak = Figure(
        MISSING if np.isnan(row.peak_mb) else f"{row.peak_mb:,.1f}", np.nan_to_num(row.peak_mb)
    )
    nodes = np.nan if row.solver == VIRTUAL_BEST else row.median_nodes
    time = _time(row.median_seconds, row.median_seconds_is_bound)
    if row.median_seconds_is_bound and not row.timeout:  # it stopped, rather than ran out of time
        time, nodes = Figure("no answer", 1e300), np.nan
    return [
        time,
        _count(nodes, row.median_nodes_is_bound),
        peak,
    ]


MEDIANS = ["Median time", "Median nodes", "Peak MB"]


def rankings(analysis: Analysis) -> list[Table]:
    tables = []
    for answer, ranking in analysis.rankings.items():
        shared = ranking["rank"].dropna().duplicated(keep=False)
        rows = []
        row: Any
        for place, row in enumerate(ranking.reset_index().itertuples()):
            label = analysis.why_unranked(row.solver) or "no answer"
            if row.solver in shared.index:
                label = f"{row.rank} (tie)" if shared[row.solver] else str(row.rank)
            spread = f"{duration(row.par2_low)} to {duration(row.par2_high)}"
            decided = row.solved + row.infeasible
            rows.append(
                [
                    Figure(label, place),
                    row.solver,
                    Figure(f"{decided:,} of {row.runs:,}", decided),
                    _time(row.par2),
                    Figure(MISSING if np.isnan(row.par2_low) else spread, row.par2),
                    *_medians(row),
                ]
            )
        instances = plural(analysis.common(answer)["instance"].nunique(), "instance")
        title = f"Ranking on {instances} with {'a tour' if answer == 'tour' else 'no tour'}"
        columns = ["Rank", "Solver", "Decided", "PAR2", "95% interval", *MEDIANS]
        tables.append(Table(title, columns, rows))
    return tables


def failures(analysis: Analysis) -> Table | None:
    if analysis.failures.empty:
        return None
    causes = analysis.failures.groupby(["status", "solver", "message"], sort=False)["instance"]
    found = (
        causes.agg(["size", "first"])
        .reset_index()
        .sort_values("status", ascending=False, kind="stable")
    )
    rows = [
        [solver, status, _count(size), first, message]
        for status, solver, message, size, first in found.groupby(["solver", "status"])
        .head(4)
        .to_numpy()
    ]
    wrong = int((analysis.failures["status"] == "wrong").sum())
    title = f"{plural(wrong, 'wrong answer')} and {plural(len(analysis.failures) - wrong, 'error')}"
    note = "Up to four causes for each solver are shown; runs.csv has them all."
    return Table(
        title,
        ["Solver", "Status", "Runs", "First on", "Cause"],
        rows,
        note * (len(rows) < len(found)),
    )


def winners(analysis: Analysis) -> Table | None:
    """The best ranked solver on each board, or in each group if there are many boards."""
    words, cells = analysis.focus
    cells = cells[cells["solver"].isin(analysis.rivals)].sort_values("position", kind="stable")
    if len(analysis.rivals) < 2 or not analysis.rankings:
        return None
    scope = "board" if cells["board"].nunique() <= MAX_BOARDS else "group"
    rows = []
    for name, some in list(cells.groupby(scope, sort=False))[:MAX_ROWS]:
        ranking = statistics.rank(some, analysis.rivals)
        decided = (some["state"] == "decided").groupby(some["solver"], sort=False)
        best = list(ranking.index[ranking["rank"].eq(1).fillna(False)])
        rows.append(
            [
                name,
                _count(some["instance"].nunique()),
                " = ".join(best) or "none decided any",
                _time(ranking["par2"].iloc[0] if best else np.nan),
                listed(
                    [str(solver) for solver, every in decided.all().items() if not every]
                    or [MISSING]
                ),
            ]
        )
    columns = [
        scope.capitalize(),
        "Instances",
        "Best (= is a tie)",
        "Its PAR2",
        "Did not decide them all",
    ]
    return Table(f"Which solver on which boards, for instances {words}", columns, rows)


def speed_ups(analysis: Analysis) -> Table | None:
    words, cells = analysis.focus
    trusted = [name for name in analysis.by_merit if name not in analysis.wrong]
    # Every pair, unless that is more than a reader can use: then each against the best.
    pairs = list(combinations(trusted, 2))[: None if len(trusted) <= 12 else len(trusted) - 1]
    rows = []
    for one, other in pairs:
        if gain := statistics.speed_up(statistics.paired(cells, one, other)):
            text = "tie" if gain.is_tie else factor(gain.ratio, gain.bound)
            figures = Figure(text, gain.ratio), Figure(interval(gain), gain.ratio)
            rows.append([one, other, *figures, _count(gain.pairs), _count(gain.left_out)])
    note = (
        "The geometric mean of the second solver's time over the first's. With > or <, timeouts"
        " count at their limit, and the interval is that of the bound. Left out are instances"
        " that neither decided, or that one refused or gave up on. If each solver failed somewhere"
        " that the other did not, only the instances that both decided count."
    )
    columns = ["Solver", "Over", "Speed-up", "95% interval", "Instances", "Left out"]
    return Table(f"Paired speed-ups on instances {words}", columns, rows, note) if rows else None


def counts(title: str, summary: pd.DataFrame, by: list[str], file: str) -> Table:
    statuses = [status for status in statistics.STATUSES if summary[status].any()]
    rows = [
        [
            *(getattr(row, key) for key in (*by, "solver")),
            *(_count(getattr(row, column)) for column in ("runs", *statuses)),
            _time(row.par2),  # type: ignore[arg-type]
            *_medians(row),
        ]
        for row in summary.head(MAX_ROWS).itertuples()
    ]
    columns = [*map(str.capitalize, (*by, "solver", "runs")), *statuses, "PAR2", *MEDIANS]
    note = f"The first {MAX_ROWS:,} rows; {file} has them all." * (len(summary) > MAX_ROWS)
    return Table(title, columns, rows, note)


def knowledge(analysis: Analysis) -> Table:
    rows = [[name, entry["knows"]] for name, entry in analysis.entries.items()]
    return Table("What each solver knows", ["Solver", "Method"], rows)


def machines(analysis: Analysis) -> Table:
    rows = [
        [name, cpu, system, _count(cores), _count(memory)]
        for name, cpu, system, cores, memory in analysis.results.machines.to_numpy()
    ]
    return Table("Machines", ["Id", "CPU", "System", "Cores", "Memory MB"], rows)
