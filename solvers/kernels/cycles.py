"""Kernels on any graph: settling edges, and joining the cycles that cover its nodes into one.

The edges at node v are `incident[starts[v] : starts[v + 1]]`, and lead to the same stretch of
`others`, which is sorted. In a cover, `beside[v]` holds v's two neighbours, or -1 for a gap.
"""

from typing import Any

import numpy as np

from solvers.kernels.jit import helper, kernel

GRAPH = "i8[::1], i8[::1]"  # starts, others
OPEN, FORCED, REMOVED = range(3)
MAX_FAILURES = 8  # to mend the cover, in one call: each may have searched the whole graph


@helper
def _root(leader: Any, item: Any) -> Any:
    while leader[item] != item:
        leader[item] = leader[leader[item]]
        item = leader[item]
    return item


@kernel(f"b1({GRAPH}, i8[::1], u1[::1])")
def settle(starts: Any, others: Any, incident: Any, state: Any) -> bool:
    """Force the edges of a node that has only two, and remove those that cannot be used.

    Those are the other edges of a node with two forced ones, and any that would close a path of
    forced edges too soon. Returns False if there is no Hamiltonian cycle.
    """
    size = len(starts) - 1
    far_end, length = np.arange(size), np.ones(size, np.int64)  # of the path that a node ends
    waiting = list(range(size))
    while waiting:
        node = waiting.pop()
        slots = range(starts[node], starts[node + 1])
        forced = left = 0
        for slot in slots:
            edge = incident[slot]
            if state[edge] == OPEN and others[slot] == far_end[node] and length[node] < size:
                state[edge] = REMOVED
                waiting.append(others[slot])
            forced += state[edge] == FORCED
            left += state[edge] != REMOVED
        if left < 2 or forced > 2:
            return False
        for slot in slots:
            edge, other = incident[slot], others[slot]
            if state[edge] == OPEN and forced == 2:
                state[edge] = REMOVED
                waiting.append(other)
            elif state[edge] == OPEN and left == 2:
                state[edge] = FORCED
                one_end, other_end = far_end[node], far_end[other]
                if other_end < 0:  # it had two forced edges already
                    return False
                total = length[node] + length[other]
                far_end[node] = far_end[other] = -1
                far_end[one_end], far_end[other_end] = other_end, one_end
                length[one_end] = length[other_end] = total
                waiting += [other, one_end, other_end]
                break  # its other edge may now close the path, so look again
    return True


@kernel(f"i8[:, ::1]({GRAPH}, i8[::1], i8[::1])")
def label_cuts(starts: Any, others: Any, incident: Any, labels: Any) -> Any:
    """Change random `labels` so that two edges get the same one if the graph falls apart there.

    Each edge of a depth-first tree gets the exclusive or of the other edges that pass it; so an
    edge that is a cut alone gets 0. Returns (upper end, lower end, rank) for each edge: in the
    tree, the time of its lower end's visit, and else the number of nodes. It is -1 if not reached.
    """
    size = len(starts) - 1
    ends, passing = np.full((len(labels), 3), -1), np.zeros(size, np.int64)
    slots, way_up = starts[:-1].copy(), np.full(size, -1)
    node = visits = 0
    while node or slots[0] < starts[1]:
        if slots[node] == starts[node + 1]:
            labels[way_up[node]], above = passing[node], ends[way_up[node], 0]
            passing[above] ^= passing[node]
            node = above
            continue
        edge, other = incident[slots[node]], others[slots[node]]
        slots[node] += 1
        if ends[edge, 2] >= 0:
            continue
        if other and way_up[other] < 0:
            visits += 1
            ends[edge, 0], ends[edge, 1], ends[edge, 2] = node, other, visits
            way_up[other], node = edge, other
        else:
            ends[edge, 0], ends[edge, 1], ends[edge, 2] = other, node, size
            passing[node] ^= labels[edge]
            passing[other] ^= labels[edge]
    return ends


@helper
def _are_joined(starts: Any, others: Any, one: Any, other: Any) -> bool:
    low, high = starts[one], starts[one + 1]
    while low < high:
        middle = (low + high) >> 1
        if others[middle] == other:
            return True
        if others[middle] < other:
            low = middle + 1
        else:
            high = middle
    return False


