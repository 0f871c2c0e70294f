"""Data and helpers that several test files use."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import networkx as nx
from hypothesis import assume
from hypothesis import strategies as st

from solvers import GraphProblem, Problem, problem_from_record

ROOT = Path(__file__).parents[1]


def read_rows(name):
    return [json.loads(line) for line in (ROOT / "tests/data" / name).read_text().splitlines()]


def problem_of(row):
    return problem_from_record(row.get("problem", row))


def answers(name):
    return [(problem_of(row), row["has_tour"]) for row in read_rows(name)]


KNOWN = answers("known-answers.jsonl")
KNOWN_PUZZLES = answers("puzzles.jsonl")
KNOWN_GRAPHS = answers("graphs.jsonl")


def command(module, *arguments, cwd=None, **options):
    """Run one of our commands as a user would. No input may end in a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


@st.composite
def small_problems(draw, most=20):
    rows = draw(st.integers(1, 6))
    cols = draw(st.integers(1, most // rows))
    square = st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1))
    closed = draw(st.booleans())
    try:
        return Problem(
            rows,
            cols,
            start=draw(st.none() | square),
            end=None if closed else draw(st.none() | square),
            closed=closed,
            holes=draw(st.sets(square, max_size=3)),
            leaper=draw(st.sampled_from([(1, 2), (1, 2), (0, 1), (0, 1), (1, 1), (0, 2), (2, 3)])),
        )
    except ValueError:
        assume(False)


@st.composite
def small_puzzles(draw):
    """Mostly a rook that steps one square, since a knight tours few boards this small."""
    board = draw(small_problems(most=12))
    board = replace(board, leaper=draw(st.sampled_from([(0, 1), (0, 1), board.leaper])))
    squares = st.sampled_from(list(board.squares()))
    moves = [(a, b) for a in board.squares() for b in board.neighbours(a)]
    clues = draw(st.dictionaries(st.integers(1, board.size), squares, max_size=2))
    given = draw(st.lists(st.sampled_from(moves), max_size=2)) if moves else []
    try:
        return replace(board, clues=clues, given_moves=given)
    except ValueError:
        assume(False)


@st.composite
def small_graphs(draw):
    size, closed = draw(st.integers(1, 7)), draw(st.booleans())
    graph = nx.gnp_random_graph(size, draw(st.sampled_from([0.4, 0.7])), draw(st.integers(0, 999)))
    node = st.none() | st.integers(0, size - 1)
    try:
        return GraphProblem(graph, draw(node), None if closed else draw(node), closed)
    except ValueError:
        assume(False)
