"""Models as text, in the formats that other people's solvers read."""

from collections.abc import Iterator

import numpy as np

from solvers.encodings.circuit import Circuit
from solvers.encodings.formula import Block
from solvers.encodings.linear import LinearProgram

CHUNK = 1 << 14  # rows at a time


def lines(template: str, rows: Block) -> Iterator[str]:
    """The template, filled in with each row.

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


def mps(program: LinearProgram) -> Iterator[str]:
    """Free MPS, with no objective. Row r is named Rr, and column c is named Cc."""
    yield "NAME tour\nROWS\n N COST\n"
    for row, is_equation in enumerate(program.is_equation.tolist()):
        yield f" {'E' if is_equation else 'G'} R{row}\n"
    yield "COLUMNS\n M1 'MARKER' 'INTORG'\n"
    by_column = program.entries[np.argsort(program.entries[:, 1], kind="stable")]
    yield from lines(" C%d R%d %d\n", by_column[:, [1, 0, 2]])
    yield " M2 'MARKER' 'INTEND'\nRHS\n"
    yield from lines(" RHS R%d %d\n", np.stack([np.arange(len(program.least)), program.least], 1))
    yield "BOUNDS\n"
    columns = np.unique(by_column[:, 1])
    yield from lines(" UP BND C%d %d\n", np.stack([columns, program.upper[columns]], 1))
    yield "ENDATA\n"