@helper
def _replace(beside: Any, node: Any, old: Any, new: Any) -> None:
    beside[node, 0 if beside[node, 0] == old else 1] = new


@helper
def _number_cycles(beside: Any, cycle_of: Any) -> int:
    cycle_of[:] = -1
    cycles = 0
    for first in range(len(beside)):
        if cycle_of[first] < 0:
            node, previous = first, beside[first, 0]
            while cycle_of[node] < 0:
                cycle_of[node] = cycles
                node, previous = beside[node, 0] + beside[node, 1] - previous, node
            cycles += 1
    return cycles


@kernel(f"i8({GRAPH}, i8[:, ::1], i8[::1])")
def merge(starts: Any, others: Any, beside: Any, cycle_of: Any) -> int:
    """Join two cycles wherever an edge of each can be swapped for two edges between them.

    Numbers the cycles that remain in `cycle_of`, and returns how many they are.
    """
    before = cycles = _number_cycles(beside, cycle_of)
    leader, last = np.arange(cycles), cycles + 1
    while 1 < cycles < last:
        last = cycles
        for a in range(len(beside)):
            for slot in range(starts[a], starts[a + 1]):
                c = others[slot]
                if c < a or cycle_of[a] == cycle_of[c]:
                    continue
                mine, theirs = _root(leader, cycle_of[a]), _root(leader, cycle_of[c])
                for sides in range(4 if mine != theirs else 0):
                    b, d = beside[a, sides & 1], beside[c, sides >> 1]
                    if _are_joined(starts, others, b, d):
                        _replace(beside, a, b, c)
                        _replace(beside, b, a, d)
                        _replace(beside, c, d, a)
                        _replace(beside, d, c, b)
                        leader[mine], cycles = theirs, cycles - 1
                        break
    return cycles if cycles == before else _number_cycles(beside, cycle_of)


