"""Models as text, in the formats that other people's solvers read."""

from collections.abc import Iterator

from solvers.encodings.circuit import Circuit
from solvers.encodings.formula import Block

CHUNK = 1 << 14  # rows at a time


def lines(template: str, rows: Block) -> Iterator[str]:
    """The template, filled in with each row.

    >>> import numpy as np
    >>> "".join(lines("edge(%d,%d). ", np.array([[0, 1], [1, 2]])))
    'edge(0,1). edge(1,2). '
    """
    for first in range(0, len(rows), CHUNK):
        some = rows[first : first + CHUNK]
        yield template * len(some) % tuple(some.ravel().tolist())


def dimacs_header(variables: int, clauses: list[Block]) -> str:
    return f"p cnf {variables} {sum(map(len, clauses))}\n"


def clause_lines(block: Block) -> Iterator[str]:
    return lines("%d " * block.shape[1] + "0\n", block)


def dimacs(variables: int, clauses: list[Block]) -> Iterator[str]:
    yield dimacs_header(variables, clauses)
    for block in clauses:
        yield from clause_lines(block)


def hcp(circuit: Circuit) -> Iterator[str]:
    """TSPLIB's Hamiltonian cycle problem."""
    yield f"NAME : tour\nTYPE : HCP\nDIMENSION : {circuit.size}\n"
    yield "EDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n"
    yield from lines("%d %d\n", circuit.edges + 1)
    yield "-1\nEOF\n"
