"""`trace` is the backend's own search."""

import sys
import tracemalloc
from collections import deque
from itertools import islice

import networkx as nx
import pytest
from hypothesis import given
from puzzles import small_puzzles

from solvers import GraphProblem, Problem, solve
from solvers.animation.tracing import TRACEABLE, trace
from solvers.kernels.depthfirst import SLICE


def assert_replays(problem, backend):
    path, nodes = [], 0
    for event, square in trace(problem, backend):
        if event == "enter":
            nodes += 1
            path.append(square)
        else:
            assert path.pop() == square
    result = solve(problem, backend)
    assert (nodes, path) == (result.nodes or 0, result.tour.nodes if result.tour else [])
    return nodes


@given(small_puzzles())
def test_enters_the_backends_nodes_and_ends_on_its_tour(problem):
    for backend in TRACEABLE:
        assert_replays(problem, backend)


@pytest.mark.parametrize(("backend", "nodes"), [("backtracking", 1_243_052), ("greedy", 1_523)])
def test_the_articles_example(backend, nodes):
    assert assert_replays(Problem(6, 6, start=(4, 4)), backend) == nodes


@pytest.mark.parametrize("backend", ["greedy", "warnsdorff"])
def test_goes_on_past_the_end_of_a_slice(backend):
    assert assert_replays(Problem(4, 6, closed=True), backend) > SLICE


@given(small_puzzles())
def test_is_every_call_and_return_of_the_recursion(problem):
    events = []

    def watch(frame, event, value):
        if frame.f_code.co_name == "visit" and event in ("call", "return") and not value:
            events.append(("enter" if event == "call" else "leave", frame.f_locals["square"]))

    sys.setprofile(watch)
    try:
        solve(problem, "recursive")
    finally:
        sys.setprofile(None)
    assert list(trace(problem, "recursive")) == events


def test_memory_does_not_grow_with_the_search():
    events = trace(Problem(4, 24, closed=True))  # it would run for years
    held = []
    tracemalloc.start()
    try:
        for _ in range(2):
            deque(islice(events, 300_000), maxlen=0)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] < held[0] + 100_000


def test_refuses_at_the_call():
    with pytest.raises(ValueError, match=r"'sat' cannot be shown.*warnsdorff"):
        trace(Problem(5, 5), "sat")
    with pytest.raises(ValueError, match="graph"):
        trace(GraphProblem(nx.path_graph(3)))
