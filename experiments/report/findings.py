"""The sentences that open a report. Every one is computed from the runs."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from experiments.analysis.overview import Analysis
from experiments.analysis.statistics import MIN_SAMPLE, SpeedUp, paired, speed_up
from experiments.report.words import count, duration, factor, interval, listed, plural

MAX_BOARDS = 3  # whose start squares get a sentence


def cautions(analysis: Analysis) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    runs, planned = analysis.results.runs, analysis.session["planned"]
    if len(runs) < planned:
        yield (
            f"This study is incomplete: {len(runs):,} of {planned:,} runs have finished."
            " Rankings cover only the instances that every solver shown has run."
        )
    if absent := [
        s["name"] for s in analysis.session["solvers"] if s["name"] not in analysis.solvers
    ]:
        yield f"Not yet run, and so in no ranking: {listed(absent)}."
    if len(cpus := runs["cpu"].unique()) > 1:
        yield f"The CPUs differ ({listed(list(cpus))}), so times from different machines are mixed."
    if analysis.wrong:
        yield f"Not ranked, because of a wrong answer: {listed(sorted(analysis.wrong))}."
    if commands := [name for name, entry in analysis.entries.items() if entry["external"]]:
        yield f"The time of an external command includes process start-up: {listed(commands)}."
    if cold := list(runs.loc[~runs["warmed_up"], "solver"].unique()):
        yield (
            "Ran without a warm-up, so a worker's first run may"
            f" include compilation: {listed(cold)}."
        )
    if skipped := int((runs["status"] == "skipped").sum()):
        yield (
            f"A ladder skipped {plural(skipped, 'run')}. They were"
            " not measured, and count as undecided."
        )
    if unknown := runs.loc[runs["answer"] == "unknown", "instance"].nunique():
        yield (
            f"No ranking covers the {plural(unknown, 'instance')} with no confirmed answer:"
            ' nobody found a tour, and no theorem, certificate or second solver backs a "no".'
        )


def findings(analysis: Analysis) -> Iterator[str]:
    if not analysis.runs["decided"].any():
        timed_out = bool((analysis.runs["status"] == "timeout").any())
        yield "No solver decided any instance." + " Try a longer time limit." * timed_out
    for answer, ranking in analysis.rankings.items():
        yield from _leaders(analysis, answer, ranking)
    yield from _unsearched(analysis)
    yield from _reference(analysis)
    yield from _giving_up(analysis)


def article_claims(analysis: Analysis) -> Iterator[str]:
    for cells in analysis.layouts[:MAX_BOARDS]:
        yield from _start_squares(analysis, cells)
    yield from _sorting(analysis)


def _leaders(analysis: Analysis, answer: str, ranking: pd.DataFrame) -> Iterator[str]:
    ranked = ranking.dropna(subset="rank")
    if ranked.empty:
        return
    cells = analysis.common(answer)
    instances = cells["instance"].nunique()
    scope = (
        f"On the {plural(instances, 'instance')} with {'a tour' if answer == 'tour' else 'no tour'}"
    )
    first, best = list(ranked.index[ranked["rank"] == 1]), ranked.iloc[0]
    record = (
        f"decided {int(best['solved'] + best['infeasible']):,} of {plural(best['runs'], 'run')},"
        f" with a PAR2 of {duration(best['par2'])}"
    )
    if len(ranked) == 1:
        yield f"{scope}, {first[0]} {record}."
        return
    if len(first) > 1:
        sentence = f"{scope}, {listed(first)} tie for first place; {first[0]} {record}."
    else:
        second = ranked.index[1]
        sentence = f"{scope}, {first[0]} ranks first: it {record}."
        sentence += f" Next is {second}, at {duration(ranked['par2'].iloc[1])}."
        if gain := speed_up(paired(cells, first[0], second)):
            sentence += (
                f" In the geometric mean over instances, {first[0]} {_versus(gain, second)}."
            )
    yield sentence + " These are too few instances to say how sure that is." * (
        instances < MIN_SAMPLE
    )


def _versus(gain: SpeedUp, other: str) -> str:
    """Such as "is > 400x as fast as recursive (95% interval 200x to 900x; 64 instances)"."""
    details = [f"95% interval {interval(gain)}"] * (gain.pairs >= MIN_SAMPLE)
    details.append(
        plural(gain.pairs, "instance") + f", {gain.left_out:,} left out" * (gain.left_out > 0)
    )
    claim = "ties with" if gain.is_tie else f"is {factor(gain.ratio, gain.bound)} as fast as"
    return f"{claim} {other} ({'; '.join(details)})"


def _unsearched(analysis: Analysis) -> Iterator[str]:
    """Without this, a colour count's speed would pass for that of the solver behind it."""
    built_in = [name for name in analysis.rivals if analysis.entries[name]["backend"]]
    cells = analysis.common("no tour").query("state == 'decided' and nodes_low == 0")
    cells = cells[cells["solver"].isin(built_in)]
    if len(cells):
        yield (
            f"A check made before any search, such as a colour count, settled"
            f" {cells['instance'].nunique():,} of the instances with no tour for"
            f" {listed(list(cells['solver'].unique()))}. Those times say nothing of their search."
        )


def _reference(analysis: Analysis) -> Iterator[str]:
    name = analysis.named("auto") or analysis.named("tiling")
    if name and "tour" in analysis.rankings:
        row: Any = analysis.rankings["tour"].loc[name]
        yield (
            f"If you only need a tour, {name} found {count(row['solved'])}"
            f" of {count(row['runs'])}, with a PAR2"
            f" of {duration(row['par2'])}. It may use theorems and"
            " stored blocks, so it is not ranked."
        )


