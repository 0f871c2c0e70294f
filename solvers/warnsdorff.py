"""Backtracking by Warnsdorff's rule: move to the square with the fewest unvisited neighbours.

Ties go to the square farthest from where the tour should finish: its end, a closed tour's
start, or else the centre (Roth's tie-break). The search still backtracks, so it is complete.
"""

import numpy as np
from numpy.typing import NDArray

from solvers.contract.budget import Budget
from solvers.contract.declaration import PUZZLES, Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels.depthfirst import Ordering, Search
from solvers.model.problem import Problem, Squares


def _nearness(problem: Problem) -> NDArray[np.float32]:
    centre = (problem.rows - 1) / 2, (problem.cols - 1) / 2
    finish = (problem.start or next(problem.squares())) if problem.closed else problem.end
    row, col = finish or centre
    down = np.arange(problem.rows, dtype=np.float32) - row
    right = np.arange(problem.cols, dtype=np.float32) - col
    return np.subtract.outer(-down * down, right * right).ravel()


ORDERING = Ordering(rank=lambda problem, _: _nearness(problem), fewest_onward_first=True)


@declare(
    handles=PUZZLES,
    description=Description(
        "Compiled. Moves sorted by unvisited neighbours, no pruning.", seeded=False
    ),
    times_search=True,
)
def find_tour(problem: Problem, budget: Budget) -> Squares:
    return Search(problem, budget, ORDERING).run()


solve = solver_for(find_tour)
