"""Counting and listing tours, and the `frontier` backend."""

import random
from itertools import islice
from unittest.mock import patch

import networkx as nx
import pytest
from hypothesis import given, settings
from puzzles import every_numbering, small_puzzles
from support import KNOWN, KNOWN_GRAPHS, problem_of, read_rows, small_problems

from solvers import GraphProblem, Problem, Status, Unsupported, frontier
from solvers.counting import all_tours, count_tours, layer, methods

OEIS = {
    "A165134": {Problem(5, 5): 1728, Problem(6, 6): 6637920},
    "A070030": {
        Problem(3, 2 * n, closed=True): count
        for n, count in enumerate([16, 176, 1536, 15424, 147728, 1448416], start=5)
    },
    "A175855": {
        Problem(5, 2 * n, closed=True): count
        for n, count in enumerate([8, 44202, 13311268, 4557702762], start=3)
    },
    "A175881": {
        Problem(n, 6, closed=True): count
        for n, count in enumerate([8, 9862, 1067638, 55488142, 3374967940], start=5)
    },
    "A079137": {
        Problem(4, n): 2 * half
        for n, half in enumerate([8, 0, 82, 744, 6378, 31088, 189688], start=3)
    },
    "A003763": {
        Problem(2 * n, 2 * n, closed=True, leaper=(0, 1)): count
        for n, count in enumerate([1, 6, 1072, 4638576], start=1)
    },
}


@pytest.fixture
def no_frontier(monkeypatch):
    monkeypatch.setattr(methods, "_plan_within", lambda *_: None)


def identity(problem, nodes):
    """What makes two tours the same."""
    if problem.closed and not problem.clues:
        return frozenset(map(frozenset, zip(nodes, [*nodes[1:], nodes[0]], strict=True)))
    return tuple(nodes)


def assert_like_brute_force(problem):
    expected = {identity(problem, nodes) for nodes in every_numbering(problem)}
    listed = [identity(problem, tour.nodes) for tour in all_tours(problem)]
    assert set(listed) == expected
    assert count_tours(problem) == len(listed) == len(expected)


@pytest.mark.parametrize("terms", OEIS.values(), ids=OEIS)
def test_published_counts(terms):
    assert {problem: count_tours(problem) for problem in terms} == terms


def test_counts_are_exact_past_one_word():
    assert count_tours(Problem(3, 100, closed=True)) == (
        4861943174181138724903568742746024250554974208
    )
    assert count_tours(Problem(3, 600, closed=True, leaper=(0, 1))) == 2**299


@pytest.mark.parametrize("name", ["puzzles.jsonl", "graphs.jsonl"])
def test_known_counts(name):
    for row in read_rows(name):
        assert count_tours(problem_of(row)) == row["count"], row


def test_known_counts_by_pruned_search(no_frontier):
    for row in read_rows("graphs.jsonl"):
        assert count_tours(problem_of(row)) == row["count"], row
    assert count_tours(Problem(5, 5)) == 1728
    assert count_tours(Problem(6, 6, closed=True)) == 9862


@settings(max_examples=250)
@given(small_puzzles() | small_problems(most=12))
def test_like_brute_force(problem):
    assert_like_brute_force(problem)


@settings(max_examples=60)
@given(small_puzzles().filter(lambda problem: problem.clues))
def test_the_sat_solver_lists_like_brute_force(problem):
    with patch.object(methods, "SMALL_BOARD", 0):
        assert_like_brute_force(problem)


@pytest.mark.parametrize(("row", "count"), [(0, 34), (4, 2), (8, 3)])
def test_counts_the_solutions_of_a_large_puzzle(row, count):
    problem = problem_of(read_rows("planted.jsonl")[row])
    assert count_tours(problem) == len(list(all_tours(problem))) == count


@pytest.mark.parametrize("pruned", [False, True])
def test_like_brute_force_on_graphs(pruned, request):
    if pruned:
        request.getfixturevalue("no_frontier")
    pick = random.Random(0)
    for _ in range(150):
        graph = nx.gnp_random_graph(pick.randint(2, 6), pick.uniform(0.4, 1), pick)
        graph = nx.relabel_nodes(graph, {1: "one", 2: ()})
        start, end = (pick.choice([None, node]) for node in pick.sample(list(graph), 2))
        closed = pick.random() < 0.4
        assert_like_brute_force(GraphProblem(graph, start, None if closed else end, closed))


