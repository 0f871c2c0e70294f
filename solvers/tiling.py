"""A linear-time construction for the knight on any plain rectangle.

A small block around the start is solved by `twofactor`. It then grows by bands 8 squares wide,
first along the board's shorter side and then along its longer one. A corner square has only two
moves, so a tour takes both. One of them is cut, and a path through the next band is spliced in:

    . . a | . . .        the move a - b is cut, and a path from c
    . . . | d c .        through the whole band to d takes its place
    . b . | . . .

The band has such a corner on its far side, for the next band. All bands on one side are the same
path shifted, so NumPy stamps them out. Squares are packed into one int64 each, as two int32,
which makes shifting, mirroring and transposing plain arithmetic.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers import twofactor
from solvers.checking.theorems import verdict
from solvers.contract.budget import Budget
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.model.problem import Problem, Square, Squares
from solvers.model.result import NoTour

BAND = 8
MARGIN = 3  # from the start to a side that grows: any nearer, and the tour may have to end there
SMALLEST_BLOCK = BAND + 2 * MARGIN
SLICE = 1 << 22  # squares between looks at the clock

Packed = NDArray[np.int64]
DOWN, RIGHT = np.eye(2, dtype=np.int32).view(np.int64).ravel().tolist()


class Lane(NamedTuple):
    """A stretch of the tour: `squares`, written `copies` times, each `shift` on from the last."""

    squares: Packed
    copies: int = 1
    shift: int = 0


@declare(
    handles={"start", "closed"},
    description=Description("NumPy. Existence theorems and stored blocks.", seeded=False),
    times_search=True,
)
def find_tour(problem: Problem, budget: Budget) -> Squares:
    has_tour, reason = verdict(problem)
    if not has_tour:
        raise NoTour(reason=reason, by_check=True)
    with budget.searching():
        return _construct(problem, budget)


def _construct(problem: Problem, budget: Budget) -> Squares:
    row, col = problem.start or (0, 0)
    top, height = _window(problem.rows, row)
    left, width = _window(problem.cols, col)
    # The tour must pass through the block's corners, except those that are the board's too.
    corners = tuple(
        (r, c)
        for r in (0, height - 1)
        for c in (0, width - 1)
        if 0 < top + r < problem.rows - 1 or 0 < left + c < problem.cols - 1
    )
    tour = _first_block(height, width, (row - top, col - left), problem.closed, corners)
    tour = tour + (top * DOWN + left * RIGHT)
    if problem.rows <= problem.cols:
        tour = _grow(tour, (top, height, problem.rows), DOWN, (left, width), RIGHT, budget)
        tour = _grow(tour, (left, width, problem.cols), RIGHT, (0, problem.rows), DOWN, budget)
    else:
        tour = _grow(tour, (left, width, problem.cols), RIGHT, (top, height), DOWN, budget)
        tour = _grow(tour, (top, height, problem.rows), DOWN, (0, problem.cols), RIGHT, budget)
    return _unpack(tour)


def _window(side: int, start: int) -> tuple[int, int]:
    """The first block's offset and length: whole bands from both edges, the start off its rim."""
    if side < SMALLEST_BLOCK + BAND:
        return 0, side
    length = SMALLEST_BLOCK + (side - SMALLEST_BLOCK) % BAND
    return min(max(start - MARGIN, 0) // BAND * BAND, side - length), length


def _grow(
    tour: Packed,
    extent: tuple[int, int, int],
    outward: int,
    span: tuple[int, int],
    along: int,
    budget: Budget,
) -> Packed:
    """Add bands on both sides of a block, until it fills the board in the `outward` direction.

    The block's `extent` that way is (offset, length, the board's side). Its `span` in the
    direction `along` the bands is (offset, length).
    """
    (offset, length, side), (edge, height) = extent, span
    if length == side:
        return tour
    band = _band(height, budget)
    # On four rows a tour crosses between two halves of the board only once, so each half
    # grows by itself. They are mirror images.
    rails = [(edge, along), (edge + 3, -along)] if height == 4 else [(edge, along)]
    splices = [
        _splice(tour, rim * outward + rail * along, step, sideways, band, room // BAND)
        for rim, step, room in (
            (offset, -outward, offset),
            (offset + length - 1, outward, side - offset - length),
        )
        for rail, sideways in rails
        if room
    ]
    lanes, done = [], 0
    for position, inserted in sorted(splices, key=lambda splice: splice[0]):
        lanes += [Lane(tour[done:position]), *inserted]
        done = position
    return _write([*lanes, Lane(tour[done:])], budget)


def _splice(
    tour: Packed, corner: int, outward: int, along: int, band: Squares, copies: int
) -> tuple[int, list[Lane]]:
    """Where to cut `tour` at a corner, and the lanes that lead through the bands and back."""
    placed = corner + outward + band[:, 0] * np.int64(along) + band[:, 1] * np.int64(outward)
    shift = BAND * outward
    turn = _index(placed, corner + shift) + 1
    away = Lane(placed[:turn], copies, shift)
    back = Lane(placed[turn:] + (copies - 1) * shift, copies, -shift)
    position = _index(tour, corner)
    if tour[(position + 1) % len(tour)] == corner + 2 * along - outward:
        return position + 1, [away, back]
    return position, [_reversed(back), _reversed(away)]


def _reversed(lane: Lane) -> Lane:
    return Lane(lane.squares[::-1] + (lane.copies - 1) * lane.shift, lane.copies, -lane.shift)


def _write(lanes: list[Lane], budget: Budget) -> Packed:
    tour = np.empty(sum(len(lane.squares) * lane.copies for lane in lanes), np.int64)
    done = 0
    for squares, copies, shift in lanes:
        at_once = 1 + SLICE // (len(squares) + 1)
        for first in range(0, copies, at_once):
            budget.check()
            shifts = np.arange(first, min(first + at_once, copies)) * shift
            stretch = tour[done : done + len(shifts) * len(squares)]
            np.add(shifts[:, None], squares, out=stretch.reshape(len(shifts), len(squares)))
            done += len(stretch)
    return tour


def _band(height: int, budget: Budget) -> Squares:
    """A path through a band of any height. A tall one grows from a short one in the same way."""
    _, length = _window(height, 0)
    return _unpack(_grow(_short_band(length), (0, length, height), DOWN, (0, BAND), RIGHT, budget))


@cache
def _short_band(height: int) -> Packed:
    """From a square that the host's corner leaps to, to one that its neighbour leaps from."""
    board = Problem(height, BAND)
    other_half = {(row, col) for row, col in board.squares() if (row // 2 + col) % 2 == 0}
    holes = other_half if height == 4 else set()
    ends = [(1, 0)] * (height != 4) + [(3, 0)] * (height > 3)
    problems = [
        Problem(height, BAND, start, end, holes=holes) for start in ((1, 1), (2, 0)) for end in ends
    ]

    def meets_next_band(path: list[Square]) -> bool:
        return path[path.index((0, BAND - 1)) + 1] == (2, BAND - 2)

    return _solve_block(lambda: problems, meets_next_band)


@lru_cache(4096)
def _first_block(
    rows: int, cols: int, start: Square, closed: bool, corners: tuple[Square, ...]
) -> Packed:
    block = Problem(rows, cols, start, closed=closed)

    def any_end_then_each() -> Iterator[Problem]:
        yield block
        if not closed:
            yield from (replace(block, end=end) for end in block.squares() if end != start)

    return _solve_block(any_end_then_each, lambda path: closed or path[-1] not in corners)


def _solve_block(
    problems: Callable[[], Iterable[Problem]], fits: Callable[[list[Square]], bool]
) -> Packed:
    """The first tour that fits, over fixed seeds. Each of the finitely many blocks has one."""
    for seed in range(100):
        for problem in problems():
            with suppress(NoTour):
                tour = twofactor.find_tour(problem, Budget(seed=seed))
                if tour is not None and fits(list(map(tuple, tour.tolist()))):
                    return tour.view(np.int64).ravel()
    raise AssertionError(f"no block for {problem}")


def _index(tour: Packed, square: int) -> int:
    return int((tour == square).argmax())


def _unpack(tour: Packed) -> Squares:
    return tour.view(np.int32).reshape(-1, 2)


solve = solver_for(find_tour)
