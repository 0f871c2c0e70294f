"""Two solvers on the instances that both ran: which is ahead, by how much, and how surely."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from experiments.analysis.scores import Scores
from experiments.analysis.statistics import MIN_SAMPLE, Indices, geometric_mean, passes_sign_test

NOISE = 1.1  # two processes that run the same code can differ by this factor throughout
NOISE_SECONDS = 50e-6  # and a run by this much, as it finds the CPU's caches warm or cold


class Verdict(Enum):
    CLEAR = auto()
    SPLIT = auto()  # the one that is behind is clearly the faster on a typical instance
    TIE = auto()
    TOO_CLOSE = auto()
    TOO_FEW = auto()


@dataclass(frozen=True)
class SpeedUp:
    """How many times less time, or fewer nodes, the winner needs: a geometric mean of 1 or more."""

    winner: str
    loser: str
    ratio: float
    lower: float  # the ends of the 95% interval, or NaN
    upper: float
    is_bound: bool  # the loser's timeouts count at their limit, so the truth is larger
    instances: int
    saved: float  # on the mean instance

    @property
    def is_clear(self) -> bool:
        return self.lower > NOISE and abs(self.saved) > NOISE_SECONDS

    @property
    def is_alike(self) -> bool:
        return not self.is_bound and 1 / NOISE <= self.lower <= 1 and self.upper <= NOISE


@dataclass(frozen=True)
class Duel:
    """`ahead` decided more of the instances or, failing that, has the lower PAR2."""

    ahead: str
    behind: str
    instances: int
    decided_ahead: float
    decided_behind: float
    speed_up: SpeedUp | None
    verdict: Verdict


def merit(scores: Scores, instances: Indices) -> tuple[float, float]:
    """The key that sorts solvers from best to worst."""
    return -round(scores.decided[instances].sum(), 6), scores.par2[instances].sum()


def shared(one: Scores, other: Scores, among: Indices) -> Indices:
    """The instances that both ran, and that no check settled for either."""
    return among[(one.tried & other.tried & ~one.checked & ~other.checked)[among]]


def duel(one: Scores, other: Scores, among: Indices) -> Duel | None:
    both = shared(one, other, among)
    if not (one.decided[both].any() or other.decided[both].any()):
        return None
    ahead, behind = sorted([one, other], key=lambda scores: merit(scores, both))
    gain = speed_up(ahead, behind, both)
    return Duel(
        ahead.solver,
        behind.solver,
        len(both),
        round(float(ahead.decided[both].sum()), 6),
        round(float(behind.decided[both].sum()), 6),
        gain,
        _verdict(ahead, behind, both, gain),
    )


def _verdict(ahead: Scores, behind: Scores, both: Indices, gain: SpeedUp | None) -> Verdict:
    lead = ahead.decided[both] - behind.decided[both]
    if lead.sum() > 0 and passes_sign_test(int((lead > 0).sum()), int((lead < 0).sum())):
        return Verdict.CLEAR
    if gain is None or gain.instances < MIN_SAMPLE:
        return Verdict.TOO_FEW
    if gain.is_clear:
        return Verdict.CLEAR if gain.winner == ahead.solver else Verdict.SPLIT
    return Verdict.TIE if gain.is_alike and not lead.any() else Verdict.TOO_CLOSE


def speed_up(one: Scores, other: Scores, both: Indices, measure: str = "seconds") -> SpeedUp | None:
    """On the instances that both decided, and on timeouts where they give a bound.

    They give one only if the solver that timed out is the slower, and the other never failed
    where it succeeded.
    """
    both = both[(getattr(one, measure)[both] > 0) & (getattr(other, measure)[both] > 0)]
    for winner, loser in (one, other), (other, one):
        won, lost = winner.exact[both], loser.exact[both] & ~winner.exact[both]
        if (won & loser.timed_out[both]).any() and not lost.any():
            used = both[won & (loser.exact[both] | loser.timed_out[both])]
            if (gain := _ratio(winner, loser, used, measure, is_bound=True)).ratio > 1:
                return gain
    used = both[one.exact[both] & other.exact[both]]
    if not len(used):
        return None
    gain = _ratio(one, other, used, measure)
    return gain if gain.ratio >= 1 else _ratio(other, one, used, measure)


def _ratio(
    winner: Scores, loser: Scores, used: Indices, measure: str, is_bound: bool = False
) -> SpeedUp:
    less, more = getattr(winner, measure)[used], getattr(loser, measure)[used]
    estimate, saved = geometric_mean(more / less), float(np.mean(more - less))
    return SpeedUp(winner.solver, loser.solver, *estimate, is_bound, len(used), saved)
