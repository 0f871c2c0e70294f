"""The best method for each problem: theorems, then a construction, then an exact solver."""

from dataclasses import replace
from typing import Any

from solvers import sat, tiling, twofactor
from solvers.checking.theorems import verdict
from solvers.contract.budget import Budget, require_at_most
from solvers.contract.declaration import BOARDS, GRAPHS, PUZZLES, Description, declare
from solvers.contract.solving import solver_for
from solvers.model import AnyProblem
from solvers.model.problem import Problem
from solvers.model.result import NoTour

TRIES = 3  # of twofactor on a large board, where they are cheap beside an exact solver
MAX_EXACT_SQUARES = 1000 * 1000  # the formula takes kilobytes a square


@declare(
    handles=PUZZLES | GRAPHS,
    description=Description("Existence theorems, then tiling, twofactor and sat."),
)
def find_tour(problem: AnyProblem, budget: Budget) -> Any:
    if not isinstance(problem, Problem) or not problem.features <= BOARDS:
        return sat.find_tour(problem, budget)
    has_tour, reason = verdict(problem)
    if has_tour is False:
        raise NoTour(reason=reason, by_check=True)
    if has_tour and problem.end is None:
        return tiling.find_tour(problem, budget)
    if has_tour:
        return tiling.find_tour(replace(problem, start=problem.end, end=None), budget)[::-1]
    for _ in range(TRIES if problem.size > 150 * 150 else 1):
        if (tour := twofactor.find_tour(problem, budget)) is not None:
            return tour
        budget.seed += 1
    require_at_most(MAX_EXACT_SQUARES, problem.size)
    return sat.find_tour(problem, budget)


solve = solver_for(find_tour)
