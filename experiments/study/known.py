"""An instance's answer, where it is known before any solver runs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from solvers import AnyProblem, Problem, Square, Tour, check_certificate, validate, verdict

MAX_STORED = 50 * 50  # squares of a tour or a certificate, which is kept to be drawn


@dataclass(frozen=True)
class Known:
    has_tour: bool
    grounds: str  # in words, such as "a planted tour"
    # A tour that `validate` has accepted, a certificate that `check_certificate` has, or None.
    evidence: Any = field(default=None, compare=False, repr=False)


def as_stored(problem: AnyProblem, evidence: Any) -> list[Any] | None:
    """A small tour or certificate as [row, col] pairs, or as positions in a graph's `nodes`."""
    if evidence is None or len(evidence) > MAX_STORED:
        return None
    if isinstance(problem, Problem):
        return evidence.squares.tolist()
    return [problem.index[node] for node in getattr(evidence, "nodes", evidence)]


def by_theorem(problem: AnyProblem) -> Known | None:
    has_tour, reason = verdict(problem)
    if has_tour is None:
        return None
    return Known(has_tour, reason or "the existence theorems for plain boards")


def planted(board: Problem, tour: list[Square]) -> Known:
    validate(board, tour)
    return Known(True, "a planted tour", Tour(board, np.array(tour, np.int32)))


def certified(board: Problem, squares: list[Square]) -> Known:
    certificate = check_certificate(board, squares)
    return Known(False, f"a certificate: {certificate.reason}", certificate)


def by_counting(board: Problem) -> Known | None:
    """A no for a closed tour, if some squares need more moves than the board can give them.

    Two units flow into each square of one colour, along moves, and out of each of the other.
    If the flow falls short, the squares that could still send more are such a set.
    """
    # Imported here, since most studies need not load it.
    from ortools.graph.python.max_flow import SimpleMaxFlow  # type: ignore[import-untyped]

    squares = list(board.squares())
    node = {square: index for index, square in enumerate(squares)}
    source, sink = board.size, board.size + 1
    colours = [board.colour(*square) for square in squares]
    commoner = int(2 * sum(colours) > board.size)
    pipes = []
    for index, square in enumerate(squares):
        if colours[index] == commoner:
            pipes += [(source, index, 2), *((index, node[s], 1) for s in board.neighbours(square))]
        else:
            pipes.append((index, sink, 2))
    flow = SimpleMaxFlow()
    flow.add_arcs_with_capacity(*np.array(pipes).T)
    flow.solve(source, sink)
    reached = sorted(set(flow.get_source_side_min_cut()) - {source})
    needy = [squares[index] for index in reached if colours[index] == commoner]
    return certified(board, needy) if needy else None
