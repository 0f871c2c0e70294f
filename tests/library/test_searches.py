"""The hand-written searches on puzzles and graphs, and what they say of their own runs."""

from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, settings
from puzzles import every_numbering, small_puzzles
from support import KNOWN_GRAPHS, KNOWN_PUZZLES

from solvers import GraphProblem, Problem, Status, solve

COMPILED = "backtracking", "greedy", "warnsdorff"
SEARCHES = "recursive", *COMPILED, "networkx"


def status_for(has_tour):
    return Status.SOLVED if has_tour else Status.INFEASIBLE


@settings(max_examples=200)
@given(small_puzzles())
def test_agree_with_brute_force_on_puzzles(problem):
    results = {backend: solve(problem, backend) for backend in SEARCHES}
    assert {result.status for result in results.values()} == {status_for(every_numbering(problem))}
    one, other = results["recursive"], results["backtracking"]
    assert (one.nodes, one.tour) == (other.nodes, other.tour)


@pytest.mark.parametrize("backend", COMPILED)
def test_decide_the_known_puzzles(backend):
    quick = [(problem, has_tour) for problem, has_tour in KNOWN_PUZZLES if problem.size <= 25]
    assert len(quick) > 150
    for problem, has_tour in quick:
        assert solve(problem, backend).status is status_for(has_tour), problem


def test_networkx_decides_the_known_puzzles_and_graphs():
    for problem, has_tour in KNOWN_PUZZLES + KNOWN_GRAPHS:
        assert solve(problem, "networkx").status is status_for(has_tour), problem


@pytest.mark.parametrize("backend", SEARCHES)
def test_a_clue_can_put_a_closed_tours_start_anywhere(backend):
    ring = Problem(3, 3, holes=[(1, 1)], closed=True)
    for step in range(1, 9):
        assert solve(replace(ring, clues={step: (0, 0)}), backend).tour.steps[0, 0] == step


def test_networkx_takes_any_labels():
    graph = nx.cycle_graph([3, "twin", 0, (), 2.5])
    assert solve(GraphProblem(graph, start=0, closed=True), "networkx").tour.nodes[0] == 0
    assert solve(GraphProblem(graph, end=()), "networkx").tour.nodes[-1] == ()


@pytest.mark.parametrize("backend", SEARCHES)
def test_time_their_search(backend):
    result = solve(Problem(3, 4), backend)
    assert 0 < result.search_seconds < result.seconds


@pytest.mark.parametrize(
    ("problem", "checked_by"),
    [
        (Problem(1, 2, leaper=(0, 1), closed=True), SEARCHES),
        (Problem(3, 3), ["networkx"]),  # not connected
        (Problem(3, 7, start=(0, 1)), ["networkx"]),  # the wrong colour
        (Problem(3, 4, closed=True), []),
        (Problem(4, 4), []),
    ],
    ids=str,
)
def test_say_when_a_check_gave_the_no(problem, checked_by):
    for backend in SEARCHES:
        result = solve(problem, backend)
        assert result.status is Status.INFEASIBLE
        assert result.settled_by_check == (backend in checked_by) == (result.nodes is None)
        assert (result.search_seconds == 0) == result.settled_by_check
