"""Kernels that find a graph's connected parts, and the edges between them."""

from typing import Any

import numpy as np

from solvers.kernels.jit import kernel


@kernel("i8[::1](i8, i8[:, :])")
def components(size: int, edges: Any) -> Any:
    """For each node, the number of its connected part, counted from 0."""
    leader = np.arange(size)
    for edge in range(len(edges)):
        one, other = edges[edge, 0], edges[edge, 1]
        while one != other:  # Rem's union-find
            if leader[one] < leader[other]:
                one, other = other, one
            above, leader[one] = leader[one], leader[other]
            one = other if above == one or above == leader[other] else above
    parts = 0
    for node in range(size):  # a leader comes before its followers
        if leader[node] == node:
            leader[node], parts = parts, parts + 1
        else:
            leader[node] = leader[leader[node]]
    return leader


@kernel("UniTuple(i8[::1], 2)(i8[::1], i8[:, :], b1)")
def crossings(part: Any, pairs: Any, are_arcs: bool) -> tuple[Any, Any]:
    """The positions of the pairs that cross each part's border, and where each part's begin.

    For arcs, those that leave a part and those that enter it are listed apart.
    """
    lists = (part.max() + 1) << are_arcs
    bounds = np.zeros(lists + 2, np.int64)
    for index in range(len(pairs)):
        for side in range(2 if part[pairs[index, 0]] != part[pairs[index, 1]] else 0):
            bounds[(part[pairs[index, side]] << are_arcs) + (side & are_arcs) + 2] += 1
    bounds = bounds.cumsum()
    members = np.empty(bounds[-1], np.int64)
    for index in range(len(pairs)):
        for side in range(2 if part[pairs[index, 0]] != part[pairs[index, 1]] else 0):
            end = (part[pairs[index, side]] << are_arcs) + (side & are_arcs) + 1
            members[bounds[end]] = index
            bounds[end] += 1
    return members, bounds[:-1].copy()
