"""The best method for each problem: theorems, then a construction, then an exact solver."""

from dataclasses import replace

from solvers import sat, tiling, twofactor
from solvers.checking.theorems import verdict
from solvers.contract.budget import Budget, require_at_most
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.model.problem import Problem, Square, Squares
from solvers.model.result import NoTour

TRIES = 3  # of twofactor on a large board, where they are cheap beside an exact solver
MAX_EXACT_SQUARES = 1000 * 1000  # the formula takes kilobytes a square


@declare(description=Description("Existence theorems, then tiling, twofactor and sat."))
def find_tour(problem: Problem, budget: Budget) -> Squares | list[Square]:
    has_tour, reason = verdict(problem)
    if has_tour is False:
        raise NoTour(reason=reason, by_check=True)
    if has_tour and problem.end is None:
        return tiling.find_tour(problem, budget)
    if has_tour:
        return tiling.find_tour(replace(problem, start=problem.end, end=None), budget)[::-1]
    for _ in range(TRIES if problem.size > sat.MAX_SQUARES else 1):
        if (tour := twofactor.find_tour(problem, budget)) is not None:
            return tour
        budget.seed += 1
    require_at_most(MAX_EXACT_SQUARES, problem.size)
    return sat.decide(problem, budget)


solve = solver_for(find_tour)
