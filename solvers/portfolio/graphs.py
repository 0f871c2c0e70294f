"""Any problem with no clues, as a graph: reduced, then searched in turns."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from solvers.checking.certificate import InvalidCertificate, check_certificate
from solvers.contract.budget import Budget
from solvers.contract.declaration import BOARDS
from solvers.encodings.circuit import Indices, checked_circuit
from solvers.kernels.parts import components
from solvers.model import AnyProblem, GraphProblem
from solvers.model.result import NoTour
from solvers.portfolio.cover import Adjacency, search_locally
from solvers.portfolio.cutting import cut_and_merge
from solvers.portfolio.eliminating import eliminate
from solvers.portfolio.reducing import cycle_by_pieces
from solvers.portfolio.relaxing import branch_and_cut
from solvers.portfolio.turns import Method, first_answer

# Each is quick where the others are not: on small cuts, on many cycles, on puzzles, on counting.
METHODS = eliminate, search_locally, cut_and_merge, branch_and_cut
SHARES_ON_A_GRAPH = 4, 0.5, 4, 0.5
SHARES_ON_A_BOARD = 2, 0.2, 2, 4  # on which twofactor has stalled, mostly for lack of a tour
# On a large graph, local search is mostly done before the others have built their models.
LARGE, HEAD_START = 20_000, 5e-6  # nodes, and seconds for each


def solve_as_graph(problem: AnyProblem, budget: Budget) -> Any:
    """The tour. Raises NoTour."""
    shares = SHARES_ON_A_BOARD if problem.features <= BOARDS else SHARES_ON_A_GRAPH

    def search(piece: Adjacency) -> Indices:
        lead = HEAD_START * piece.size if piece.size > LARGE else 0
        methods = [
            Method(partial(method, piece), share, lead if method is search_locally else 0)
            for method, share in zip(METHODS, shares, strict=True)
        ]
        return first_answer(methods, budget)

    try:
        circuit = checked_circuit(problem, budget.seed)
        pairs = circuit.arcs if circuit.is_oriented else circuit.edges
        graph = (_undirected if circuit.is_oriented else Adjacency)(circuit.size, pairs)
        used = cycle_by_pieces(graph, search, budget)
    except NoTour as proof:
        if isinstance(problem, GraphProblem):
            proof.certificate = _certificate(problem)
        raise
    return circuit.tour_along(pairs[used[: len(pairs)]])


def _undirected(size: int, arcs: Indices) -> Adjacency:
    """Karp's reduction: each node becomes a chain of three, which a cycle crosses one way."""
    chains = 3 * np.arange(size)[:, None, None] + np.array([[0, 1], [1, 2]])
    return Adjacency(3 * size, np.concatenate([3 * arcs + np.array([2, 0]), chains.reshape(-1, 2)]))


def _certificate(problem: GraphProblem) -> list[Any] | None:
    """A set of nodes that shows by counting that there is no tour, if a simple one does."""
    size, edges = problem.size, problem.edges.astype(np.intp)
    degree = np.bincount(edges.ravel(), minlength=size)
    # With each node doubled and each edge crossing over, the parts of a bipartite graph separate.
    doubled = components(2 * size, np.concatenate([edges + [0, size], edges + [size, 0]]))  # noqa: RUF005
    like_first = doubled[:size] == 0
    for members in degree < 2, components(size, edges) == 0, like_first, ~like_first, degree < 3:
        with suppress(InvalidCertificate):
            nodes = [problem.nodes[index] for index in np.flatnonzero(members).tolist()]
            return check_certificate(problem, nodes).squares
    return None
