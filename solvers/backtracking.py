"""The article's backtracker, compiled: the search of `recursive`, node for node."""

from solvers.contract.budget import Budget
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels.depthfirst import search
from solvers.model.problem import Problem, Squares


@declare(description=Description("Compiled. A fixed move order, no pruning.", seeded=False))
def find_tour(problem: Problem, budget: Budget) -> Squares:
    return search(problem, budget)


solve = solver_for(find_tour)