def _giving_up(analysis: Analysis) -> Iterator[str]:
    solvable = analysis.cells[analysis.cells["answer"] == "tour"]
    for solver, cells in solvable.groupby("solver", sort=False):
        if names := list(cells.loc[cells["state"] == "gave_up", "instance"]):
            yield (
                f"{solver} gave up on {len(names):,} of the"
                f" {len(cells):,} instances that have a tour:"
                f" {listed(names, most=5)}."
            )


def _start_squares(analysis: Analysis, cells: pd.DataFrame) -> Iterator[str]:
    solvable = cells[(cells["answer"] == "tour") & cells["solver"].isin(analysis.rivals)]
    affected, steady = {}, []
    for solver, every in solvable.groupby("solver", sort=False):
        some = every[every["state"].isin(["decided", "timeout"])].sort_values(["low", "high"])
        if len(some) > 1 and _differ_beyond_noise(some.iloc[0], some.iloc[-1]):
            affected[str(solver)] = some
        elif len(some) > 1 and (every["state"] == "decided").all():
            steady.append(str(solver))
    board = cells["board"].iloc[0]
    if not affected:
        if steady:
            yield (
                f"On {board}, the start square has no clear effect on the time of {listed(steady)}."
            )
        return
    ratio = {name: some["low"].iloc[-1] / some["low"].iloc[0] for name, some in affected.items()}
    baseline = analysis.named("backtracking") or analysis.named("recursive")
    name = baseline if baseline in affected else max(ratio, key=ratio.__getitem__)
    fastest, slowest = affected[name].iloc[0], affected[name].iloc[-1]
    timeouts = int((affected[name]["state"] == "timeout").sum())
    sentence = (
        f"On {board}, the start square moves the time of {name} by"
        f" {factor(ratio[name], '>' * bool(timeouts))}: from"
        f" {_effort(fastest)} at {_start(fastest)} to "
    )
    if timeouts:
        sentence += f"a timeout after {duration(slowest['low'])} at {timeouts} of"
        sentence += f" {len(affected[name])} starts with a tour."
    else:
        sentence += f"{_effort(slowest)} at {_start(slowest)}."
    yield sentence + (f" It has no clear effect on {listed(steady)}." if steady else "")


def _differ_beyond_noise(fastest: Any, slowest: Any) -> bool:
    """Single runs are noisy, so node counts, where there are any, must bear the times out."""
    return bool(
        slowest["low"] > 2 * fastest["low"] + 1e-3
        and (not slowest["nodes_low"] or slowest["nodes_low"] > 2 * fastest["nodes_low"])
    )


def _effort(cell: Any) -> str:
    return duration(cell["low"]) + f" ({count(cell['nodes_low'])} nodes)" * bool(cell["nodes_low"])


def _start(cell: Any) -> str:
    return f"({cell['start_row']},{cell['start_col']})"


def _sorting(analysis: Analysis) -> Iterator[str]:
    greedy, compiled = analysis.named("greedy"), analysis.named("backtracking")
    plain, warnsdorff = compiled or analysis.named("recursive"), analysis.named("warnsdorff")
    if greedy is None:
        return
    solvable, unsolvable = analysis.common("tour"), analysis.common("no tour")
    if plain:
        pairs = paired(solvable, greedy, plain)
        # Against `recursive`, a time would measure the compiler, not the sorting.
        if gains := _gains(pairs, greedy, plain, with_time=bool(compiled)):
            yield f"Sorting by degree: where there is a tour, {gains}"
            yield _losses(pairs, greedy, plain)
        pairs = paired(unsolvable, greedy, plain)
        pairs = pairs[(pairs["state"] == "decided") & (pairs["state_other"] == "decided")]
        if len(pairs) and (pairs["nodes_low"] == pairs["nodes_low_other"]).all():
            yield (
                f"Where there is no tour, sorting saves nothing: {greedy} and {plain} visit the"
                " same number of nodes on each of the"
                f" {plural(len(pairs), 'instance')} that both decided."
            )
    if warnsdorff and (gains := _gains(paired(solvable, warnsdorff, greedy), warnsdorff, greedy)):
        yield f"Warnsdorff's rule, which counts only unvisited neighbours: {gains}"


def _gains(pairs: pd.DataFrame, one: str, other: str, with_time: bool = True) -> str:
    nodes, time = speed_up(pairs, "nodes_low"), speed_up(pairs)
    if nodes is None or time is None:
        return ""
    mine, theirs = ((pairs[column] == "decided").sum() for column in ("state", "state_other"))
    return (
        f"{one} decided {mine:,} of {plural(len(pairs), 'instance')} and {other} {theirs:,}."
        f" In the geometric mean, {other} visits {factor(nodes.ratio, nodes.bound)} as many nodes"
        + f", and {one} {_versus(time, other)}" * with_time
        + "."
    )


def _losses(pairs: pd.DataFrame, greedy: str, plain: str) -> str:
    known = pairs[pairs["state_other"] == "decided"]
    lost = known[known["nodes_low"] > known["nodes_low_other"]]
    if lost.empty:
        return f"Sorting loses on none of the {plural(len(known), 'instance')} that {plain} solved."
    lost = lost.loc[(lost["nodes_low_other"] / lost["nodes_low"]).sort_values().index]
    cases = [
        f"{cell['instance']} ({count(cell['nodes_low'], cell['state'] != 'decided')} nodes"
        f" against {count(cell['nodes_low_other'])})"
        for _, cell in lost.iterrows()
    ]
    return (
        f"Sorting loses on {plural(len(lost), 'start')}, where {greedy}"
        f" visits more nodes: {listed(cases, 6)}."
    )
