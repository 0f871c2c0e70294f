"""Data and helpers that several test files use."""

import json
import subprocess
import sys
import time
from pathlib import Path

from hypothesis import assume
from hypothesis import strategies as st

from solvers import Problem, problem_from_record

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
