"""Each solver's times over the instances, as a cactus plot and a performance profile need them."""

from typing import NamedTuple

import numpy as np

from experiments.analysis.overview import Analysis, League
from experiments.analysis.statistics import Floats, Indices


class Distribution(NamedTuple):
    solver: str
    instances: Indices  # those that it ran
    ratios: Floats  # its median time over the league's best, or infinite where it has none
    # For each of its runs on those: the instance, the time to an answer, and 1 / the repeats.
    positions: Indices
    seconds: Floats
    weights: Floats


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
            runs = analysis.runs[analysis.runs["tried"] & (analysis.runs["solver"] == name)]
            runs = runs[runs["position"].isin(ran)]
            at, seconds = runs["position"].to_numpy(), runs["most_seconds"].to_numpy()
            found.append(Distribution(name, ran, ratios[ran], at, seconds, 1 / scores.repeats[at]))
    return found
