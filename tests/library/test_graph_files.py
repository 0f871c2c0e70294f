from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solvers import read_graph, read_problem
from solvers.formats.graphfile import parse_graph

EDGES = "1 2\n2 3\n3 4\n4 1\n1 3\n"
HEAD = "NAME : kite\nTYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n"
HCP = HEAD + EDGES + "-1\nEOF\n"
COL = "c a kite\np edge 4 5\n" + "".join(f"e {edge}\n" for edge in EDGES.splitlines())


def edges_of(problem):
    return {(problem.nodes[a], problem.nodes[b]) for a, b in problem.edges.tolist()}


@pytest.mark.parametrize(
    "text",
    [
        HCP,
        HCP.lower().replace(" :", ":").replace("\n", " \r\n\r\n"),
        HEAD.replace("EDGE_LIST", "ADJ_LIST") + "1 2 3\n4 -1\n2 3 -1\n3 4 -1\n-1",
        COL,
        "\ufeff" + COL.upper().replace(" ", "\t").rstrip(),
        COL.replace("edge ", "") + "c the end",
        COL + "e 2 1\ne 3 1\n",
    ],
)
def test_graphs_read_alike(text, tmp_path):
    (tmp_path / "kite").write_bytes(text.encode())
    problem = read_graph(tmp_path / "kite")
    assert (problem.nodes, problem.closed) == ((1, 2, 3, 4), True)
    assert edges_of(problem) == {(1, 2), (2, 3), (3, 4), (1, 4), (1, 3)}
    assert read_problem(tmp_path / "kite") == problem


def test_labels_are_the_files_own():
    assert parse_graph("p 3 1\ne 0 2").nodes == (0, 1, 2)
    assert parse_graph("p 2 0").nodes == (1, 2)


def test_fixed_edges_leave_only_the_cycles_that_use_them():
    problem = parse_graph(HEAD + EDGES + "-1\nFIXED_EDGES :\n1 2\n3 1\n-1\nEOF")
    assert edges_of(problem) == {(1, 2), (2, 3), (3, 4), (1, 3)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COL.replace("e 1 3\n", ""), "line 2: .* promises 5 edges, but 4"),
        (COL.replace("e 1 3", "e 1 3 7"), "line 7: 'e 1 3 7'"),
        (COL.replace("e 1 3", "e 1 5"), "node 5"),
        (COL.replace("edge", "cnf"), "line 2: .* not the header"),
        ("e 1 2\n" + COL, "line 1: .* above"),
        ("p edge 2000000 1\nnever read", "limit of 1,000,000"),
        ("p edge 9 20000000\nnever read", "limit of 10,000,000"),
        (HEAD + EDGES, "cut short"),
        (HCP.replace("3 4", "3"), "line 8: '3'"),
        (HCP.replace("HCP", "TSP"), "TYPE is TSP"),
        (HCP.replace("DIMENSION", "SIZE"), "DIMENSION"),
        (HCP.replace("EOF", "FIXED_EDGES :\n1 2\n-1"), "FIXED_EDGES"),
        (HCP + HCP, "line 13"),
        (EDGES, "neither"),
    ],
)
def test_a_bad_graph_names_its_fault(text, message):
    with pytest.raises(ValueError, match=message):
        parse_graph(text)


PIECES = [*"0123 \n\tce-٣", "-1\n", "EOF", "e 1 2\n", "1 2\n", "FIXED_EDGES\n", "9" * 20]
STARTS = ["", "p 3 1\n", HEAD, HEAD.replace("EDGE_LIST", "ADJ_LIST")]


@settings(max_examples=300)
@given(st.sampled_from(STARTS), st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_crashes_the_reader(start, rest):
    with suppress(ValueError):
        problem = parse_graph(start + rest)
        assert problem.edges.max(initial=0) < problem.size