@helper
def _random_below(state: Any, bound: Any) -> Any:
    """Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31


@helper
def _fill_gap(
    starts: Any, others: Any, beside: Any, came_from: Any, queue: Any, random: Any, root: Any
) -> bool:
    """Give `root` an edge, along a shortest path of new and old edges to another gap.

    The path meets no node twice, so on a graph with odd cycles it may miss one that exists.
    `came_from` is -1, but on the nodes that it must avoid, and is left so.
    """
    queue[0], came_from[root] = root, root
    head, tail, gap = 0, 1, -1
    while head < tail and gap < 0:
        node = queue[head]
        head += 1
        degree = starts[node + 1] - starts[node]
        turn = _random_below(random, degree)
        for slot in range(degree):
            other = others[starts[node] + (slot + turn) % degree]
            if came_from[other] != -1 or other in (beside[node, 0], beside[node, 1]):
                continue
            if min(beside[other, 0], beside[other, 1]) < 0:
                gap, came_from[other] = other, node
                break
            for side in range(2):
                mate = beside[other, side ^ turn & 1]
                if came_from[mate] == -1 and starts[mate + 1] - starts[mate] > 2:
                    came_from[other], came_from[mate], queue[tail] = node, other, mate
                    tail += 1
    other, dropped = gap, -1
    while other >= 0:
        node = came_from[other]
        earlier = -1 if node == root else came_from[node]
        _replace(beside, other, dropped, node)
        _replace(beside, node, earlier, other)
        other, dropped = earlier, node
    if gap >= 0:
        came_from[gap] = -1
    for index in range(tail - 1, -1, -1):
        if came_from[queue[index]] >= 0:
            came_from[came_from[queue[index]]] = -1
        came_from[queue[index]] = -1
    return gap >= 0


@kernel(f"void({GRAPH}, i8[:, ::1], u8[::1], i8, i8)")
def fill_gaps(starts: Any, others: Any, beside: Any, random: Any, first: int, last: int) -> None:
    """Give the nodes from `first` to `last` two edges each, where a way is found."""
    came_from, queue = np.full(len(beside), -1), np.empty(len(beside), np.int64)
    for node in range(first, last):
        for _ in range(2):
            if min(beside[node, 0], beside[node, 1]) < 0:
                _fill_gap(starts, others, beside, came_from, queue, random, node)


@helper
def _ways_out(starts: Any, others: Any, cycle_of: Any, is_wanted: Any, random: Any) -> Any:
    """A random edge out of each wanted cycle, as (its node, the other cycle's)."""
    picks, seen = np.empty((len(is_wanted), 2), np.int64), np.zeros(len(is_wanted), np.int64)
    for node in range(len(cycle_of)):
        cycle = cycle_of[node]
        for slot in range(starts[node], starts[node + 1] if is_wanted[cycle] else 0):
            if cycle_of[others[slot]] != cycle:
                seen[cycle] += 1
                if _random_below(random, seen[cycle]) == 0:  # reservoir sampling
                    picks[cycle, 0], picks[cycle, 1] = node, others[slot]
    return picks[np.flatnonzero(seen)]


@helper
def _force_edge(
    starts: Any, others: Any, beside: Any, came_from: Any, queue: Any, random: Any, a: Any, c: Any
) -> bool:
    """Put the edge a-c into the cover and mend that, or else leave the cover as it was."""
    b, d = beside[a, _random_below(random, 2)], beside[c, _random_below(random, 2)]
    if starts[b + 1] - starts[b] == 2:
        b = beside[a, 0] + beside[a, 1] - b
    if starts[d + 1] - starts[d] == 2:
        d = beside[c, 0] + beside[c, 1] - d
    if b == d:
        return False
    _replace(beside, a, b, c)
    _replace(beside, c, d, a)
    _replace(beside, b, a, -1)
    _replace(beside, d, c, -1)
    came_from[a] = came_from[c] = -2
    mended = _fill_gap(starts, others, beside, came_from, queue, random, b)
    came_from[a] = came_from[c] = -1
    if not mended:
        _replace(beside, a, c, b)
        _replace(beside, c, a, d)
        _replace(beside, b, -1, a)
        _replace(beside, d, -1, c)
    return mended


@kernel(f"void({GRAPH}, i8[:, ::1], u8[::1], i8[::1], i8)")
def shake_all(
    starts: Any, others: Any, beside: Any, random: Any, cycle_of: Any, cycles: int
) -> None:
    """Force a random edge out of each cycle but the largest, whatever comes of it."""
    came_from, queue = np.full(len(beside), -1), np.empty(len(beside), np.int64)
    is_shaken = np.arange(cycles) != np.bincount(cycle_of).argmax()
    failures = 0
    for a, c in _ways_out(starts, others, cycle_of, is_shaken, random):
        if failures < MAX_FAILURES and c not in (beside[a, 0], beside[a, 1]):
            failures += not _force_edge(starts, others, beside, came_from, queue, random, a, c)


@kernel(f"i8({GRAPH}, i8[:, ::1], u8[::1], i8)")
def shake(starts: Any, others: Any, beside: Any, random: Any, tries: int) -> int:
    """Force an edge out of a random cycle and mend the cover; mostly undo it if cycles multiply.

    Returns the number of cycles.
    """
    size = len(beside)
    came_from, queue = np.full(size, -1), np.empty(size, np.int64)
    cycle_of, trial = np.empty(size, np.int64), np.empty(size, np.int64)
    cycles, saved = _number_cycles(beside, cycle_of), beside.copy()
    for _ in range(tries):
        if cycles == 1:
            break
        is_shaken = np.arange(cycles) == _random_below(random, cycles)
        ways = _ways_out(starts, others, cycle_of, is_shaken, random)
        if not len(ways):
            break
        a, c = ways[0]
        mended = _force_edge(starts, others, beside, came_from, queue, random, a, c)
        now = _number_cycles(beside, trial) if mended else size
        if now <= cycles or (now == cycles + 1 and _random_below(random, 50) == 0):
            cycles, cycle_of, trial = now, trial, cycle_of
            saved[:] = beside
        else:
            beside[:] = saved
    return cycles
