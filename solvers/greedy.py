"""Backtracking with moves sorted by their degree on the empty board.

This is the optimisation that the article's text describes. Its code sorts the list of moves
while the list is still empty, so the program itself behaves as `backtracking`.
"""

import numpy as np

from solvers.contract.budget import Budget
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels.depthfirst import search
from solvers.model.problem import Problem, Squares


@declare(
    description=Description(
        "Compiled. Moves sorted by degree on the empty board, no pruning.", seeded=False
    )
)
def find_tour(problem: Problem, budget: Budget) -> Squares:
    return search(problem, budget, rank=lambda graph: np.bitwise_count(graph.exits))


solve = solver_for(find_tour)
