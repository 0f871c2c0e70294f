"""One suite, over every backend."""

import gc
import importlib
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from support import KNOWN, small_problems

from solvers import InvalidCertificate, InvalidTour, NoTour, Problem, Status, backends, solve
from solvers.checking.theorems import is_plain, verdict

VARIANTS = [(name, {}) for name in backends()] + [("cpsat", {"model": "positions"})]
every_backend = pytest.mark.parametrize(("backend", "options"), VARIANTS, ids=str)
DECIDED = Status.SOLVED, Status.INFEASIBLE

# None of the backends listed with one of these decides it within seconds.
NO_CLOSED_TOUR = Problem(4, 24, closed=True)
HARD = [
    *((name, {}, NO_CLOSED_TOUR) for name in ("recursive", "backtracking", "greedy", "warnsdorff")),
    *((name, {}, Problem(4, 800, closed=True)) for name in ("networkx", "cpsat", "sat", "asp")),
    ("cpsat", {"model": "positions"}, NO_CLOSED_TOUR),
]


@every_backend
def test_never_contradicts_a_known_answer(backend, options):
    decided = 0
    for problem, has_tour in KNOWN:
        result = solve(problem, backend, time_limit=0.01, **options)
        if result.status in DECIDED:
            decided += 1
            assert (result.status is Status.SOLVED) == has_tour, problem
    assert decided >= 5


@settings(max_examples=150)
@given(small_problems(most=16))
def test_all_agree_on_small_problems(problem):
    oracle = solve(problem, "recursive")
    assert verdict(problem).has_tour in (None, oracle.status is Status.SOLVED)
    for backend, options in VARIANTS:
        result = solve(problem, backend, **options)
        excused = {"twofactor": Status.GAVE_UP, "tiling": Status.UNSUPPORTED}.get(backend)
        assert result.status in (oracle.status, excused), backend
        if backend == "backtracking":
            assert (result.nodes, result.tour) == (oracle.nodes, oracle.tour)


@every_backend
@pytest.mark.parametrize(
    "problem",
    [
        Problem(1, 1),
        Problem(1, 1, start=(0, 0), end=(0, 0)),
        Problem(3, 4, end=(1, 0)),
        Problem(3, 4, start=(1, 0), end=(2, 0)),
        Problem(3, 10, start=(1, 1), closed=True),
        Problem(3, 3, holes=[(1, 1)], closed=True),
        Problem(3, 4, leaper=(0, 1), closed=True),
    ],
    ids=str,
)
def test_solves_every_kind_of_problem(backend, options, problem):
    result = importlib.import_module(f"solvers.{backend}").solve(problem, **options)
    if backend == "tiling" and (problem.end or not is_plain(problem)):
        assert result.status is Status.UNSUPPORTED
    else:
        assert result.status is Status.SOLVED
        assert sorted(result.tour.steps.ravel())[len(problem.holes) :] == [
            *range(1, problem.size + 1)
        ]


@every_backend
@pytest.mark.parametrize(
    "problem", [Problem(3, 3, closed=True), Problem(1, 1, closed=True), Problem(2, 2)], ids=str
)
def test_degenerate_boards_have_no_tour(backend, options, problem):
    assert solve(problem, backend, **options).status is Status.INFEASIBLE


@pytest.mark.parametrize("backend", backends()[1:])
def test_agrees_under_transposition(backend):
    for row, col in Problem(5, 6).squares():
        assert solve(Problem(5, 6, (row, col)), backend).status is Status.SOLVED
        if backend != "backtracking" or row == 0:  # its other starts take seconds
            assert solve(Problem(6, 5, (col, row)), backend).status is Status.SOLVED


@pytest.mark.parametrize("backend", ["networkx", "cpsat", "sat", "asp"])
def test_solves_every_start_of_6x6(backend):
    assert all(solve(Problem(6, 6, start), backend).tour for start in Problem(6, 6).squares())


@pytest.mark.parametrize(("backend", "options", "problem"), HARD, ids=str)
def test_stops_at_its_limit_without_a_verdict(backend, options, problem):
    assert solve(problem, backend, time_limit=0.2, **options).status is Status.TIMEOUT


@every_backend
def test_no_time_at_all_is_a_timeout(backend, options):
    assert solve(Problem(3, 3), backend, time_limit=0, **options).status is Status.TIMEOUT


@pytest.mark.parametrize(("backend", "options", "problem"), HARD, ids=str)
def test_ctrl_c_interrupts(backend, options, problem, request):
    # Python drops an interrupt that lands in a collector callback, and Hypothesis installs one.
    callbacks, gc.callbacks[:] = gc.callbacks[:], []
    request.addfinalizer(lambda: gc.callbacks.extend(callbacks))
    solve(Problem(1, 1), backend)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            solve(problem, backend, time_limit=30, **options)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


@every_backend
def test_refuses_a_board_past_its_limit(backend, options):
    result = solve(Problem(20_000, 20_000, holes=[(5, 5)]), backend, **options)
    assert result.status is Status.UNSUPPORTED
    assert result.message


def test_a_backend_loads_only_what_it_needs():
    script = "import sys; from solvers import recursive, networkx; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numba", "ortools", "pandas", "matplotlib", "experiments"}


def test_a_users_function_goes_through_the_same_checks():
    def forger(problem, budget):
        raise NoTour(certificate=[(0, 0)])

    def late(problem, budget):
        time.sleep(0.02)
        raise NoTour

    def lazy(problem, budget):
        time.sleep(0.02)
        yield (0, 0)

    with pytest.raises(InvalidTour):
        solve(Problem(5, 5), lambda problem, budget: list(problem.squares()))
    with pytest.raises(InvalidCertificate):
        solve(Problem(5, 5), forger)
    assert solve(Problem(5, 5), lambda problem, budget: None).status is Status.GAVE_UP
    assert solve(Problem(5, 5), late, time_limit=0.01).status is Status.TIMEOUT
    assert solve(Problem(1, 1), lazy).seconds >= 0.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"backend": "cpsta"}, "did you mean 'cpsat'"),
        ({"backend": "greedy", "depth": 3}, "depth"),
        ({"backend": "cpsat", "model": "flow"}, "flow"),
        ({"backend": "cpsat", "workers": 0}, "workers"),
        ({"backend": "cpsat", "symetry_level": 1}, "symmetry_level"),
        ({"backend": "cpsat", "symmetry_level": "high"}, "symmetry_level"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"seed": 1.5}, "seed"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        solve(Problem(5, 5), **arguments)
