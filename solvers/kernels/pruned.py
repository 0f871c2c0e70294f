"""The inner loop of the pruned search: it finds every tour of any graph, one after another."""

from typing import Any

import numpy as np

from solvers.kernels.jit import helper, kernel

# The columns of `nodes`. WAYS counts the neighbours that are unvisited or at the path's head.
# DEADLINE is the last depth at which the clues let the node be entered.
VISITED, WAYS, MAY_END, AFTER, BEFORE, DEADLINE = range(6)
# The columns of `depths`: the node entered there; then, counts of unvisited nodes that have one
# way left, that may end the tour, and whose deadline this depth is.
NODE, STRANDED, ENDS, WAITING = range(4)

SLICE = 1 << 20  # neighbours looked at between returns to Python, which sees the clock and Ctrl-C
GRAPH = "i8[::1], i4[::1], b1[:, ::1], i4[:, ::1], i4[:, ::1]"


@helper
def _enter(offsets: Any, targets: Any, nodes: Any, depths: Any, depth: int, node: int) -> None:
    stranded = depths[depth - 1, STRANDED] - (nodes[node, WAYS] == 1)
    nodes[node, VISITED] = True
    if depth > 1:
        previous = depths[depth - 1, NODE]
        for edge in range(offsets[previous], offsets[previous + 1]):
            other = targets[edge]
            nodes[other, WAYS] -= 1
            stranded += (nodes[other, WAYS] == 1) & (nodes[other, VISITED] == 0)
    depths[depth, NODE], depths[depth, STRANDED] = node, stranded
    depths[depth, ENDS] = depths[depth - 1, ENDS] - nodes[node, MAY_END]
    depths[nodes[node, DEADLINE], WAITING] -= 1


@helper
def _leave(offsets: Any, targets: Any, nodes: Any, depths: Any, depth: int) -> None:
    node = depths[depth, NODE]
    nodes[node, VISITED] = False
    depths[nodes[node, DEADLINE], WAITING] += 1
    if depth > 1:
        previous = depths[depth - 1, NODE]
        for edge in range(offsets[previous], offsets[previous + 1]):
            nodes[targets[edge], WAYS] += 1


@helper
def _push_moves(
    offsets: Any,
    targets: Any,
    allowed: Any,
    nodes: Any,
    depths: Any,
    stack: Any,
    top: int,
    depth: int,
) -> int:
    """Push the moves that may still lead to a tour, with the fewest ways on top."""
    if depths[depth, STRANDED] > 1 or depths[depth, ENDS] == 0 or depths[depth, WAITING]:
        return top
    node, bottom, urgent = depths[depth, NODE], top, 0
    for edge in range(offsets[node], offsets[node + 1]):
        other = targets[edge]
        if nodes[other, VISITED]:
            continue
        # Passed by now, this neighbour could never be both entered and left.
        is_urgent = nodes[other, WAYS] + nodes[other, MAY_END] <= 2
        if is_urgent:
            top, urgent = bottom, urgent + 1
        if (
            urgent == is_urgent
            and (nodes[node, AFTER] < 0 or nodes[node, AFTER] == other)
            and (nodes[other, BEFORE] < 0 or nodes[other, BEFORE] == node)
            and (len(allowed) == 0 or allowed[depth + 1, other])
        ):
            place = top
            while place > bottom and nodes[stack[place - 1, 0], WAYS] < nodes[other, WAYS]:
                stack[place, 0] = stack[place - 1, 0]
                place -= 1
            stack[place, 0], stack[top, 1] = other, depth + 1
            top += 1
    return top


@kernel(f"i8({GRAPH}, i4[:, ::1], i8[::1], b1)")
def advance(
    offsets: Any,
    targets: Any,
    allowed: Any,
    nodes: Any,
    depths: Any,
    stack: Any,
    progress: Any,
    pause_at_tours: bool,
) -> int:
    """Search for a while, and return the number of tours found.

    `stack` holds the (node, depth) still to try, and `progress` its height and the depth.
    """
    top, depth, work, found = progress[0], progress[1], 0, 0
    while top and work < SLICE and not (found and pause_at_tours):
        top -= 1
        node, its_depth = stack[top, 0], stack[top, 1]
        while depth >= its_depth:
            _leave(offsets, targets, nodes, depths, depth)
            depth -= 1
        depth += 1
        _enter(offsets, targets, nodes, depths, depth, node)
        work += 1 + offsets[node + 1] - offsets[node]
        if depth == len(nodes):
            found += nodes[node, MAY_END]
        else:
            top = _push_moves(offsets, targets, allowed, nodes, depths, stack, top, depth)
    progress[0], progress[1] = top, depth
    return found


@kernel(f"f8({GRAPH}, i4[::1])")
def estimate(
    offsets: Any, targets: Any, allowed: Any, nodes: Any, depths: Any, firsts: Any
) -> float:
    """Knuth's estimate of the nodes in the whole search, from random walks down its tree."""
    moves = np.empty((len(nodes), 2), np.int32)
    total, walks, work, random = 0.0, 0, 0, np.uint64(1)
    while work < SLICE:
        depth, count, alike = 0, len(firsts), 1.0
        while count:
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            pick = np.int64(random >> np.uint64(33)) % count
            node = moves[pick, 0] if depth else firsts[pick]
            depth, alike = depth + 1, alike * count
            total += alike
            work += 1 + offsets[node + 1] - offsets[node]
            _enter(offsets, targets, nodes, depths, depth, node)
            count = _push_moves(offsets, targets, allowed, nodes, depths, moves, 0, depth)
        for back in range(depth, 0, -1):
            _leave(offsets, targets, nodes, depths, back)
        walks += 1
    return total / walks
