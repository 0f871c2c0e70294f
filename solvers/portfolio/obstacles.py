"""Showing that a large board has no tour, by looking at one small part of it."""

from itertools import combinations, product

from solvers.contract.budget import Budget
from solvers.model import GraphProblem, Problem
from solvers.model.graph import SimpleGraph
from solvers.model.problem import Square
from solvers.model.result import NoTour
from solvers.portfolio.graphs import solve_as_graph

MAX_RIM = 600
MAX_WINDOW = 150 * 150  # squares: the most that such a rim goes round, in a corner


def refute_near(problem: Problem, centre: Square, radius: int, budget: Budget) -> bool:
    """Raise NoTour if no tour can pass through a window. Returns False if the window is too large.

    Leave out of a tour every square but the window's and those one move from it, its rim. What
    remains is a tour of those squares, if any two of the rim's count as joined.
    """
    rows, cols = (
        range(max(0, middle - radius), min(side, middle + radius + 1))
        for middle, side in zip(centre, (problem.rows, problem.cols), strict=True)
    )
    if len(rows) * len(cols) > MAX_WINDOW:
        return False
    window = set(product(rows, cols)) - problem.holes
    moves = [(square, other) for square in sorted(window) for other in problem.neighbours(square)]
    rim = sorted({*(other for _, other in moves), *problem.fixed_ends} - window)
    if not 2 < len(rim) <= MAX_RIM:
        return False
    number = {square: index for index, square in enumerate([*sorted(window), *rim])}
    edges = [(number[one], number[other]) for one, other in moves]
    graph = SimpleGraph.of(number, [*edges, *combinations(range(len(window), len(number)), 2)])
    start = None if problem.closed else problem.start
    try:
        solve_as_graph(GraphProblem(graph, start, problem.end, problem.closed), budget)
    except NoTour:
        place = f"rows {rows[0]} to {rows[-1]} and columns {cols[0]} to {cols[-1]}"
        raise NoTour(reason=f"no tour can pass through all the squares in {place}") from None
    return True
