"""Statistics over runs. A run with no answer is never averaged as if it had one, or dropped."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.storage.results import DECIDED
from experiments.study.contestant import VIRTUAL_BEST
from solvers import Status

RESAMPLES = 1000
MIN_SAMPLE = 3  # fewer instances give no interval
NOISE = 1.1  # two processes that run the same code can differ by this factor throughout
NOISE_SECONDS = 50e-6  # and a run by this much, as it finds the CPU's caches warm or cold
NOT_MEASURED = ["unsupported", "skipped"]
STATUSES = [status.value for status in Status]

Floats = NDArray[np.float64]


def scored(runs: pd.DataFrame) -> pd.DataFrame:
    """Add each run's PAR2, and bounds (low, high) on its time and nodes to an answer."""
    decided = runs["status"].isin(DECIDED)
    nodes = runs["nodes"].astype(float)
    return runs.assign(
        decided=decided,
        par2=runs["seconds"].where(decided, 2 * runs["time_limit"]),
        low=runs["seconds"].where(decided, runs["time_limit"]),
        high=runs["seconds"].where(decided, np.inf),
        nodes_low=nodes.fillna(0),
        nodes_high=nodes.fillna(0).where(decided, np.inf),
    )


def with_virtual_best(runs: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    """Add a solver that has, on each instance, the runs of the rival with the lowest PAR2."""
    theirs = runs[runs["solver"].isin(rivals)]
    means = theirs.assign(absent=theirs["status"].isin(NOT_MEASURED)).groupby(
        ["instance", "solver"]
    )
    winners = means[["par2", "absent"]].mean().sort_values(["par2", "absent"]).reset_index()
    best = theirs.merge(winners.drop_duplicates("instance")[["instance", "solver"]])
    return pd.concat([runs, best.assign(solver=VIRTUAL_BEST)], ignore_index=True)


def per_instance(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each solver and instance, with its repeats reduced to their median.

    `state` is "decided", or else the commonest status among the repeats that are not.
    """
    keys = ["solver", "instance"]
    facts = ["group", "board", "rows", "cols", "start_row", "start_col", "end_row", "end_col"]
    facts += ["answer", "position", "instance_key", "time_limit"]
    groups = runs.groupby(keys, sort=False)
    cells = groups[facts].first().join(groups[["low", "high", "nodes_low", "nodes_high"]].median())
    cells = cells.assign(par2=groups["par2"].mean(), runs=groups.size())
    failures = runs.loc[~runs["decided"], [*keys, "status"]].value_counts().reset_index()
    commonest = failures.drop_duplicates(keys).set_index(keys)["status"].reindex(cells.index)
    cells["state"] = commonest.astype(object).where(np.isinf(cells["high"]), "decided")
    return cells.assign(area=cells["rows"] * cells["cols"]).reset_index()


def summarise(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Counts by status, PAR2, medians and peak memory. A median among undecided runs is a bound."""
    flags = {status: runs["status"] == status for status in STATUSES}
    groups = runs.assign(**flags).groupby([*by, "solver"], sort=False)
    medians = groups[["low", "high", "nodes_low", "nodes_high"]].median()
    table = groups[STATUSES].sum()
    table.insert(0, "runs", groups.size())
    measured = table["runs"] > table[NOT_MEASURED].sum(axis=1)
    return table.assign(
        par2=groups["par2"].mean(),
        median_seconds=medians["low"].where(measured),
        median_seconds_is_bound=measured & (medians["high"] > medians["low"]),
        median_nodes=medians["nodes_low"].where(medians["nodes_low"] > 0),
        median_nodes_is_bound=medians["nodes_high"] > medians["nodes_low"],
        peak_mb=groups["peak_mb"].max(),
    ).reset_index()


def resampled_means(values: Floats, weights: Floats) -> Floats:
    """The weighted mean of each column, for each bootstrap sample of the rows (the instances)."""
    random, count = np.random.default_rng(0), len(values)
    at_once = max(1, min(RESAMPLES, 2**21 // count))
    means = []
    for done in range(0, RESAMPLES, at_once):
        samples = min(at_once, RESAMPLES - done)
        picks = random.integers(count, size=(samples, count)) + count * np.arange(samples)[:, None]
        times_drawn = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape) * 1.0
        means.append(times_drawn @ (values * weights) / (times_drawn @ weights))
    return np.concatenate(means)


def rank(cells: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    """PAR2 with its 95% interval for each solver, over instances that all of them have run.

    A rival's rank is one more than the number of rivals that beat it by more than the noise in
    97.5% of the samples. So a worse score on any instance can never improve a rank. A rival
    that decided nothing has none.
    """
    scores = cells.pivot(index="instance", columns="solver", values="par2")
    weights = cells.groupby("instance")["runs"].max().loc[scores.index].to_numpy(float)[:, None]
    table = pd.DataFrame({"par2": (scores * weights).sum() / weights.sum()})
    samples = table["par2"].to_numpy()[None, :]
    table[["par2_low", "par2_high"]] = np.nan
    if len(scores) >= MIN_SAMPLE:
        samples = resampled_means(scores.to_numpy(), weights)
        table["par2_low"], table["par2_high"] = np.quantile(samples, [0.025, 0.975], axis=0)
    has_answers = (cells["state"] == "decided").groupby(cells["solver"]).any()
    ranked = table.index.isin(rivals) & has_answers.loc[table.index].to_numpy()
    margins = samples[:, :, None] - NOISE * samples[:, None, ranked]
    beaten = np.quantile(margins, 0.025, axis=0) > NOISE_SECONDS
    table["rank"] = pd.Series(1 + beaten.sum(axis=1), table.index, dtype="Int64").where(ranked)
    return table.sort_values(["rank", "par2"])


class SpeedUp(NamedTuple):
    """A geometric mean of ratios. `bound` is ">" or "<" if timeouts hide the true value."""

    ratio: float
    low: float
    high: float
    bound: str
    pairs: int
    left_out: int  # instances on which no ratio, and no bound on one, is known

    @property
    def is_tie(self) -> bool:
        low, high = (self.low, self.high) if self.pairs >= MIN_SAMPLE else (self.ratio, self.ratio)
        return low <= NOISE and high >= 1 / NOISE


def geometric_mean(ratios: Floats) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% interval where the sample allows one."""
    logs = np.log(ratios)[:, None]
    low = high = np.nan
    if len(logs) >= MIN_SAMPLE:
        low, high = np.exp(np.quantile(resampled_means(logs, np.ones_like(logs)), [0.025, 0.975]))
    return float(np.exp(logs.mean())), float(low), float(high)


def paired(cells: pd.DataFrame, one: str, other: str) -> pd.DataFrame:
    """The instances that both solvers ran. The columns of the second end in "_other"."""
    theirs = cells.loc[cells["solver"] == other, ["instance", "low", "nodes_low", "state"]]
    return cells[cells["solver"] == one].merge(theirs, on="instance", suffixes=("", "_other"))


def speed_up(pairs: pd.DataFrame, measure: str = "low") -> SpeedUp | None:
    """How many times less time (or "nodes_low") the first solver needs than the second."""
    mine, theirs = pairs["state"], pairs["state_other"]
    counted = (pairs[measure] > 0) & (pairs[f"{measure}_other"] > 0)
    won = (mine == "decided") & (theirs != "decided") & ~theirs.isin(NOT_MEASURED)
    lost = (theirs == "decided") & (mine != "decided") & ~mine.isin(NOT_MEASURED)
    # If each failed where the other did not, no bound holds, and only their shared answers count.
    bound = ">" if won.any() else "<"
    bounded = (won & (theirs == "timeout") | lost & (mine == "timeout")) & (won.any() != lost.any())
    bounded &= counted
    used = pairs[(mine == "decided") & (theirs == "decided") & counted | bounded]
    if used.empty:
        return None
    ratios = (used[f"{measure}_other"] / used[measure]).to_numpy()
    return SpeedUp(
        *geometric_mean(ratios), bound * bool(bounded.any()), len(used), len(pairs) - len(used)
    )
