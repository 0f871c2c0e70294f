"""An instance's answer, where it is known before any solver runs."""

from dataclasses import dataclass, field
from typing import Any

from solvers import AnyProblem
from solvers.checking.theorems import verdict


@dataclass(frozen=True)
class Known:
    has_tour: bool
    grounds: str  # in words, such as "a planted tour"
    # A tour that `validate` has accepted, a certificate that `check_certificate` has, or None.
    evidence: Any = field(default=None, compare=False, repr=False)


def by_theorem(problem: AnyProblem) -> Known | None:
    has_tour, reason = verdict(problem)
    if has_tour is None:
        return None
    return Known(has_tour, reason or "the existence theorems for plain boards")
