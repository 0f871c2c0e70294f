"""The colour count: a tour alternates colours, which fixes the colours of its ends."""

import numpy as np

from solvers.contract.judging import NoTour
from solvers.model.problem import Problem, Squares


def end_colours(problem: Problem) -> tuple[int, int]:
    """The colours of the first and the last square. Raises NoTour if no pair fits.

    Where a tour could as well be walked backwards, its first square has colour 0.

    >>> end_colours(Problem(5, 5)), end_colours(Problem(6, 6, start=(0, 1)))
    ((0, 0), (1, 0))
    """
    zeros, ones = colour_counts(problem)
    for first in (0, 1):
        last = first ^ (problem.size - 1) % 2
        if (
            (ones if first else zeros) == (problem.size + 1) // 2
            and not (problem.closed and first == last)
            and (problem.start is None or problem.colour(*problem.start) == first)
            and (problem.end is None or problem.colour(*problem.end) == last)
        ):
            return first, last
    reason = f"a tour alternates colours, and the board has {zeros} of one and {ones} of the other"
    if abs(zeros - ones) <= 1 and not problem.closed:
        reason += ", so its start or end has the wrong colour"
    raise NoTour(_colour_short_of_moves(problem, ones - zeros), reason=reason)


def colour_counts(problem: Problem) -> tuple[int, int]:
    # A square's colour is its row's plus its column's.
    rows = int(np.count_nonzero(problem.colour(np.arange(problem.rows), 0)))
    cols = int(np.count_nonzero(problem.colour(0, np.arange(problem.cols))))
    ones = rows * (problem.cols - cols) + cols * (problem.rows - rows)
    if problem.holes:
        ones -= int(np.count_nonzero(problem.colour(*problem.hole_array.T)))
    return problem.size - ones, ones


def _colour_short_of_moves(problem: Problem, surplus_of_ones: int) -> Squares:
    """The certificate: the colour that needs more moves than the other can give."""
    extra_need = 2 * surplus_of_ones
    extra_need += sum(-1 if problem.colour(*end) else 1 for end in problem.fixed_ends)
    rows = problem.colour(np.arange(problem.rows), 0) == 1
    cols = problem.colour(0, np.arange(problem.cols)) == (extra_need > 0)
    members = rows[:, None] ^ cols
    members[tuple(problem.hole_array.T)] = False
    return np.stack(np.divmod(np.flatnonzero(members).astype(np.int32), problem.cols), axis=1)
