"""Kernels of the search by elimination, for graphs that small cuts take apart like a tree.

A table belongs to a set of edges. Its scope is the nodes that have edges both in and outside the
set, and its states are the ways in which paths along the set can meet them. A state has four bits
for each node of the scope: UNTOUCHED, DONE, or 1 + the slot of the other end of its path. Tables
are joined two at a time, until a join closes a cycle through every node.
"""

from heapq import heappop, heappush
from typing import Any

import numpy as np

from solvers.kernels.jit import helper, kernel

SLOTS = 14
UNTOUCHED, DONE = 0, 15
FIRST, COUNT, WIDTH, INSIDE, LEFT, RIGHT, NEXT = range(7)  # the columns of `tables`
FOUND, EXHAUSTED, PAUSED, TOO_LARGE = range(4)
SLICE = 1 << 18  # pairs of states between returns to Python
MAX_PAIRS = 1 << 26  # in one join
MIX = 0x2545F4914F6CDD1D


@helper
def _place(keys: Any, key: Any) -> Any:
    """Where a key is, or would be, in a hash table whose empty places hold -1."""
    place = key * MIX >> 32 & len(keys) - 1
    while keys[place] != key and keys[place] >= 0:
        place = place + 1 & len(keys) - 1
    return place


@helper
def _neighbours(heads: Any, links: Any, gone: Any, node: Any, found: Any) -> int:
    """Put the nodes that are still there into `found`, and unlink the others."""
    count, entry, heads[node] = 0, heads[node], -1
    while entry >= 0:
        other, following = links[entry, 0], links[entry, 1]
        if not gone[other]:
            found[count], links[entry, 1], heads[node] = other, heads[node], entry
            count += 1
        entry = following
    return count


@kernel("i8[::1](i8, i8[:, ::1], i8)")
def elimination_order(size: int, edges: Any, width: int) -> Any:
    """Take next the node whose neighbours lack the fewest edges among them, and add those.

    Returns no nodes if all that remain have more than `width` neighbours.
    """
    room = len(edges) + size * width + width * width
    pairs = np.full(1 << int(np.log2(room) + 1.5), -1)
    heads, links, linked = np.full(size, -1), np.empty((2 * room, 2), np.int64), 0
    degree, gone = np.zeros(size, np.int64), np.zeros(size, np.bool_)
    latest, order = np.zeros(size, np.int64), np.empty(size, np.int64)
    around, near = np.empty(width, np.int64), np.empty(width, np.int64)
    new = [(edges[edge, 0], edges[edge, 1]) for edge in range(len(edges))]
    touched, heap, clock = list(range(size)), [(0, 0)][:0], 0
    for step in range(size):
        for a, b in new:
            place = _place(pairs, min(a, b) * size + max(a, b))
            if pairs[place] < 0:
                pairs[place] = min(a, b) * size + max(a, b)
                for one, other in (a, b), (b, a):
                    links[linked, 0], links[linked, 1], heads[one] = other, heads[one], linked
                    degree[one], linked = degree[one] + 1, linked + 1
        for node in touched:
            latest[node], clock = -1, clock + 1
            if degree[node] <= width:
                missing = 0
                for i in range(_neighbours(heads, links, gone, node, near)):
                    for j in range(i):
                        key = min(near[i], near[j]) * size + max(near[i], near[j])
                        missing += pairs[_place(pairs, key)] < 0
                latest[node] = (missing * 16 + degree[node] + 1 << 32) - clock
                heappush(heap, (latest[node], node))
        while heap and latest[heap[0][1]] != heap[0][0]:
            heappop(heap)
        if not heap or linked + width * width > 2 * room:
            return order[:0]
        order[step] = node = heappop(heap)[1]
        new.clear()
        touched.clear()
        for i in range(_neighbours(heads, links, gone, node, around)):
            degree[around[i]] -= 1
            touched.append(around[i])
            for j in range(i):
                new.append((around[i], around[j]))
        gone[node] = True
    return order


@helper
def _spread(state: Any, width: Any, slot_of: Any) -> tuple[int, int, int]:
    """A state in the slots of a join; and as bits, the slots that have an edge, and have two."""
    spread = touched = done = 0
    for slot in range(width):
        value, to = state >> 4 * slot & 15, slot_of[slot]
        if value != UNTOUCHED:
            spread |= (DONE if value == DONE else slot_of[value - 1] + 1) << 4 * to
            touched |= 1 << to
            done |= (value == DONE) << to
    return spread, touched, done


@helper
def _united(one: Any, other: Any, shared: Any, width: Any) -> tuple[int, int]:
    """Two states' paths, joined at the `shared` slots, and how many cycles that closes."""
    cycles = 0
    for slot in range(width):
        value = other >> 4 * slot & 15
        if value == DONE:
            one |= DONE << 4 * slot
        elif value > slot:  # a path from this slot to a later one
            mate = value - 1
            a = (one >> 4 * slot & 15) - 1 if shared >> slot & 1 else slot
            b = (one >> 4 * mate & 15) - 1 if shared >> mate & 1 else mate
            one |= DONE << 4 * slot | DONE << 4 * mate
            if a == mate:
                cycles += 1
            else:
                one = one & ~(15 << 4 * a | 15 << 4 * b) | b + 1 << 4 * a | a + 1 << 4 * b
    return one, cycles


