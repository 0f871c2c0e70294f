"""Which plain rectangles have a knight's tour, and from which squares.

Closed tours follow Schwenk's theorem (1991). The exceptions on 3x4, 3x7 and 3x8 are computed;
the tests check every rule against exact solvers.
"""

from typing import NamedTuple, TypeGuard

from solvers.model import AnyProblem
from solvers.model.problem import Problem, Square

# (row, col) on a board of three rows, by its length.
BAD_ENDS_ON_THREE_ROWS = {
    4: {(row, col) for row in range(3) for col in (1, 2)},
    7: {(1, 3)},
    8: {(1, 2), (1, 5)},
}


class Verdict(NamedTuple):
    has_tour: bool | None  # None where the theorems are silent
    reason: str = ""


def is_plain(problem: AnyProblem) -> TypeGuard[Problem]:
    """A knight on a whole board, with nothing asked of its tour but its ends."""
    return problem.features <= {"start", "end", "closed"}


def verdict(problem: AnyProblem) -> Verdict:
    """What the existence theorems say, in constant time.

    Parameters
    ----------
    problem
        A `Problem` or a `GraphProblem`. The theorems cover a knight on a board with no holes.

    Returns
    -------
    Verdict
        `has_tour` is True, False with a `reason`, or None for a problem that no theorem covers.

    >>> verdict(Problem(5, 5, closed=True)).reason
    'a closed tour alternates colours, so it needs an even number of squares'
    """
    if not is_plain(problem):
        return Verdict(None)
    short, long = sorted((problem.rows, problem.cols))
    reason = _against_closed(short, long) if problem.closed else _against_open(problem, short, long)
    if reason:
        return Verdict(False, reason)
    return Verdict(None if len(problem.fixed_ends) == 2 else True)


def _against_closed(short: int, long: int) -> str:
    if short * long % 2:
        return "a closed tour alternates colours, so it needs an even number of squares"
    if short in (1, 2, 4):
        return f"no board with a shorter side of {short} has a closed tour (Schwenk's theorem)"
    if short == 3 and long in (4, 6, 8):
        return f"the 3x{long} board has no closed tour (Schwenk's theorem)"
    return ""


def _against_open(problem: Problem, short: int, long: int) -> str:
    if long == 1:
        return ""
    if short <= 2:
        return f"a knight cannot reach every square of a board with a side of {short}"
    if (short, long) in ((3, 3), (3, 5), (3, 6), (4, 4)):
        return f"the {short}x{long} board has no tour from any square"
    ends = problem.fixed_ends
    for end in ends:
        along_short_side = end if problem.rows <= problem.cols else (end[1], end[0])
        if reason := _against_end(short, long, along_short_side):
            return f"no tour starts or ends at {end}: {reason}"
    if len(ends) == 2 and problem.area % 2 == 0 and (sum(ends[0]) - sum(ends[1])) % 2 == 0:
        return "a tour of an even number of squares ends on the other colour than it starts on"
    return ""


def _against_end(short: int, long: int, square: Square) -> str:
    if short * long % 2 and sum(square) % 2:
        return "on an odd board both ends have the colour of the corners"
    if short == 4 and square[0] in (1, 2):
        return "on a board four squares wide both ends lie on the two outer lines"
    if short == 3 and square in BAD_ENDS_ON_THREE_ROWS.get(long, ()):
        return f"it is a known exception on the 3x{long} board"
    return ""
