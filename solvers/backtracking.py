"""The article's backtracker, compiled: the search of `recursive`, node for node."""

from solvers.contract.judging import Budget, solver_for
from solvers.kernels.depthfirst import search
from solvers.model.problem import Problem, Squares


def find_tour(problem: Problem, budget: Budget) -> Squares:
    return search(problem, budget)


solve = solver_for(find_tour)
