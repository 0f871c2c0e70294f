"""Small random puzzles, and their tours by brute force."""

from dataclasses import replace

from hypothesis import assume
from hypothesis import strategies as st

from solvers import InvalidTour, Problem, validate


def every_numbering(problem):
    """Each order of the squares that the validator accepts."""
    nodes = list(problem.squares()) if isinstance(problem, Problem) else problem.nodes
    paths = [(node,) for node in nodes]
    for _ in nodes[1:]:
        paths = [(*p, node) for p in paths for node in problem.neighbours(p[-1]) if node not in p]
    return [path for path in paths if _is_tour(problem, path)]


def _is_tour(problem, path):
    try:
        validate(problem, path)
    except InvalidTour:
        return False
    return True


SHAPES = [
    Problem(1, 1),
    Problem(1, 2, leaper=(0, 1)),
    Problem(2, 4, leaper=(0, 1)),
    Problem(3, 3, leaper=(0, 1)),
    Problem(3, 4, leaper=(0, 1)),
    Problem(3, 3, holes=[(1, 1)]),
    Problem(3, 4),
]
PATHS = {board: every_numbering(board) for board in SHAPES}


@st.composite
def small_puzzles(draw):
    """Most parts are cut from one path, so that many puzzles have a tour. Some are from another."""
    board, closed = draw(st.sampled_from(SHAPES)), draw(st.booleans())
    cycles = [path for path in PATHS[board] if closed and path[0] in board.neighbours(path[-1])]
    paths = st.sampled_from(cycles or PATHS[board])
    usual = draw(paths)
    path = st.sampled_from([usual, usual, usual, usual[::-1], draw(paths)])
    places = st.sets(st.integers(0, board.size - 1), max_size=2)
    try:
        return replace(
            board,
            closed=closed,
            start=draw(path)[0] if draw(st.booleans()) else None,
            end=draw(path)[-1] if not closed and draw(st.booleans()) else None,
            clues={at + 1: draw(path)[at] for at in draw(places)},
            given_moves=[((one := draw(path))[at - 1], one[at]) for at in draw(places)],
        )
    except ValueError:
        assume(False)
