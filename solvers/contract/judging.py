"""The contract between a backend and its callers: timing, limits and judging, written once.

A backend is `find_tour(problem, budget, **options)`. It returns the (row, col) pairs, returns
None to give up, or raises NoTour or Unsupported.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf
from numbers import Real
from time import perf_counter
from typing import Any, Protocol

from solvers.checking.certificate import check_certificate
from solvers.checking.validator import checked_tour
from solvers.model.problem import Problem, is_integer
from solvers.model.result import Result, Status, Tour

Backend = Callable[..., Any]


class NoTour(Exception):
    """Raised by a backend that has proved that there is no tour."""

    def __init__(self, certificate: Any = None, *, reason: str = "") -> None:
        if isinstance(certificate, str):  # NoTour("why"), as with any other exception
            certificate, reason = None, certificate
        super().__init__(reason)
        self.certificate = certificate


class Unsupported(Exception):
    """Raised at once by a backend for a problem outside its scope."""


class OptionError(ValueError):
    """A backend was given an option that it does not have, or a bad value for one."""


class OutOfTime(BaseException):
    """Unwinds a backend at its limit. Not an Exception, so `except Exception` lets it pass."""


class Budget:
    """A run's clock, seed and count of search effort."""

    def __init__(self, time_limit: float | None = None, seed: int = 0) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
            raise OptionError(f"time_limit must be None or seconds from 0 up, not {time_limit!r}")
        if not is_integer(seed) or seed < 0:
            raise OptionError(f"seed must be an integer from 0 up, not {seed!r}")
        self.seed = int(seed)
        self.nodes = 0
        self.started = perf_counter()
        self.deadline = inf if time_limit is None else self.started + time_limit

    def remaining(self) -> float:
        """Seconds left; infinity when there is no limit."""
        return max(0.0, self.deadline - perf_counter())

    def check(self) -> None:
        """End the run as a timeout if no time is left."""
        if perf_counter() >= self.deadline:
            raise OutOfTime


@dataclass
class Attempt:
    """What a backend claims, before anyone has checked it."""

    claim: Status
    seconds: float
    nodes: int | None
    evidence: Any  # a tour, a certificate or None
    message: str


def require_at_most(limit: int, squares: int) -> None:
    if squares > limit:
        raise Unsupported(f"the board has {squares:,} squares, over the limit of {limit:,}")


def check_options(find_tour: Backend, options: dict[str, Any]) -> None:
    """Raise OptionError unless the function can be called as a backend with these options."""
    try:
        inspect.signature(find_tour).bind("problem", "budget", **options)
    except TypeError as error:
        call = ", ".join(["problem", "budget", *(f"{name}=..." for name in options)])
        raise OptionError(f"the backend cannot be called with ({call}): {error}") from None


def attempt(
    find_tour: Backend,
    problem: Problem,
    time_limit: float | None,
    seed: int,
    options: dict[str, Any],
) -> Attempt:
    """Run a backend on the clock."""
    evidence, message = None, ""
    budget = Budget(time_limit, seed)
    try:
        evidence = find_tour(problem, budget, **options)
        if isinstance(evidence, Iterator):  # a generator does its work only now
            evidence = list(islice(evidence, problem.size + 1))
        claim = Status.GAVE_UP if evidence is None else Status.SOLVED
    except NoTour as proof:
        claim, evidence, message = Status.INFEASIBLE, proof.certificate, str(proof)
    except Unsupported as refusal:
        claim, message = Status.UNSUPPORTED, str(refusal)
    except OutOfTime:
        claim = Status.TIMEOUT
    finished = perf_counter()
    # A search that is cut short can look exhausted, so nothing said after the limit counts.
    if finished >= budget.deadline and claim is not Status.UNSUPPORTED:
        claim, evidence, message = Status.TIMEOUT, None, ""
    return Attempt(claim, finished - budget.started, int(budget.nodes) or None, evidence, message)


def judge(problem: Problem, claimed: Attempt) -> Result:
    """Check a claim's evidence. Raises InvalidTour or InvalidCertificate."""
    tour, certificate, message = None, None, claimed.message
    if claimed.claim is Status.SOLVED:
        squares = checked_tour(problem, claimed.evidence).astype("int32", copy=False)
        squares.flags.writeable = False
        tour = Tour(problem, squares)
    elif claimed.evidence is not None:
        certificate = check_certificate(problem, claimed.evidence)
        message = message or certificate.reason
    return Result(claimed.claim, claimed.seconds, claimed.nodes, tour, certificate, message)


class Solve(Protocol):
    def __call__(
        self, problem: Problem, time_limit: float | None = None, seed: int = 0, **options: Any
    ) -> Result: ...


def solver_for(find_tour: Backend) -> Solve:
    """Wrap a backend in the clock and the validator."""

    def solve(
        problem: Problem, time_limit: float | None = None, seed: int = 0, **options: Any
    ) -> Result:
        """Solve `problem` with this backend, and validate the answer."""
        if not isinstance(problem, Problem):
            raise TypeError(f"problem must be a Problem, such as Problem(8, 8), not {problem!r}")
        if options:
            check_options(find_tour, options)
        return judge(problem, attempt(find_tour, problem, time_limit, seed, options))

    return solve
