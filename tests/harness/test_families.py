import hashlib
from collections import Counter

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.study.generate import FAMILIES, cases, make
from experiments.study.instances import expand
from experiments.study.known import by_counting
from experiments.study.settings import find_study, read_study
from solvers import Problem, check_certificate, colour_counts, solve, validate, verdict
from solvers.encodings.circuit import checked_circuit

# A change of any instance needs a new version of the study, with a new line here.
DIGESTS = {1: "bad01f1fa696d899"}


def made(family, **settings):
    return [make(case) for case in cases({"family": family, **settings})]


def digest(problems):
    return hashlib.sha256(" ".join(each.key for each in problems).encode()).hexdigest()[:16]


def test_the_challenge_is_fixed_and_fair():
    study, _ = read_study(find_study("challenge"), {"seed": 5})
    instances = expand(study)
    assert digest(each.problem for each in instances) == DIGESTS[study.version]
    families = Counter(each.group.name for each in instances)
    assert len(families) >= 7
    assert len({(each.group.name, each.problem.size) for each in instances}) == len(instances) > 110
    without = [each.problem for each in instances if not each.known.has_tour]
    assert 3 * len(without) >= len(instances)
    for problem in without:
        assert verdict(problem).has_tour is None
        checked_circuit(problem, seed=0)  # raises NoTour if a check of ours settles it
    for each in instances:
        if each.known.evidence is not None:
            (validate if each.known.has_tour else check_certificate)(
                each.problem, each.known.evidence
            )


def test_lists_are_combined_and_each_seed_makes_its_own_instance():
    problems = [each.problem for each in made("clues", size=[5, "6x7"], gap=[3, 9], seed=[1, 2])]
    assert len(set(problems)) == 8
    assert list(problems[2].clues) == [1, 10, 19]
    assert made("clues", size="6x7", gap=9, seed=2)[0].problem == problems[-1]


@pytest.mark.parametrize("family", ["planted_holes", "scattered_holes"])
def test_holes_have_their_density_and_both_colours_equally(family):
    for problem, _ in made(family, size=["20x20", "15x27"], density=0.3, seed=[1, 2]):
        assert colour_counts(problem) == (round(problem.area * 0.35),) * 2


def test_a_count_refutes_every_lopsided_board():
    for problem, known in made("lopsided", size=["4x40", "5x50", "7x70", "6x51"], seed=[1, 2, 3]):
        assert len(set(colour_counts(problem))) == 1
        assert check_certificate(problem, known.evidence)


def test_counting_refutes_only_boards_that_have_no_cover_by_cycles():
    assert by_counting(Problem(6, 6, closed=True)) is None
    assert by_counting(Problem(4, 4, closed=True)) is None
    for board in Problem(5, 5, closed=True), Problem(8, 8, closed=True, leaper=(2, 3)):
        assert not by_counting(board).has_tour


def test_the_graphs_are_those_that_the_theorems_speak_of():
    petersen, snark = (made(family, n=5)[0].problem for family in ("petersen", "snark"))
    assert nx.is_isomorphic(nx.Graph(petersen.edges.tolist()), nx.petersen_graph())
    assert nx.girth(nx.Graph(snark.edges.tolist())) == 5
    for problem in petersen, snark:
        assert {len(problem.neighbours(node)) for node in problem.nodes} == {3}


@pytest.mark.parametrize(
    ("family", "values"),
    [
        ("petersen", {"n": list(range(5, 18))}),
        ("snark", {"n": [3, 5, 7]}),
        ("leaper", {"short": [1, 2, 3], "long": [2, 4]}),
        ("rooms", {"size": ["5x10", "6x12"], "doors": [2, 3], "seed": [1, 2]}),
    ],
)
def test_a_solver_agrees_with_the_answers_that_have_no_evidence(family, values):
    answered = [each for each in made(family, **values) if each.known]
    assert len(answered) >= 3
    for problem, known in answered:
        assert solve(problem, "asp").status == ("solved" if known.has_tour else "infeasible")


SMALL = st.integers(1, 14)


@settings(max_examples=150)
@given(st.sampled_from(sorted(FAMILIES)), SMALL, SMALL, SMALL, st.floats(0, 0.6))
def test_a_generator_makes_a_problem_or_says_why_not(family, rows, cols, number, density):
    values = {"size": f"{rows}x{cols}", "density": density, "short": rows, "long": number}
    wanted = {key: values.get(key, number) for key in FAMILIES[family].model_fields}
    try:
        (result,) = made(family, **wanted)
    except ValueError as error:
        assert type(error).__name__ in ("ValueError", "ValidationError")
    else:
        assert result.problem.size > 0
