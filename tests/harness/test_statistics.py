"""Each statistic against an example worked out by hand. The time limit is 10 s."""

import math

import pandas as pd
import pytest
from fabricate import SIX_BY_SIX, fabricate
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from experiments.analysis import statistics
from experiments.report.comparison import Comparison
from experiments.report.curves import profile_ratios
from experiments.report.findings import article_claims, cautions, findings
from solvers import Problem


def ranks(analysis, answer="tour"):
    return analysis.rankings[answer]["rank"].dropna().to_dict()


def gain(analysis):
    return statistics.speed_up(statistics.paired(analysis.cells, "a", "b"))


def test_counts_par2_medians_and_the_virtual_best(tmp_path):
    times = {"a": [1, 2, "timeout"], "b": ["gave_up", "timeout", 3], "auto": [0.1, 0.1, 0.1]}
    table = statistics.summarise(fabricate(tmp_path, times).runs, []).set_index("solver")
    assert list(table["par2"]) == approx(
        [(1 + 2 + 20) / 3, (20 + 20 + 3) / 3, 0.1, (1 + 2 + 3) / 3]
    )
    assert list(table["median_seconds"]) == [2, 10, 0.1, 2]
    assert list(table["median_seconds_is_bound"]) == [False, True, False, False]
    assert list(table.loc["b", ["runs", "solved", "timeout", "gave_up", "peak_mb"]]) == [
        3,
        1,
        1,
        1,
        10,
    ]


def test_a_median_is_a_bound_once_half_are_undecided(tmp_path):
    times = {"a": [("solved", 2, 30), ("timeout", 10, 90)], "b": ["skipped", "unsupported"]}
    a, b, _ = statistics.summarise(fabricate(tmp_path, times).runs, []).itertuples()
    assert (a.median_seconds, a.median_seconds_is_bound) == (6, True)
    assert (a.median_nodes, a.median_nodes_is_bound) == (60, True)
    assert math.isnan(b.median_seconds)


def test_the_interval_resamples_instances_not_repeats(tmp_path):
    # Three draws from {1, 2, 6} are all 1 with chance 1/27, which is over 2.5%; likewise all 6.
    row = fabricate(tmp_path, {"a": [[1] * 30, [2] * 30, [6] * 30]}).rankings["tour"].loc["a"]
    assert list(row[["par2_low", "par2", "par2_high"]]) == approx([1, 3, 6])


def test_the_interval_is_as_wide_as_theory_says(tmp_path):
    # 18 ones and 18 threes: the mean is 2, with a standard error of 1/6.
    row = fabricate(tmp_path, {"a": [1, 3] * 18}).rankings["tour"].loc["a"]
    assert list(row[["par2_low", "par2_high"]]) == approx([2 - 1.96 / 6, 2 + 1.96 / 6], abs=0.04)


@pytest.mark.parametrize(
    ("a", "b", "ratio", "bound", "left_out", "tie"),
    [
        ([1, 1, 1], [2, 4, 8], 4, "", 0, False),
        ([1, 2, 4], [2, 1, 4], 1, "", 0, True),
        ([1, 1, 1], [1.05, 1.05, 1.05], 1.05, "", 0, True),
        ([0.1, 1, "timeout"], ["timeout", 4, "timeout"], 20, ">", 1, False),
        (["timeout", 1], [1, "unsupported"], 0.1, "<", 1, False),
        ([1, 1, "timeout", 2], ["timeout", "timeout", 1, 2], 1, "", 3, True),
        ([1, "gave_up", 2], ["timeout", 1, 6], 3, "", 2, False),
        ([9.9] * 3, [9.9, 9.9, "timeout"], (10 / 9.9) ** (1 / 3), ">", 0, True),
    ],
)
def test_paired_speed_ups(tmp_path, a, b, ratio, bound, left_out, tie):
    found = gain(fabricate(tmp_path, {"a": a, "b": b}))
    assert (found.ratio, found.bound, found.left_out, found.is_tie) == (
        approx(ratio),
        bound,
        left_out,
        tie,
    )


def test_ranks_ties_and_the_unranked(tmp_path):
    times = {
        "a": [1, 2, 3, 4],
        "b": [2, 1, 4, 3],
        "c": [8, 8, 8, 8],
        "quitter": [0.1, "unsupported", "skipped", "gave_up"],
        "crasher": ["error"] * 4,
        "liar": [0.1, 0.1, 0.1, "wrong"],
        "auto": [0.1] * 4,
    }
    assert ranks(fabricate(tmp_path, times)) == {"a": 1, "b": 1, "c": 3, "quitter": 3}


