"""Each solver's times over the instances, as a cactus plot and a performance profile need them."""

from typing import NamedTuple

import numpy as np

from experiments.analysis.overview import Analysis, League
from experiments.analysis.statistics import Floats, Indices


class Distribution(NamedTuple):
    solver: str
    instances: Indices  # those that it ran
    seconds: Floats  # infinite where it has no answer
    ratios: Floats  # over the time of the league's best on that instance


def distributions(analysis: Analysis, league: League) -> list[Distribution]:
    """Over the instances that a member of the league ran, and that no check settled for one."""
    members = [analysis.scores[name] for name in league.members]
    trusted = [each for each in members if each.solver not in analysis.wrong] or members
    counted = np.any([each.tried for each in members], axis=0)
    counted &= ~np.any([each.checked for each in members], axis=0)
    scope = analysis.scopes[None][counted[analysis.scopes[None]]]
    best = np.min([np.where(each.exact, each.seconds, np.inf) for each in trusted], axis=0)
    found = []
    for name in league.solvers:
        scores = analysis.scores[name]
        if len(ran := scope[(scores.tried & ~scores.checked)[scope]]):
            ratios = np.where(scores.exact, scores.seconds / best, np.inf)
            seconds = np.where(scores.exact, scores.seconds, np.inf)
            found.append(Distribution(name, ran, seconds[ran], ratios[ran]))
    return found
