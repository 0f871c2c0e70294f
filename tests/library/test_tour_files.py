import io
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from solvers import InvalidTour, Problem, solve
from solvers.formats.graphfile import parse_graph
from solvers.formats.notation import chess_name, chess_names
from solvers.formats.tourfile import Unfinished, Unreadable, parse_tour

BOARD = Problem(3, 4)
GRID = "10 7 4 1\n5 2 11 8\n12 9 6 3\n"
STEPS = np.loadtxt(io.StringIO(GRID), int)
PATH = [divmod(int(cell), 4) for cell in STEPS.argsort(axis=None)]
NOTCH, RING = Problem(3, 4, holes=[(2, 0)]), Problem(3, 3, closed=True, holes=[(1, 1)])


def saved_by_numpy(array):
    np.savetxt(file := io.StringIO(), array)
    return file.getvalue()


def each_step(form, between="\n", path=PATH):
    return between.join(
        form.format(step=step, r=r, c=c, r1=r + 1, c1=c + 1, name=chess_name((r, c), 3))
        for step, (r, c) in enumerate(path, start=1)
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/data/tours/*")), ids=lambda p: p.name)
def test_tours_as_programs_print_them(path):
    problem = {"blank-hole.txt": NOTCH, "moves.lp": RING}.get(path.name, BOARD)
    tour = parse_tour(path.read_text(encoding="utf-8"), problem)
    assert tour.nodes[:3] == ([(0, 0), (1, 2), (2, 0)] if problem is RING else PATH[:3])


@pytest.mark.parametrize(
    "text",
    [
        *(GRID.replace(" ", separator) for separator in ("\t", ",", ";", ", ", " | ", "\xa0")),
        "```\n{{10, 7, 4, 1},\n(5, 2, 11, 8),\n'12', '9', '6', '3'}\n```",
        "My tour;;;\r\n;;;\r\n10;7;4;1;\r\n5;2;11;8;\r\n12;9;6;3.0;\r\n",
        str(STEPS - 1),
        "Size? 10 7 4 1\n 5 211 8\n12 9 6 3",
        GRID.replace("10", "1e+01").replace("12", "\uff11\uff12"),
        str(STEPS.astype(float)),
        *map(saved_by_numpy, (STEPS, PATH)),
        *(pd.DataFrame(table).to_csv() for table in (STEPS, PATH)),
        pd.DataFrame(STEPS).to_string(),
        "|10|7|4|1|\n|--|--|--|--|\n|5|2|11|8|\n|12|9|6|3|",
        "Enter the size (3-20): Start? " + GRID + "Time: 12\n",
        "3 4\n" + GRID + "1523\n0.02",
        "Tour 1 of 3 x 4\n" + GRID + "Found after 1523 nodes in 0.02 s",
        "".join(f"Row {n}: {row}\n" for n, row in enumerate(GRID.splitlines())),
        "0 0 0 0\n" * 3 + "\n" + GRID,
        "Degrees:\n2 3 3 2\n2 2 2 2\n2 3 3 2\nTour:\n" + GRID,
        GRID + "\n" + each_step("{name}", " "),
        "3 4\n" + each_step("{r} {c}"),
        each_step("{r1},{c1}"),
        "From (0,3):\n" + each_step("Step {step}: row {r}, column {c}"),
        each_step("{step}: ({r}, {c})", " "),
        each_step("{step}. N{name}", " "),
        each_step("Move {step}: {name}").upper(),
        each_step("{name}", "-"),
        "\n".join(f"{PATH[at]} -> {PATH[at + 1]}" for at in range(11)),
        " ".join(str(r * 4 + c + 1) for r, c in PATH),
        json.dumps({"start": [0, 3], "tour": PATH, "nodes": 12}),
        json.dumps(PATH, indent=1),
    ],
)
def test_tours_read_alike(text):
    assert parse_tour(text, BOARD).nodes == PATH


@pytest.mark.parametrize("hole", ["0", "#", "", "-1", "x", "nan", "--"])
def test_a_numbered_board_marks_holes(hole):
    tour = parse_tour(f"0,3,6\n5,{hole},1\n2,7,4", RING)
    assert tour.nodes[:3] == [(0, 0), (1, 2), (2, 0)]


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (GRID.replace("12", "11"), InvalidTour, r"\(1, 2\) and \(2, 0\) both have the number 11"),
        (GRID.replace("12", "13"), InvalidTour, "no square has the number 12"),
        ("1 2 3 4\n5 6 7 8\n9 10 11 12", InvalidTour, "step 2: illegal move"),
        (each_step("{r} {c}", path=sorted(PATH)), InvalidTour, "step 2: illegal move"),
        (each_step("{name}", path=[*PATH[:-1], PATH[-3]]), InvalidTour, "step 12: .* repeated"),
        (GRID.replace("10", "#"), InvalidTour, r"missing square \(0, 0\)"),
        (GRID.replace("12", "#"), Unfinished, r"missing square \(2, 0\)"),
        (GRID.replace("12", "0"), Unfinished, "11 of 12"),
        ("0 0 0 1\n0 2 0 0\n0 0 0 3", Unfinished, "3 of 12"),
        (str(PATH[:7]), Unfinished, "7 of 12"),
        (GRID.replace("11", "1z"), Unreadable, "line 2: '1z'"),
        (GRID.replace("11 ", ""), Unreadable, "line 2 has 3 numbers"),
        (GRID * 2, Unreadable, "6 rows of 4"),
        (str(STEPS.T), Unreadable, "4 rows of 3"),
        (GRID + "\n" + GRID.replace("12", "13"), Unreadable, "several tours"),
        (each_step("{r} {c}", path=[*PATH, (1, 2)]), Unreadable, "13 rows of 2"),
        ("Sorry", Unreadable, "no numbers"),
    ],
)
def test_a_bad_tour_names_its_fault(text, error, message):
    with pytest.raises(ValueError, match=message) as caught:
        parse_tour(text, BOARD)
    assert caught.type is error


def test_closed_tours_may_repeat_their_start_and_moves_must_make_one_loop():
    tour = solve(RING, "recursive").tour
    assert parse_tour(str([*tour.nodes, tour.nodes[0]]), RING) == tour
    wazir = Problem(2, 4, closed=True, leaper=(0, 1))
    loop = "move(1,{a},1,{b}) move(1,{b},2,{b}) move(2,{b},2,{a}) move(2,{a},1,{a}) "
    with pytest.raises(InvalidTour, match="reach 4 of 8"):
        parse_tour(loop.format(a=1, b=2) + loop.format(a=3, b=4), wazir)


def test_chess_notation_goes_past_z():
    tour = solve(Problem(1, 400, leaper=(0, 1), start=(0, 0)), "networkx").tour
    assert parse_tour(" ".join(chess_names(tour)), tour.problem) == tour


def test_a_graphs_tour_lists_its_nodes():
    square = parse_graph("p 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1")
    for text in (
        "2 3 4 1",
        "2 -> 3 -> 4 -> 1 -> 2",
        "DIMENSION : 4\nTOUR_SECTION\n2\n3\n4\n1\n-1\nEOF",
    ):
        assert parse_tour(text, square).nodes == [2, 3, 4, 1]
    with pytest.raises(InvalidTour, match="no edge joins 1 to 3"):
        parse_tour("1 3 2 4", square)


@settings(max_examples=100)
@given(st.permutations(range(12)), st.integers(0, 1))
def test_no_layout_makes_a_false_tour_valid(order, first):
    steps = np.array(order).reshape(3, 4) + first
    squares = np.stack(np.divmod(steps.argsort(axis=None), 4), 1)
    if not (np.abs(np.diff(squares, axis=0)).prod(axis=1) == 2).all():
        for text in str(steps), pd.DataFrame(steps).to_csv(), each_step("{r} {c}", path=squares):
            with pytest.raises(InvalidTour):
                parse_tour(text, BOARD)


PIECES = [
    *"0123.#,:\n\n  -x(|\0٣²",
    "a1",
    "b9",
    "move(1,1,1,2)",
    "9" * 25,
    "1.0e999",
    "-2",
    "\x1b[m",
]
TINY = Problem(1, 1), Problem(1, 2, leaper=(0, 1)), Problem(2, 2, holes=[(0, 0)], leaper=(0, 1))


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_crashes_the_reader(text):
    for problem in *TINY, parse_graph("p 3 3\ne 1 2\ne 2 3\ne 3 1"):
        with suppress(InvalidTour, Unreadable):
            assert len(parse_tour(text, problem)) == problem.size
