"""One study's runs, arranged for its report."""

from functools import cached_property

import pandas as pd

from experiments.analysis import statistics
from experiments.storage.results import Results
from experiments.study.contestant import VIRTUAL_BEST


class Analysis:
    def __init__(self, results: Results) -> None:
        self.results, self.session = results, results.session
        runs = statistics.scored(results.runs)
        present = set(runs["solver"].unique())
        self.entries = {s["name"]: s for s in self.session["solvers"] if s["name"] in present}
        self.solvers = list(self.entries)
        self.failures = runs[runs["status"].isin(["wrong", "error"])]
        self.wrong = set(runs.loc[runs["status"] == "wrong", "solver"])
        self.rivals = [name for name in self.solvers if not self.why_unranked(name)]

        self.runs = (
            statistics.with_virtual_best(runs, self.rivals) if len(self.rivals) > 1 else runs
        )
        cells = statistics.per_instance(self.runs)
        self.cells = cells[cells["solver"] != VIRTUAL_BEST]
        # Only an interrupted study has instances that some solver has not reached.
        counts = self.cells["instance"].value_counts()
        self._common = cells[cells["instance"].isin(counts.index[counts == len(self.solvers)])]

    def why_unranked(self, solver: str) -> str:
        if solver == VIRTUAL_BEST:
            return "ideal"
        if solver in self.wrong:
            return "wrong"
        return "reference" if self.entries[solver]["specialist"] else ""

    def named(self, backend: str) -> str | None:
        """The solver in this study that is the built-in backend, if it can be trusted."""
        names = (name for name, entry in self.entries.items() if entry["backend"] == backend)
        return next((name for name in names if name not in self.wrong), None)

    def common(self, answer: str) -> pd.DataFrame:
        """The cells of the instances that every solver ran, with this answer."""
        return self._common[self._common["answer"] == answer]

    @cached_property
    def rankings(self) -> dict[str, pd.DataFrame]:
        """The ranking on instances with a "tour", and that on those with "no tour"."""
        rankings = {}
        for answer in "tour", "no tour":
            if not (cells := self.common(answer)).empty:
                runs = self.runs[self.runs["instance"].isin(cells["instance"].unique())]
                summary = statistics.summarise(runs, []).set_index("solver").drop(columns="par2")
                rankings[answer] = statistics.rank(cells, self.rivals).join(summary)
        return rankings

    @cached_property
    def focus(self) -> tuple[str, pd.DataFrame]:
        """What the curves and speed-ups cover: a description, and its cells."""
        for answer, words in ("tour", "with a tour"), ("no tour", "with no tour"):
            if answer in self.rankings:
                return words, self.common(answer)
        return "with no confirmed answer", self.common("unknown")

    @cached_property
    def by_merit(self) -> list[str]:
        """The solvers in the order of the first ranking."""
        order = next(iter(self.rankings.values())).index if self.rankings else self.solvers
        return [name for name in order if name != VIRTUAL_BEST]

    @cached_property
    def layouts(self) -> list[pd.DataFrame]:
        """The cells of each board that was tried from a quarter of its squares or more."""
        cells = self.cells.dropna(subset="start_row")
        holes = cells["instance_key"].str.extract(r" ([0-9a-f]{16})$", expand=False)
        keys = [cells["area"], cells["board"], holes, cells["end_row"], cells["end_col"]]
        starts = cells.groupby(keys, dropna=False)["instance"].transform("nunique")
        enough = (starts >= 4) & (4 * starts >= cells["area"])
        return [
            each for _, each in cells[enough].groupby([key[enough] for key in keys], dropna=False)
        ]