@helper
def _join(
    tables: Any, scopes: Any, states: Any, origins: Any, lookup: Any, degree: Any, table: Any
) -> int:
    """Fill in a table from its LEFT and RIGHT. `scopes` holds (node, its edges in the set)."""
    sides = tables[table, LEFT], tables[table, RIGHT]
    union, slots, width = np.empty((2 * SLOTS, 2), np.int64), np.empty((3, 2 * SLOTS), np.int64), 0
    for side in range(2):
        for slot in range(tables[sides[side], WIDTH]):
            union[width, 0], union[width, 1], to = scopes[sides[side], slot, 0], 0, 0
            while union[to, 0] != union[width, 0]:
                to += 1
            union[to, 1] += scopes[sides[side], slot, 1]
            slots[side, slot], width = to, max(width, to + 1)
    kept = needs_one = needs_two = 0
    for slot in range(width):
        outside = degree[union[slot, 0]] - union[slot, 1]
        needs_one |= (outside < 2) << slot
        needs_two |= (outside < 1) << slot
        if outside:
            scopes[table, kept, 0], scopes[table, kept, 1] = union[slot, 0], union[slot, 1]
            slots[2, slot], kept = kept, kept + 1
    inside = tables[sides[0], INSIDE] + tables[sides[1], INSIDE]
    tables[table, WIDTH], tables[table, INSIDE] = kept, inside + width - kept

    lefts, rights = tables[sides[0], COUNT], tables[sides[1], COUNT]
    if lefts * rights > MAX_PAIRS:
        return TOO_LARGE
    right = np.empty((3, rights), np.int64)
    for j in range(rights):
        right[0, j], right[1, j], right[2, j] = _spread(
            states[tables[sides[1], FIRST] + j], tables[sides[1], WIDTH], slots[1]
        )
    first = end = tables[table, FIRST]
    mask = min(len(lookup), 4 << int(np.log2(lefts * rights))) - 1
    for i in range(lefts):
        state, touched, done = _spread(
            states[tables[sides[0], FIRST] + i], tables[sides[0], WIDTH], slots[0]
        )
        for j in range(rights):
            shared, now_done = touched & right[1, j], done | right[2, j]
            if (
                shared & now_done
                | needs_two & ~(shared | now_done)
                | needs_one & ~(touched | right[1, j])
            ):
                continue
            united, cycles = _united(state, right[0, j], shared, width)
            if end == len(states) or 2 * (end - first) > mask:
                return TOO_LARGE
            origins[end, 0], origins[end, 1] = i, j
            if cycles:
                if cycles == 1 and inside + width == len(degree) and united + 1 == 1 << 4 * width:
                    tables[table, COUNT] = end + 1 - first
                    return FOUND
                continue
            packed = 0
            for slot in range(width):
                value = united >> 4 * slot & 15
                if value != UNTOUCHED and not needs_two >> slot & 1:
                    value = DONE if value == DONE else slots[2, value - 1] + 1
                    packed |= value << 4 * slots[2, slot]
            place = packed * MIX >> 32 & mask
            while lookup[place] >= first and states[lookup[place]] != packed:
                place = place + 1 & mask
            if lookup[place] < first:  # what earlier tables left there counts as empty
                states[end], lookup[place] = packed, end
                end += 1
    tables[table, COUNT] = end - first
    return PAUSED if end > first else EXHAUSTED


@kernel("i8(i8[:, ::1], i4[:, :, ::1], i8[::1], i4[:, ::1], i4[::1], i8[::1], i8[::1], i8[::1])")
def eliminate(
    tables: Any,
    scopes: Any,
    states: Any,
    origins: Any,
    lookup: Any,
    degree: Any,
    buckets: Any,
    progress: Any,
) -> int:
    """Do a slice of the joins. Nodes are numbered in their order of elimination.

    A table waits in the bucket of the lowest node of its scope. `progress` holds the node, the
    tables that are in a bucket or have been, and the tables that have been made.
    """
    work = 0
    while work < SLICE:
        node, table = progress[0], progress[2]
        for waiting in range(progress[1], table):
            if not tables[waiting, WIDTH]:
                return EXHAUSTED
            lowest = scopes[waiting, : tables[waiting, WIDTH], 0].min()
            tables[waiting, NEXT], buckets[lowest] = buckets[lowest], waiting
        while buckets[node] < 0:
            node += 1
        left = buckets[node]
        right = tables[left, NEXT]
        buckets[node] = tables[right, NEXT]
        tables[table, LEFT], tables[table, RIGHT] = left, right
        tables[table, FIRST] = tables[table - 1, FIRST] + tables[table - 1, COUNT]
        progress[0], progress[1], progress[2] = node, table, table + 1
        outcome = _join(tables, scopes, states, origins, lookup, degree, table)
        if outcome != PAUSED:
            return outcome
        work += 50 + tables[left, COUNT] * tables[right, COUNT]
    return PAUSED


@kernel("i8[::1](i8[:, ::1], i4[:, ::1], i8)")
def states_used(tables: Any, origins: Any, edges: int) -> Any:
    """Which state of each table leads to the last table's last. The first tables are the edges."""
    used = np.zeros(len(tables), np.int64)
    used[-1] = tables[-1, COUNT] - 1
    is_below = np.arange(len(tables)) == len(tables) - 1
    for table in range(len(tables) - 1, edges - 1, -1):
        for side in range(2 if is_below[table] else 0):
            below = tables[table, LEFT + side]
            used[below], is_below[below] = origins[tables[table, FIRST] + used[table], side], True
    return used
