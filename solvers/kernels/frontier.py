"""The inner loops of the frontier search.

A state is one word, with four bits for each slot of the frontier. They hold 0 if the slot's node
has both its edges, and otherwise 1 + the slot at the other end of its path. A node with no edge
yet is a path on its own, so it names itself. The finished tour is the state 0.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic
from numpy import uint64 as u64

from solvers.kernels.jit import helper, kernel

BATCH = 256  # states at a time, so that the working arrays stay in the CPU's first cache
CHOICE_BITS = 7  # an origin is (the state's index << CHOICE_BITS) + the choice's index
ONES, EIGHTS = u64(0x1111111111111111), u64(0x8888888888888888)
NO_EDGES_YET = u64(0x0FEDCBA987654321)
DEAD = u64(1 << 63)  # the last four bits are no slot's


@helper
def _get(state: Any, slot: Any) -> Any:
    return state >> (u64(slot) * u64(4)) & u64(15)


@helper
def _put(state: Any, slot: Any, value: Any) -> Any:
    shift = u64(slot) * u64(4) & u64(63)
    return state & ~(u64(15) << shift) | u64(value) << shift


@helper
def _nonzero(state: Any) -> Any:
    """1 in each slot that is not 0."""
    state |= state >> u64(2)
    return (state | state >> u64(1)) & ONES


@helper
def _without(state: Any, slot: int) -> Any:
    """Drop a slot, so that those after it move down, and so do the names of them."""
    below = (u64(1) << u64(4 * slot)) - u64(1)
    state = state & below | state >> u64(4) & ~below
    # Adding this to a slot carries out of it just when it names a later slot.
    even, bump = u64(0x0F0F0F0F0F0F0F0F), u64(max(0, 14 - slot)) * u64(0x0101010101010101)
    later = ((state & even) + bump & ~even) >> u64(4) | (state >> u64(4) & even) + bump & ~even
    return state - later


@helper
def _joined(state: Any, one: Any, other: Any, is_cycle: bool, may_close: bool) -> Any:
    """Make `one` and `other`, as slots name them, the two ends of one path."""
    closed = u64(0) if may_close & (state == 0) else DEAD
    joined = _put(_put(state, one - u64(1), other), other - u64(1), one)
    return DEAD if (one == 0) | (other == 0) else closed if is_cycle else joined


@helper
def _prune(states: Any, count: int, checks: Any, may_close: bool, demand: Any) -> None:
    """Kill states in which a node has too few moves left, or too many nodes depend on one."""
    demand[:count] = 0
    for check in range(len(checks)):
        slot, neighbours, spare = checks[check, 0], u64(checks[check, 1]), checks[check, 2]
        for index in range(count):
            state = states[index]
            end = _get(state, slot)
            short = np.int64(end != 0) + np.int64(end == slot + 1) - spare
            usable = _nonzero(state) & neighbours
            if not may_close:
                usable = _put(usable, end - u64(1), 0)
            have = np.int64(usable * ONES >> u64(60))
            demand[index] += usable if have == short else u64(0)
            states[index] = DEAD if have < short else state
    for index in range(count):
        state = states[index]
        room = _nonzero(state) + (ONES ^ _nonzero(state ^ NO_EDGES_YET))
        fits = (room | EIGHTS) - demand[index] & EIGHTS == EIGHTS
        states[index] = state if fits else DEAD


@kernel("i8(u8[::1], i8, i8, u8, i8[:, ::1], i8[:, ::1], b1, u8[::1], u8[::1])")
def expand(
    states: Any,
    first: int,
    slot: int,
    arrivals: int,
    choices: Any,
    checks: Any,
    may_close: bool,
    successors: Any,
    origins: Any,
) -> int:
    """Take one step from each state, and return the number of successors. See `Step`.

    States are grouped by how many edges the node needs, so that no loop has a branch to guess.
    """
    groups, members = np.empty((3, BATCH), np.uint64), np.empty((3, BATCH), np.uint64)
    made, demand = np.empty(BATCH, np.uint64), np.empty(BATCH, np.uint64)
    sizes, total = np.empty(3, np.uint64), u64(0)
    for start in range(0, len(states), BATCH):
        sizes[:] = 0
        for index in range(u64(start), u64(min(start + BATCH, len(states)))):
            end = _get(states[index], slot)
            needed = u64(2) if slot == 15 else u64(end != 0) + u64(end == slot + 1)
            groups[needed, sizes[needed]] = states[index]
            members[needed, sizes[needed]] = u64(first + index) << u64(CHOICE_BITS)
            sizes[needed] += u64(1)

        for choice in range(len(choices)):
            one, other = choices[choice, 0], choices[choice, 1]
            edges = int(one >= 0) + int(other >= 0)
            group, count = groups[edges], np.int64(sizes[edges])
            if edges == 0:
                for index in range(count):
                    made[index] = _without(group[index], slot) | arrivals
            elif edges == 1:
                for index in range(count):
                    state, end = _without(group[index], slot) | arrivals, _get(group[index], slot)
                    end -= u64(end > u64(slot))
                    made[index] = _joined(
                        _put(state, one, 0), end, _get(state, one), end == one + 1, may_close
                    )
            else:
                for index in range(count):
                    state = _without(group[index], slot) | arrivals
                    end, far = _get(state, one), _get(state, other)
                    state = _put(_put(state, one, 0), other, 0)
                    made[index] = _joined(state, end, far, end == other + 1, may_close)
            if len(checks):
                _prune(made, count, checks, may_close, demand)
            for index in range(count):
                successors[total], origins[total] = made[index], members[edges, index] | choice
                total += u64(made[index] < DEAD)
    return int(total)


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask the CPU to fetch `array[index]` from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        flags = [ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1)]  # read, keep, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(prefetch, [address, *flags])

    return types.void(array, index), generate


@helper
def _home(state: Any, table: Any) -> Any:
    mixed = (state ^ state >> u64(29)) * u64(0x9E3779B97F4A7C15)
    return (mixed >> u64(32)) * u64(len(table)) >> u64(32)


@kernel("i8(u8[::1], u4[::1], u8[::1], i8, u4[::1])")
def insert(successors: Any, table: Any, states: Any, size: int, targets: Any) -> int:
    """Find each successor's index in `states[:size]`, or append it. Return the new size.

    `table` is a hash table of 1 + those indexes.
    """
    last, top = u64(len(successors) - 1), u64(size)
    for index in range(u64(len(successors))):
        _prefetch(table, _home(successors[min(index + u64(24), last)], table))
        _prefetch(states, u64(table[_home(successors[min(index + u64(8), last)], table)]) - u64(1))
        state = successors[index]
        place = _home(state, table)
        # With the state already appended, an empty place is a match too: one test serves both.
        states[top] = state
        while True:
            target = min(u64(table[place]) - u64(1), top)
            if states[target] == state:
                break
            place = place + u64(1) if place + u64(1) < len(table) else u64(0)
        table[place], targets[index] = target + u64(1), target
        top += u64(target == top)
    return int(top)


@kernel("void(u8[:, ::1], u8[::1], u4[::1], u8[:, ::1])")
def add_counts(counts: Any, origins: Any, targets: Any, sums: Any) -> None:
    """Add each origin's count to its target's. A count is a row of words, the lowest first."""
    if counts.shape[1] == 1:
        for index in range(len(origins)):
            sums[targets[index], 0] += counts[origins[index] >> u64(CHOICE_BITS), 0]
        return
    for index in range(len(origins)):
        source, target, carry = origins[index] >> u64(CHOICE_BITS), targets[index], u64(0)
        for word in range(counts.shape[1]):
            partial = sums[target, word] + counts[source, word]
            sums[target, word] = partial + carry
            carry = u64(partial < counts[source, word]) | u64(partial + carry < partial)
