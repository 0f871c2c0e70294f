"""What a solver's run comes to."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solvers.checking.certificate import Certificate
from solvers.formats.drawing import MAX_DRAWN_SQUARES, tour_png
from solvers.formats.grid import format_grid
from solvers.model.problem import Problem, Squares


class Status(StrEnum):
    SOLVED = "solved"
    INFEASIBLE = "infeasible"
    TIMEOUT = "timeout"
    GAVE_UP = "gave_up"
    UNSUPPORTED = "unsupported"
    # In experiments only. In the library, a backend's bug raises.
    MEMOUT = "memout"
    ERROR = "error"
    WRONG = "wrong"
    SKIPPED = "skipped"


@dataclass(frozen=True, eq=False, repr=False)
class Tour:
    """A validated tour. `squares` holds (row, col) in visiting order."""

    problem: Problem
    squares: Squares

    @cached_property
    def steps(self) -> NDArray[np.int32]:
        """The board, numbered from 1 in visiting order, with 0 on each hole."""
        steps = np.zeros((self.problem.rows, self.problem.cols), np.int32)
        steps[tuple(self.squares.T)] = np.arange(1, len(self) + 1, dtype=np.int32)
        return steps

    def __len__(self) -> int:
        return len(self.squares)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tour)
            and self.problem == other.problem
            and np.array_equal(self.squares, other.squares)
        )

    def __str__(self) -> str:
        return format_grid(self.steps)

    def __repr__(self) -> str:
        return f"<Tour of {self.problem}>"

    def _repr_png_(self) -> bytes | None:
        """Jupyter's hook for showing an object as a picture."""
        if self.problem.area > MAX_DRAWN_SQUARES:
            return None
        return tour_png(self.problem, self.squares)


@dataclass(frozen=True)
class Result:
    """`seconds` covers graph and model building, but not imports, compilation or validation."""

    status: Status
    seconds: float
    nodes: int | None = None
    tour: Tour | None = None
    certificate: Certificate | None = None
    message: str = ""  # why there is no tour, in words
