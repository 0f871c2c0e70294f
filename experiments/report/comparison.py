"""Two folders' runs, paired: which answers changed, and what became slower."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.analysis.statistics import MIN_SAMPLE, geometric_mean, scored
from experiments.report.curves import add_duel_legend, duel
from experiments.report.output import write_files
from experiments.report.style import label, panels, pictures, plotting, styles_for
from experiments.report.tables import Table
from experiments.report.words import MISSING, csv_bytes, duration, factor, plural
from experiments.storage.results import read_results

KEYS = ["solver", "instance_key", "repeat"]
MAX_LISTED = 40


class Comparison:
    """In `pairs`, the new run's columns end in "_other"."""

    def __init__(self, old_folder: Path, new_folder: Path, ratio: float, floor: float) -> None:
        self.ratio, self.floor = ratio, floor
        self.new = read_results(new_folder)
        old, new = scored(read_results(old_folder).runs), scored(self.new.runs)
        for runs in old, new:
            runs["state"] = runs["status"].mask(runs["decided"], "decided")
        self.pairs = old.merge(new, on=KEYS, suffixes=("", "_other"))
        if self.pairs.empty:
            raise ValueError(f"{old_folder} and {new_folder} share no solver on any instance")
        self.unpaired = len(old) + len(new) - 2 * len(self.pairs)
        self.changes = self._changed_answers()
        self.slowdowns = self._slowdowns()

    @property
    def regressed(self) -> bool:
        return bool(self.changes["regression"].any() or self.slowdowns["regression"].any())

    def _changed_answers(self) -> pd.DataFrame:
        changed = self.pairs[self.pairs["status"] != self.pairs["status_other"]]
        now = changed["status_other"]
        # A single run has no interval, so a new timeout must pass the ratio twice over.
        well_within = changed["low"] * self.ratio**2 + self.floor < changed["time_limit_other"]
        lost = now.isin(["infeasible", "gave_up", "unsupported", "memout"])
        regression = now.isin(["wrong", "error"]) | (
            changed["decided"] & (lost | ((now == "timeout") & well_within))
        )
        table = changed[["solver", "instance", "repeat"]].assign(
            old=changed["status"], new=now, old_seconds=changed["seconds"], regression=regression
        )
        return table.sort_values("regression", ascending=False, kind="stable")

    def _slowdowns(self) -> pd.DataFrame:
        """Each solver, overall and on each board, whose time grew by the ratio or more."""
        pairs = self.pairs
        timed = pairs["decided"] & pairs["state_other"].isin(["decided", "timeout"])
        pairs = pairs[timed & (pairs[["low", "low_other"]].max(axis=1) >= self.floor)]
        rows = []
        for solver, all_boards in pairs.groupby("solver", sort=False):
            boards = list(all_boards.groupby("board", sort=False))
            for board, some in [("all boards", all_boards)] * (len(boards) > 1) + boards:
                # Instances are the sample. Only where there are too few, their repeats are.
                units = some.groupby("instance_key")[["low", "low_other"]].median()
                units = units if len(units) >= MIN_SAMPLE else some
                ratios = (units["low_other"] / units["low"]).to_numpy()
                if np.log(ratios).mean() >= np.log(self.ratio):
                    mean, low, high = geometric_mean(ratios)
                    is_bound = not some["decided_other"].all()
                    rows.append([solver, board, len(ratios), mean, is_bound, low, high, low > 1])
        columns = ["solver", "board", "sample", "ratio", "is_bound", "low", "high", "regression"]
        return pd.DataFrame(rows, columns=columns)

    def text(self) -> str:
        parts = [f"Paired {plural(len(self.pairs), 'run')}; {self.unpaired:,} have no partner."]
        for what, column in ("CPUs", "cpu"), ("time limits", "time_limit"), ("seeds", "seed"):
            if (self.pairs[column] != self.pairs[f"{column}_other"]).any():
                parts.append(f"The {what} differ, which may explain what follows.")
        if len(self.changes):
            rows = [
                [solver, instance, old, new, "regression" if regression else ""]
                for solver, instance, _, old, new, _, regression in self.changes.head(
                    MAX_LISTED
                ).to_numpy()
            ]
            title = f"{plural(len(self.changes), 'changed answer')} (all in changes.csv)"
            parts.append(str(Table(title, ["Solver", "Instance", "Old", "New", "Verdict"], rows)))
        if len(self.slowdowns):
            columns = ["Solver", "Board", "Sample", "Slower by", "95% interval", "Verdict"]
            rows = [_slowdown_row(row) for row in self.slowdowns.itertuples()]
            parts.append(str(Table("Slow-downs", columns, rows)))
        parts.append(
            f"{'Regression found' if self.regressed else 'No regression'}. A slow-down counts from"
            f" {self.ratio:g}x, on runs of {duration(self.floor)}"
            " or more, with its interval above 1."
        )
        return "\n\n".join(parts)

    def write(self, folder: Path) -> None:
        files = {"changes.csv": csv_bytes(self.changes), "slowdowns.csv": csv_bytes(self.slowdowns)}
        styles = styles_for({each["name"]: each["backend"] for each in self.new.session["solvers"]})
        solvers = self.pairs.groupby("solver", sort=False)
        times = self.pairs[["low", "low_other"]].to_numpy()
        span = times.min() / 2, times.max() * 2
        with plotting():
            size = (4.4, 4.2) if len(solvers) == 1 else (2.7, 2.8)
            figure, grid = panels(len(solvers), 4, size, (0.6, 0.9))
            for axes, (solver, pairs) in zip(grid, solvers, strict=True):
                duel(axes, pairs, span, styles[str(solver)])
                axes.plot(span, np.multiply(span, self.ratio), ":", color="#b2182b", linewidth=1)
                axes.set(title=label(solver), xlabel="old time", ylabel="new time")
            figure.suptitle(
                f"Each run, old and new (log scales; dotted: {self.ratio:g}x slower)", wrap=True
            )
            add_duel_legend(figure)
            write_files(folder, "comparison", files | pictures(figure, "comparison"))


def _slowdown_row(row: Any) -> list[Any]:
    known = not np.isnan(row.low)
    verdict = (
        "regression" if row.regression else "within noise" if known else "too few runs to tell"
    )
    spread = f"{factor(row.low)} to {factor(row.high)}" if known else MISSING
    return [
        row.solver,
        row.board,
        row.sample,
        factor(row.ratio, ">" * row.is_bound),
        spread,
        verdict,
    ]
