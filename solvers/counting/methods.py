"""The choice between the frontier search and the pruned search."""

from collections.abc import Iterator
from math import inf

from solvers.contract.budget import Budget
from solvers.counting import diagram, sweep
from solvers.counting.numbered import NumberedGraph
from solvers.counting.plan import MAX_WIDTH, Plan
from solvers.counting.pruned import PrunedSearch
from solvers.model import AnyProblem
from solvers.model.graph import Node
from solvers.model.result import NoTour, Unsupported
from solvers.search.rules import started_at_a_clue

# To list tours, the frontier search keeps every layer, and makes them all before the first tour.
MAX_WIDTH_TO_LIST = 12
SLICES_BEFORE_ESTIMATE, HOPELESS_NODES = 100, 1e13


def count(problem: AnyProblem, budget: Budget) -> int:
    try:
        graph = NumberedGraph(started_at_a_clue(problem)[0], budget)
    except NoTour:
        return 0
    if plan := _plan_within(MAX_WIDTH, graph):
        return sweep.count(plan)
    search = PrunedSearch(graph)
    total = 0
    for slices, (found, _) in enumerate(search.slices(pause_at_tours=False)):
        total += found
        is_long = slices == SLICES_BEFORE_ESTIMATE and budget.deadline == inf
        if is_long and search.estimated_nodes() > HOPELESS_NODES:
            raise Unsupported(
                "counting these tours one by one would take days at the least, and the faster"
                " frontier search takes only narrow boards and graphs, with no clues or given moves"
            )
    return total


def tours(problem: AnyProblem, budget: Budget) -> Iterator[list[Node]]:
    problem, shift = started_at_a_clue(problem)
    try:
        graph = NumberedGraph(problem, budget)
    except NoTour:
        return
    if plan := _plan_within(MAX_WIDTH_TO_LIST, graph):
        numbered = diagram.tours(plan)
    else:
        slices = PrunedSearch(graph).slices(pause_at_tours=True)
        numbered = (path.tolist() for found, path in slices if found)
    for tour in numbered:
        yield [graph.labels[node] for node in tour[-shift:] + tour[:-shift]]


def _plan_within(width: int, graph: NumberedGraph) -> Plan | None:
    # A state knows neither the steps nor the directions of its paths.
    if graph.problem.clues or graph.problem.given_moves:
        return None
    plan = Plan(graph)
    return plan if plan.width <= width else None
