"""Making a Hamiltonian cycle problem smaller before any search.

Edges that no cycle can use are removed. Where two edges cut the graph in two, a cycle uses both,
so each side is a problem of its own, with a forced path in place of the other side. That also
contracts each path of forced edges, since its inner nodes are such a side.
"""

from collections.abc import Callable

import numpy as np

from solvers.contract.budget import Budget
from solvers.encodings.circuit import Flags, Indices
from solvers.kernels import cycles
from solvers.kernels.parts import components
from solvers.model.result import NoTour
from solvers.portfolio.cover import Adjacency

Search = Callable[[Adjacency], Indices]  # gives the edges of a Hamiltonian cycle, or raises NoTour
WORTH_REPEATING = 0.9  # a piece with under this share of its graph's edges is reduced again


def cycle_by_pieces(graph: Adjacency, search: Search, budget: Budget) -> Flags:
    """Which edges make a Hamiltonian cycle. Raises NoTour."""
    budget.check()
    state = np.full(len(graph.edges), cycles.OPEN, np.uint8)
    if not cycles.settle(*graph.arrays, graph.incident, state):
        raise NoTour(reason="the moves that are forced leave a square or node too few")
    kept = np.flatnonzero(state != cycles.REMOVED)
    usable = graph if len(kept) == len(state) else Adjacency(graph.size, graph.edges[kept])
    in_cut, bypasses = _cuts(usable)
    used = np.zeros(len(state), np.bool_)
    used[kept[in_cut]] = True

    added = graph.size + np.arange(len(bypasses))
    forced = np.stack([bypasses.ravel(), added.repeat(2)], 1)
    edges = np.concatenate([usable.edges[~in_cut], forced])
    source = np.append(kept[~in_cut], np.full(len(forced), -1))  # of each, among the graph's
    piece_of = components(graph.size + len(added), edges)[edges[:, 0]]
    in_order = np.argsort(piece_of, kind="stable")
    pieces = np.split(in_order, np.flatnonzero(np.diff(piece_of[in_order])) + 1)
    for members in sorted(filter(len, pieces), key=len):
        nodes, renumbered = np.unique(edges[members], return_inverse=True)
        piece = Adjacency(len(nodes), renumbered.reshape(-1, 2))
        if len(members) < WORTH_REPEATING * len(state):
            chosen = members[cycle_by_pieces(piece, search, budget)]
        else:
            chosen = members[piece.indices_of(search(piece))]
        used[source[chosen][source[chosen] >= 0]] = True
    return used


def _cuts(graph: Adjacency) -> tuple[Flags, Indices]:
    """The edges that are in a cut of two, and the pairs of nodes between which each side lies."""
    # Two of these 64-bit labels agree by chance in under one graph in ten million.
    labels = np.random.default_rng(0).integers(-(2**63), 2**63, len(graph.edges))
    upper, lower, rank = cycles.label_cuts(*graph.arrays, graph.incident, labels).T
    if rank.min() < 0 or not labels.all():
        raise NoTour(reason="the moves that can be used fall into parts that no cycle can join")
    in_order = np.lexsort((rank, labels))
    is_first = np.append(True, labels[in_order][1:] != labels[in_order][:-1])
    is_last = np.roll(is_first, -1)
    # The edges with one label form a ring: down the tree, and back by the last if it is no branch.
    in_ring = ~(is_first & is_last)
    ring, is_first, is_last = in_order[in_ring], is_first[in_ring], is_last[in_ring]
    is_branch = rank[ring] < graph.size
    entered = np.where(is_branch, lower[ring], upper[ring])
    left = np.where(is_branch, upper[ring], lower[ring])
    following = np.roll(left, -1)
    following[is_last] = left[is_first]
    if (np.diff(graph.starts)[entered[entered == following]] > 2).any():
        raise NoTour(reason="a cycle would have to pass one square or node twice")
    in_cut = np.zeros(len(labels), np.bool_)
    in_cut[ring] = True
    return in_cut, np.stack([entered, following], 1)[entered != following]
