"""The best method for each problem: theorems, then a construction, then an exact solver."""

from dataclasses import replace

from solvers import sat, tiling, twofactor
from solvers.core.contract import Budget, NoTour, solver_for
from solvers.core.problem import Problem, Square, Squares
from solvers.core.theory import verdict


def find_tour(problem: Problem, budget: Budget) -> Squares | list[Square]:
    has_tour, reason = verdict(problem)
    if has_tour is False:
        raise NoTour(reason=reason)
    if has_tour and problem.end is None:
        return tiling.find_tour(problem, budget)
    if has_tour:
        return tiling.find_tour(replace(problem, start=problem.end, end=None), budget)[::-1]
    while (tour := twofactor.find_tour(problem, budget)) is None:
        if problem.size <= sat.MAX_SQUARES:
            return sat.find_tour(problem, budget)
        budget.seed += 1  # too large for an exact solver: only another try can help
    return tour


solve = solver_for(find_tour)
