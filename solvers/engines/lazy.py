"""The loop of lazy cuts: solve, forbid the solution's subtours, and solve again."""

from collections.abc import Iterable
from typing import Any, Protocol

from solvers.contract.budget import Budget
from solvers.encodings.booleans import Encoding
from solvers.encodings.circuit import Flags
from solvers.encodings.formula import Block
from solvers.model.result import NoTour


class ClauseEngine(Protocol):
    name: str

    def add(self, clauses: Iterable[Block]) -> None: ...

    def solve(self) -> Flags | None:
        """A solution, or None if there is none."""


def solve_with_cuts(encoding: Encoding, engine: ClauseEngine, budget: Budget) -> Any:
    """The tour, from an engine that holds the encoding's formula. Raises NoTour."""
    rounds = 0
    budget.cut_rounds = 0 if encoding.is_lazy else None
    while (solution := engine.solve()) is not None:
        if not (cuts := encoding.cuts(solution)):
            return encoding.tour(solution)
        budget.cut_rounds = rounds = rounds + 1
        engine.add(cuts)
    raise NoTour(reason=f"{engine.name} proved the formula unsatisfiable")
