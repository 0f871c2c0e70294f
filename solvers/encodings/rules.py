"""A circuit as an answer set program."""

from collections.abc import Iterator

import numpy as np

from solvers.encodings.circuit import Circuit
from solvers.encodings.files import lines

EDGES = """
{ move(A, B) } :- edge(A, B).
joined(A, B) :- move(A, B).
joined(B, A) :- move(A, B).
:- node(A), not 2 { joined(A, B) } 2.
"""
ARCS = """
{ move(A, B) } :- arc(A, B).
joined(A, B) :- move(A, B).
:- node(A), not 1 { move(A, B) } 1.
:- node(B), not 1 { move(A, B) } 1.
:- move(A, B), move(B, A), A < B.
"""
ONE_CYCLE = {
    "reach": """
reached(A) :- origin(A).
reached(B) :- reached(A), joined(A, B).
:- node(A), not reached(A).
""",
    "acyclic": """
#edge (A, B) : move(A, B), not origin(B).
""",
}
# A position is a number from 0 up, as a node is.
CLUES = """
1 { at(P, A) : may_be_at(P, A) } 1 :- node(P).
:- node(A), not 1 { at(P, A) } 1.
:- at(P, A), next(P, Q), not at(Q, B) : arc(A, B).
:- at(Q, B), next(P, Q), not at(P, A) : arc(A, B).
:- at(P, A), next(P, Q), arc(A, B), at(Q, B), not move(A, B).
"""


def program(circuit: Circuit, model: str) -> Iterator[str]:
    """Facts and rules whose answer sets show the tour's `move`s."""
    yield f"node(0..{circuit.size - 1}). origin({circuit.origin}).\n#show move/2.\n"
    if model == "reach" and not circuit.is_oriented:
        yield from lines("edge(%d,%d).\n", circuit.edges)
        yield EDGES
    else:
        yield from lines("arc(%d,%d).\n", circuit.arcs)
        yield ARCS
    yield ONE_CYCLE[model]
    if circuit.problem.clues:
        yield from lines("may_be_at(%d,%d).\n", np.argwhere(circuit.may_be_at))
        yield f"next(P, (P + 1) \\ {circuit.size}) :- node(P).{CLUES}"
