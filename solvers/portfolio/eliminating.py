"""Dynamic programming over a tree of small cuts. See `kernels.elimination`."""

import numpy as np

from solvers.contract.budget import Budget
from solvers.encodings.circuit import Indices
from solvers.kernels import elimination as kernels
from solvers.model.result import NoTour
from solvers.portfolio.cover import Adjacency

MAX_WIDTH = 12  # a node's neighbours when it goes; each one about triples the work
MAX_STATES = 1 << 24  # of 16 bytes
MAX_TABLE = 1 << 19


def eliminate(graph: Adjacency, budget: Budget) -> Indices | None:
    """The edges of a Hamiltonian cycle, or None if the graph is too tangled. Raises NoTour."""
    order = kernels.elimination_order(graph.size, graph.edges, MAX_WIDTH)
    if not len(order):
        return None
    count, edges = len(graph.edges), np.argsort(order)[graph.edges]
    tables = np.zeros((2 * count, 7), np.int64)
    scopes = np.empty((2 * count, kernels.SLOTS, 2), np.int32)
    room = min(MAX_STATES, 16 * count * count)
    states, origins = np.empty(room, np.int64), np.empty((room, 2), np.int32)
    # An edge's table has two states, which all share: unused, and a path between its ends.
    tables[:count, kernels.FIRST], states[1:3] = 1, (0, 0x12)
    tables[:count, kernels.COUNT] = tables[:count, kernels.WIDTH] = 2
    scopes[:count, :2, 0], scopes[:count, :2, 1] = edges, 1
    lookup = np.zeros(min(2 * MAX_TABLE, 1 << room.bit_length()), np.int32)
    degree, buckets = np.bincount(edges.ravel()), np.full(graph.size, -1)
    progress, outcome = np.array([0, 0, count]), kernels.PAUSED
    while outcome == kernels.PAUSED:
        budget.check()
        outcome = kernels.eliminate(
            tables, scopes, states, origins, lookup, degree, buckets, progress
        )
    budget.nodes += int(tables[:, kernels.COUNT].sum())
    if outcome == kernels.EXHAUSTED:
        raise NoTour(reason="no paths through one part of the graph fit those through the rest")
    if outcome == kernels.TOO_LARGE:
        return None
    return graph.edges[kernels.states_used(tables[: progress[2]], origins, count)[:count] == 1]
