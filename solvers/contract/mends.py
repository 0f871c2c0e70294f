"""The usual misunderstandings, under which an invalid tour would be valid."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from solvers.model import AnyProblem, GraphProblem, Problem


class Mend(NamedTuple):
    change: str  # under which an answer would be valid
    remedy: str


def likely_mend(
    problem: AnyProblem, first: int, read: Callable[[Problem, int], object]
) -> Mend | None:
    """The other convention, if any, under which `read` finds a valid tour."""
    if isinstance(problem, GraphProblem):
        return None
    for other, its_first, mend in _other_conventions(problem, first):
        with suppress(ValueError):
            read(other(), its_first)
            return mend
    return None


def _other_conventions(
    problem: Problem, first: int
) -> Iterator[tuple[Callable[[], Problem], int, Mend]]:
    """The problem that the program may have understood, and how it may have counted."""
    counting = Mend(
        f"squares counted from {1 - first}", "remove one_based" if first else "set one_based = true"
    )
    shift = 1 if first else -1

    def shifted(square: Any) -> Any:  # an index of -1 wraps round in Python
        return (square[0] + shift) % problem.rows, (square[1] + shift) % problem.cols

    def swapped(square: Any) -> Any:
        return square[1], square[0]

    swap = Mend("rows and columns swapped", "change their order")
    yield lambda: problem, 1 - first, counting
    yield lambda: _moved(problem, shifted), 1 - first, counting
    yield lambda: _moved(problem, swapped, rows=problem.cols, cols=problem.rows), first, swap
    yield lambda: _moved(problem, swapped), first, swap


def _moved(problem: Problem, move: Callable[[Any], Any], **size: int) -> Problem:
    return replace(
        problem,
        start=problem.start and move(problem.start),
        end=problem.end and move(problem.end),
        holes=frozenset(map(move, problem.holes)),
        clues={step: move(square) for step, square in problem.clues.items()},
        given_moves=frozenset((move(tail), move(head)) for tail, head in problem.given_moves),
        **size,  # type: ignore[arg-type]
    )
