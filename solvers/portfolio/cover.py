"""A graph's nodes covered by cycles, and the local search that makes one cycle of them."""

import numpy as np

from solvers.contract.budget import Budget
from solvers.encodings.circuit import Indices
from solvers.kernels import cycles

WORK = 1 << 17  # nodes looked at between returns to Python
FEW = 4  # cycles, which are better shaken one at a time


class Adjacency:
    """The arrays that `kernels.cycles` works on."""

    def __init__(self, size: int, edges: Indices) -> None:
        self.size, self.edges = size, edges
        tails, heads = edges.ravel(), edges[:, ::-1].ravel()
        codes = tails * size + heads
        order = np.argsort(codes)
        self.starts = np.append(0, np.bincount(tails, minlength=size).cumsum())
        self.others, self.incident = heads[order], order // 2
        self.arrays = self.starts, self.others
        self._codes = codes[order]

    def indices_of(self, pairs: Indices) -> Indices:
        """The positions in `edges` of some of them, each in either direction."""
        return self.incident[np.searchsorted(self._codes, pairs[:, 0] * self.size + pairs[:, 1])]


def edges_of(beside: Indices) -> Indices:
    pairs = np.stack([np.arange(beside.size) // 2, beside.ravel()], 1)
    return pairs[pairs[:, 0] < pairs[:, 1]]


def search_locally(graph: Adjacency, budget: Budget) -> Indices:
    """The edges of a Hamiltonian cycle. It starts afresh when it stalls, and never gives up."""
    random, cycle_of = np.array([budget.seed % 2**64], np.uint64), np.empty(graph.size, np.intp)
    tries, patience = 1 + WORK // graph.size, 200
    while True:
        beside = _cover(graph, random, budget)
        if beside is not None:
            _shake_while_it_pays(graph, beside, random, budget)
        fewest, stalled = graph.size, 0
        while beside is not None and stalled < patience:
            budget.check()
            count = cycles.merge(*graph.arrays, beside, cycle_of)
            if count == 1 or (count := cycles.shake(*graph.arrays, beside, random, tries)) == 1:
                return edges_of(beside)
            fewest, stalled = (count, 0) if count < fewest else (fewest, stalled + tries)
            budget.nodes += tries
        patience += patience // 2


def _shake_while_it_pays(
    graph: Adjacency, beside: Indices, random: np.ndarray, budget: Budget
) -> None:
    """One pass over a large graph costs as much whether it moves one cycle or all of them."""
    cycle_of, before = np.empty(graph.size, np.intp), graph.size
    while FEW < (count := cycles.merge(*graph.arrays, beside, cycle_of)) < before:
        budget.check()
        cycles.shake_all(*graph.arrays, beside, random, cycle_of, before := count)
        budget.nodes += count


def _cover(graph: Adjacency, random: np.ndarray, budget: Budget) -> Indices | None:
    beside = np.full((graph.size, 2), -1)
    at_once = max(256, graph.size // 64)
    for _ in range(3):  # a gap that one random search misses, another may not
        for first in range(0, graph.size, at_once):
            budget.check()
            last = min(first + at_once, graph.size)
            cycles.fill_gaps(*graph.arrays, beside, random, first, last)
        if beside.min() >= 0:
            return beside
    return None