def test_lists_each_tour_once_where_layers_repeat():
    problem = Problem(3, 22, closed=True, leaper=(0, 1))
    assert len({identity(problem, tour.nodes) for tour in all_tours(problem)}) == 2**10


@pytest.mark.parametrize(
    "problem",
    [Problem(8, 8), Problem(8, 8, closed=True), Problem(30, 30), Problem(3, 400)],
    ids=str,
)
def test_lists_the_first_of_very_many(problem):
    assert len({tuple(tour.nodes) for tour in islice(all_tours(problem), 20)}) == 20


def test_a_thin_graph_is_narrow_however_it_is_numbered():
    for rungs in 40, 1500:
        edges = list(nx.circular_ladder_graph(rungs).edges)
        random.Random(0).shuffle(edges)
        problem = GraphProblem(nx.Graph(edges), closed=True)
        assert frontier.width(problem) <= 6
        assert count_tours(problem) == rungs + 2


@pytest.mark.parametrize(
    "problem", [Problem(6, 400), Problem(8, 8), Problem(8, 8, clues={5: (0, 0)})], ids=str
)
def test_keeps_its_time_limit(problem):
    with pytest.raises(TimeoutError, match=r"0\.1 s"):
        count_tours(problem, time_limit=0.1)


@pytest.mark.parametrize("problem", [Problem(9, 9), Problem(9, 9, clues={5: (0, 0)})], ids=str)
def test_refuses_a_count_that_would_never_end(problem, monkeypatch):
    monkeypatch.setattr(methods, "SLICES_BEFORE_ESTIMATE", 0)
    with pytest.raises(Unsupported, match="days"):
        count_tours(problem)


def test_a_count_that_is_only_long_is_not_refused(no_frontier, monkeypatch):
    monkeypatch.setattr(methods, "SLICES_BEFORE_ESTIMATE", 0)
    assert count_tours(Problem(5, 5)) == 1728
    assert count_tours(Problem(5, 5, clues={25: (0, 0)})) == 304


def test_stops_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(layer, "free_memory", lambda: 20_000_000)
    with pytest.raises(Unsupported, match="more than 10 MB"):
        count_tours(Problem(7, 100, closed=True))
    result = frontier.solve(Problem(7, 100, closed=True))
    assert (result.status, "more than 10 MB" in result.message) == (Status.UNSUPPORTED, True)


def test_frontier_decides_every_narrow_known_answer():
    narrow = [pair for pair in KNOWN + KNOWN_GRAPHS if frontier.width(pair[0]) <= 11]
    assert len(narrow) > 250
    for problem, has_tour in narrow:
        assert frontier.solve(problem).status is (Status.SOLVED if has_tour else Status.INFEASIBLE)


def test_frontier_decides_long_boards():
    holes = [(0, 350), (0, 723), (2, 618), (3, 264)]
    assert frontier.solve(Problem(4, 846, (1, 804), (3, 377), holes=holes)).tour
    holes = [(245, 2), (497, 2), (522, 1), (549, 3), (690, 0), (714, 2)]
    result = frontier.solve(Problem(852, 5, closed=True, holes=holes))
    assert (result.status, result.settled_by_check) == (Status.INFEASIBLE, False)


def test_frontier_makes_a_recurring_layer_once():
    short, long = (frontier.solve(Problem(3, cols, closed=True)) for cols in (100, 1000))
    assert long.tour
    assert short.nodes == long.nodes


def test_frontier_refuses_what_is_too_wide_and_stops_on_time():
    for problem in Problem(8, 8), Problem(4000, 4000), GraphProblem(nx.complete_graph(20)):
        assert frontier.width(problem) > 15
        assert "too wide" in frontier.solve(problem).message
    assert frontier.solve(Problem(7, 100, closed=True), time_limit=0.1).status is Status.TIMEOUT