def test_unsolvable_instances_are_ranked_apart(tmp_path):
    problems = [Problem(5, 5, (0, 0)), Problem(5, 5, (0, 1)), Problem(5, 5, holes=[(0, 0)])]
    times = {
        "a": [1, ("infeasible", 9, 1), ("infeasible", 1, 1)],
        "b": [2, ("infeasible", 1, 1), "timeout"],
    }
    analysis = fabricate(tmp_path, times, problems)
    assert (ranks(analysis), ranks(analysis, "no tour")) == ({"a": 1, "b": 2}, {"b": 1, "a": 2})
    assert "1 instance with no confirmed answer" in " ".join(cautions(analysis))


def test_an_interrupted_study_is_ranked_on_shared_instances(tmp_path):
    assert ranks(fabricate(tmp_path, {"a": [1, 9, 9], "b": [2]})) == {"a": 1, "b": 2}


@settings(max_examples=25)
@given(st.lists(st.floats(0.01, 10), min_size=15, max_size=15), st.integers(0, 4))
def test_failing_never_gains_rank(times, failed):
    cells = pd.DataFrame(
        {
            "solver": [*"abc"] * 5,
            "instance": sorted([*range(5)] * 3),
            "par2": times,
            "runs": 1,
            "state": "decided",
        }
    )
    before = statistics.rank(cells, [*"abc"])["rank"]["a"]
    cells.loc[3 * failed, "par2"] = 20
    assert statistics.rank(cells, [*"abc"])["rank"]["a"] >= before


def test_performance_ratios():
    times = pd.DataFrame({"a": [1, 6, math.inf, math.inf], "b": [4, 2, 5, math.inf]})
    expected = {"a": [1, 3, math.inf, math.inf], "b": [4, 1, 1, math.inf]}
    assert profile_ratios(times).to_dict("list") == expected


def test_findings_test_the_articles_claims(tmp_path):
    times = {
        "backtracking": [("solved", 0.01, 100)]
        + [("solved", 4, 40_000)] * 34
        + [("timeout", 10, 10**5)],
        "greedy": [("solved", 0.04, 400)] * 36,
        "warnsdorff": [("solved", 0.004, 40)] * 36,
    }
    analysis = fabricate(tmp_path, times, cpus=("One", "Two"))
    text = " ".join([*cautions(analysis), *findings(analysis), *article_claims(analysis)])
    assert "The CPUs differ (One and Two)" in text
    assert "warnsdorff ranks first" in text
    assert "moves the time of backtracking by > 1,000x: from 10 ms (100 nodes) at (0,0)" in text
    assert "greedy is > 86x as fast" in text  # (0.25 * 100**34 * 250) ** (1 / 36) = 86.9
    assert (
        "loses on 1 start, where greedy visits more nodes: 6x6 from (0,0) (400 nodes against 100)"
        in text
    )
    assert "greedy visits 10x as many nodes" in text


def test_a_no_without_search_is_pointed_out(tmp_path):
    times = {"sat": [("infeasible", 0.1, None)], "greedy": [("infeasible", 1, 99)]}
    text = " ".join(findings(fabricate(tmp_path, times, [Problem(5, 5, (0, 1))])))
    assert "settled 1 of the instances with no tour for sat." in text


def test_timer_noise_is_no_effect_of_the_start_square(tmp_path):
    times = {"a": [("solved", 0.001, 36), ("solved", 0.009, 36)] * 18, "b": [0.1, "gave_up"] * 18}
    (claim,) = article_claims(fabricate(tmp_path, times))
    assert claim == "On 6x6, the start square has no clear effect on the time of a."


@pytest.mark.parametrize(
    ("old", "new", "regressed"),
    [
        ([1, 2, 3, 4], [1.3, 1.8, 3.9, 4.1], False),
        ([1, 2, 3], [3, 6, 9], True),
        ([3, 6, 9], [1, 2, 3], False),
        ([0.001] * 3, [0.003] * 3, False),  # under the floor
        ([1, 1, 1], [0.9, 0.9, 9], False),  # its interval takes in 1
        ([1], [3], False),
        ([[1, 1, 1]], [[3, 3, 3]], True),
        ([1], ["timeout"], True),
        ([9], ["timeout"], False),
        (["timeout"], [9], False),
        ([1], ["gave_up"], True),
        ([1], ["infeasible"], True),
        (["timeout"], ["error"], True),
    ],
    ids=str,
)
def test_what_counts_as_a_regression(tmp_path, old, new, regressed):
    for name, times in ("old", old), ("new", new):
        fabricate(tmp_path / name, {"a": times}, SIX_BY_SIX[: len(times)])
    assert Comparison(tmp_path / "old", tmp_path / "new", 1.5, 0.01).regressed == regressed
