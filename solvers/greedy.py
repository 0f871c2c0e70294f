"""Backtracking with moves sorted by their degree on the empty board.

This is the optimisation that the article's text describes. Its code sorts the list of moves
while the list is still empty, so the program itself behaves as `backtracking`.
"""

import numpy as np

from solvers.contract.budget import Budget
from solvers.contract.declaration import PUZZLES, Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels.depthfirst import Ordering, Search
from solvers.model.problem import Problem, Squares

ORDERING = Ordering(rank=lambda _, board: np.bitwise_count(board.exits))


@declare(
    handles=PUZZLES,
    description=Description(
        "Compiled. Moves sorted by degree on the empty board, no pruning.", seeded=False
    ),
    times_search=True,
)
def find_tour(problem: Problem, budget: Budget) -> Squares:
    return Search(problem, budget, ORDERING).run()


solve = solver_for(find_tour)
