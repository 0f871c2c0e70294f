import pickle

import numpy as np
import pytest
from hypothesis import given
from support import small_problems

from solvers import Problem


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"rows": 0}, "rows"),
        ({"rows": True}, "rows"),
        ({"cols": 5.0}, "cols"),
        ({"rows": 20_001, "cols": 20_000}, "400,000,000"),
        ({"start": (5, 0)}, "start"),
        ({"start": (-1, 0)}, "start"),
        ({"start": "00"}, "start"),
        ({"start": (0, 0), "holes": [(0, 0)]}, "start"),
        ({"end": (0, 0), "holes": [(0, 0)]}, "end"),
        ({"end": (0, 0), "closed": True}, "end"),
        ({"start": (0, 0), "end": (0, 0)}, "end"),
        ({"closed": "no"}, "closed"),
        ({"holes": (1, 1)}, "holes"),
        ({"holes": None}, "holes"),
        ({"rows": 1, "cols": 1, "holes": [(0, 0)]}, "holes"),
        ({"leaper": (0, 0)}, "leaper"),
        ({"leaper": (-1, 2)}, "leaper"),
    ],
)
def test_nonsense_is_refused_by_name(arguments, named):
    with pytest.raises(ValueError, match=named):
        Problem(**{"rows": 5, "cols": 5} | arguments)


def test_equal_however_it_is_spelled():
    one = Problem(5, 6, [0, 1], holes=[[2, 2], [1, 1], [2, 2]], leaper=[2, 1])
    other = Problem(np.int64(5), 6, np.array([0, 1]), holes={(1, 1), (2, 2)})
    assert len({one, other, pickle.loads(pickle.dumps(one))}) == 1
    with pytest.raises(AttributeError):
        one.rows = 3


@given(small_problems(most=40))
def test_every_move_changes_colour(problem):
    for square in problem.squares():
        colours = {problem.colour(*other) for other in problem.neighbours(square)}
        assert colours <= {1 - problem.colour(*square)}
