"""SAT solvers behind one interface: those of PySAT, and any program that reads DIMACS."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import numpy as np
from pysat import solvers as pysat

from solvers.contract.budget import Budget
from solvers.encodings.circuit import Flags
from solvers.encodings.files import dimacs
from solvers.encodings.formula import Block
from solvers.engines.native import output_of, run_stoppably

LIBRARY = {
    "cadical": ("CaDiCaL 1.9.5", pysat.Cadical195),
    "glucose": ("Glucose 4.2.1", pysat.Glucose42),
    "kissat": ("Kissat 4.0.4", pysat.Kissat404),
    "minisat": ("MiniSat 2.2", pysat.Minisat22),
}
CONFLICTS = 2000  # in a slice: CaDiCaL holds the GIL, and cannot be interrupted
CHUNK = 1 << 14  # clauses between looks at the clock


class Incremental:
    """A solver that keeps what it has learnt when clauses are added."""

    def __init__(self, engine: str, variables: int, settings: Mapping[str, int], budget: Budget):
        self.engine, self.variables, self.settings, self.budget = (
            engine,
            variables,
            settings,
            budget,
        )
        self.name = LIBRARY[engine][0]
        self._start()

    def _start(self) -> None:
        self.solver = LIBRARY[self.engine][1]()
        if self.settings:
            self.solver.configure(dict(self.settings))

    def add(self, clauses: Iterable[Block]) -> None:
        for chunk in _chunks(clauses):
            self.budget.check()
            deque(map(self.solver.add_clause, chunk), maxlen=0)

    def solve(self) -> Flags | None:
        stopped = Event()

        def stop() -> None:
            stopped.set()
            if self.engine != "cadical":
                self.solver.interrupt()

        def search() -> bool | None:
            answer = None
            while answer is None and not stopped.is_set():
                if self.engine == "cadical":
                    self.solver.conf_budget(CONFLICTS)
                answer = self.solver.solve_limited(expect_interrupt=True)
            return answer

        try:  # in the main thread, PySAT would turn Ctrl-C into an error of its own
            satisfiable = run_stoppably(search, stop, self.budget)
        finally:
            counts = self.solver.accum_stats()
            self.budget.nodes, self.budget.conflicts = counts["decisions"], counts["conflicts"]
        return _flags(self.solver.get_model(), self.variables) if satisfiable else None


class Kissat(Incremental):
    """It takes no clause after a search, so each round starts afresh. It counts nothing."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.clauses: list[Block] = []

    def add(self, clauses: Iterable[Block]) -> None:
        self.clauses += clauses

    def solve(self) -> Flags | None:
        self._start()
        super().add(self.clauses)
        satisfiable = run_stoppably(self.solver.solve, lambda: None, self.budget)
        return _flags(self.solver.get_model(), self.variables) if satisfiable else None


class Program:
    """It is run on a DIMACS file in each round, and answers as in the SAT Competition."""

    def __init__(self, path: str, variables: int, budget: Budget) -> None:
        self.path, self.name, self.variables, self.budget = path, Path(path).name, variables, budget
        self.clauses: list[Block] = []

    def add(self, clauses: Iterable[Block]) -> None:
        self.clauses += clauses

    def solve(self) -> Flags | None:
        with TemporaryDirectory() as folder:
            path = Path(folder, "formula.cnf")
            with path.open("w", encoding="utf-8") as file:
                for text in dimacs(self.variables, self.clauses):
                    self.budget.check()
                    file.write(text)
            with self.budget.searching():
                lines = output_of([self.path, str(path)], self.budget)
        verdicts = {line[2:].strip() for line in lines if line.startswith("s ")}
        if verdicts == {"UNSATISFIABLE"}:
            return None
        values = [int(word) for line in lines if line.startswith("v ") for word in line.split()[1:]]
        if verdicts != {"SATISFIABLE"} or not values:
            raise ChildProcessError(
                f"{self.name} printed neither 's UNSATISFIABLE' nor 's SATISFIABLE' with 'v' lines."
                f" Its output ended with {''.join(lines)[-200:].strip()!r}"
            )
        solution = _flags(values, self.variables)
        for block in self.clauses:
            if not (solution[np.abs(block) - 1] == (block > 0)).any(1).all():
                raise ChildProcessError(f"the values from {self.name} do not satisfy the formula")
        return solution


def _chunks(blocks: Iterable[Block]) -> Iterator[Iterable[Any]]:
    for block in blocks:
        for first in range(0, len(block), CHUNK):
            rows = block[first : first + CHUNK]
            # Zipping the columns spares a list for each clause.
            yield (
                zip(*rows.T.tolist(), strict=True)
                if 0 < rows.shape[1] < len(rows)
                else rows.tolist()
            )


def _flags(literals: list[int], variables: int) -> Flags:
    values, solution = np.array(literals, np.intp), np.zeros(variables, np.bool_)
    solution[values[(values > 0) & (values <= variables)] - 1] = True
    return solution
