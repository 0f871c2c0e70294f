import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import small_problems

from solvers import (
    InvalidCertificate,
    InvalidTour,
    Problem,
    check_certificate,
    solve,
    validate,
)
from solvers.checking.validator import BATCH, CHUNK

BOARD = Problem(3, 4, start=(0, 0))
TOUR = [
    (0, 0),
    (1, 2),
    (2, 0),
    (0, 1),
    (1, 3),
    (2, 1),
    (0, 2),
    (2, 3),
    (1, 1),
    (0, 3),
    (2, 2),
    (1, 0),
]


@pytest.mark.parametrize(
    "spelling",
    [list, tuple, iter, np.array, lambda t: np.array(t, np.uint8), lambda t: list(np.array(t))],
)
def test_accepts_a_tour(spelling):
    assert validate(BOARD, spelling(TOUR)) is None


@pytest.mark.parametrize(
    ("problem", "squares", "fault"),
    [
        (Problem(5, 5), [(0, 0), (0, 4)], r"step 2: illegal move from \(0, 0\) to \(0, 4\)"),
        (Problem(5, 5), [(0, 0), (0, 3)], "illegal move"),
        (Problem(9, 9, leaper=(3, 4)), [(0, 0), (0, 5)], "illegal move"),
        (BOARD, [(0, 0), (-1, 2)], r"step 2: \(-1, 2\) is off the board"),
        (Problem(3, 4), [(row - 3, col) for row, col in TOUR], "step 1: .* off the board"),
        (BOARD, [(0, 0), (1, 2), (0, 4)], "step 3: .* off the board"),
        (BOARD, [(0, 0), (1 + 2**32, 2), *TOUR[2:]], "step 2: .* off the board"),
        (BOARD, [(0, 0), (10**30, 2)], "step 2: .* off the board"),
        (BOARD, TOUR[::-1], r"wrong start: .*\(1, 0\), not \(0, 0\)"),
        (Problem(3, 4, end=(2, 2)), TOUR, "wrong end"),
        (Problem(3, 4, closed=True), TOUR, "does not close"),
        (Problem(1, 2, closed=True, leaper=(0, 1)), [(0, 0), (0, 1)], "does not close"),
        (Problem(3, 4, holes=[(2, 0)]), TOUR, r"step 3: \(2, 0\) is a hole"),
        (BOARD, TOUR[:-1], r"missing square \(1, 0\)"),
        (BOARD, [], "missing square"),
        (BOARD, [*TOUR, (2, 2)], "step 13: .* repeated"),
        (BOARD, itertools.cycle(TOUR[:2]), "step 3: .* repeated"),
        (BOARD, [(0, 0), (1, 2), (0, 0), (9, 9), "x"], "step 3: .* repeated"),
        (BOARD, [(0, 0), (1.0, 2)], "step 2: .* non-integer"),
        (BOARD, [(0, 0), (True, 2)], "step 2: .* non-integer"),
        (BOARD, np.array(TOUR, float), "step 1: .* non-integer"),
        (BOARD, [(0, 0), (1, 2, 3)], "step 2: .* not a .row, col. pair"),
        (BOARD, set(TOUR), "not a sequence"),
        (BOARD, "tour", "not a sequence"),
        (BOARD, np.array(7), "not a sequence"),
        (BOARD, 7, "not a sequence"),
    ],
)
def test_names_the_first_fault(problem, squares, fault):
    with pytest.raises(InvalidTour, match=fault):
        validate(problem, squares)


@pytest.mark.parametrize("index", [CHUNK - 1, CHUNK, CHUNK + 1])
def test_sees_a_fault_between_chunks(index):
    problem = Problem(1, 2 * CHUNK, leaper=(0, 1))
    cols = np.arange(2 * CHUNK)
    cols[index:] = cols[index:][::-1]
    with pytest.raises(InvalidTour, match=f"step {index + 1}: illegal move"):
        validate(problem, np.stack([0 * cols, cols], axis=1))


@pytest.mark.parametrize("index", [BATCH - 1, BATCH, 2 * BATCH + 1])
@pytest.mark.parametrize("pair", [tuple, list])
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda col: (False, col), "non-integer"),
        (lambda col: (0, float(col)), "non-integer"),
        (lambda col: (0, np.array(col)), "non-integer"),
        (lambda col: (0, col, 0), "not a .row, col. pair"),
        (lambda col: (2**64, col), "off the board"),
        (lambda col: (2**32, col), "off the board"),
    ],
)
def test_sees_a_fault_anywhere_in_a_long_list(index, pair, spoil, fault):
    problem = Problem(1, 3 * BATCH, leaper=(0, 1))
    squares = list(map(pair, problem.squares()))
    squares[1] = np.array(squares[1])  # unusual, but no fault
    validate(problem, squares)
    squares[index] = pair(spoil(index))
    with pytest.raises(InvalidTour, match=f"step {index + 1}: .*{fault}"):
        validate(problem, squares)


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (Problem(7, 7, start=(0, 1)), "needs 49 moves"),
        (Problem(8, 8, leaper=(1, 3)), "falls apart"),
        (Problem(4, 50, closed=True), "uses up every move"),
        (Problem(8, 8, closed=True, holes=[(1, 2), (5, 5)]), "needs"),
    ],
)
def test_twofactor_proves_each_kind_of_no(problem, reason):
    assert reason in solve(problem, "twofactor").certificate.reason


def test_damaged_certificates_are_rejected():
    problem = Problem(7, 7, closed=True, holes=[(0, 1), (0, 0)])
    squares = list(solve(problem).certificate)
    assert len(check_certificate(problem, squares)) == 24
    for damaged in (
        [],
        squares[:-3],
        [*squares, squares[0]],
        [*squares, (0, 0)],
        [*squares, (-1, 0)],
        [*squares, (7, 0)],
        [*squares, (0.5, 0)],
        list(problem.squares()),
        "proof",
    ):
        with pytest.raises(InvalidCertificate):
            check_certificate(problem, damaged)


@given(small_problems(most=12).filter(lambda p: solve(p, "backtracking").tour), st.randoms())
def test_no_set_refutes_a_board_that_has_a_tour(problem, random):
    squares = list(problem.squares())
    one_colour = [square for square in squares if problem.colour(*square)]
    forgeries = [random.sample(squares, random.randint(0, len(squares))) for _ in range(20)]
    for forged in (*forgeries, one_colour, list(set(squares) - set(one_colour))):
        with pytest.raises(InvalidCertificate):
            check_certificate(problem, forged)
