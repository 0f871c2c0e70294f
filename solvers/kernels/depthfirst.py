"""The depth-first kernel of `backtracking`, `greedy` and `warnsdorff`.

It visits the same nodes in the same order as the recursion in `recursive`, but keeps the moves
still to try on an explicit stack. The three backends differ only in how they order moves.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy import uint64 as u64
from numpy.typing import NDArray

from solvers.contract.budget import Budget, require_at_most
from solvers.kernels.board import BoardArrays
from solvers.kernels.jit import helper, kernel
from solvers.model.problem import Problem, Squares
from solvers.model.result import NoTour

MAX_AREA = 4096 * 4096
SLICE = 1 << 17  # nodes between returns to Python, which sees the clock and Ctrl-C
WORD = 64  # up to this many cells, the unvisited ones are the bits of one register

FREE, GOAL = 1, 2  # a cell's state; a visited cell or a hole is 0
FOUND, EXHAUSTED, PAUSED = range(3)


def search(
    problem: Problem,
    budget: Budget,
    rank: Callable[[BoardArrays], NDArray[Any]] | None = None,
    fewest_onward_first: bool = False,
) -> Squares:
    """Try moves in the article's order, sorted stably by the `rank` of the cell they land on.

    With `fewest_onward_first`, that order only breaks ties between unvisited-neighbour counts.
    """
    require_at_most(MAX_AREA, problem.area)
    graph = BoardArrays(problem)
    ranks = (rank(graph) if rank else graph.exits[:0]).astype(np.float32, copy=False)
    moves = np.empty((problem.area, 8), np.uint32)
    for first in range(0, problem.area, SLICE):
        budget.check()
        _order_moves(graph.exits, graph.offsets, ranks, moves, first)

    # The goal is the cell that the last move must lead to: the end, or a closed tour's start.
    state, length, goal = graph.present, problem.size, -1
    if problem.end is not None and length > 1:
        goal, length = graph.cell(problem.end), length - 1
        state[goal] = GOAL
    if problem.start is not None:
        starts: Any = [graph.cell(problem.start)]
    else:
        starts = np.flatnonzero(state == FREE)[: 1 if problem.closed else None]
    if problem.closed:
        goal = int(starts[0])
        if length < 3:
            raise NoTour(reason="a closed tour needs three squares or more")

    path = np.empty(problem.size, np.uint32)
    stack = np.empty((5 * problem.area + 8, 2), np.uint64)  # each start and each edge, once
    stack[: len(starts), 0] = starts[::-1]
    progress = np.array([len(starts), 0, 0], np.int64)
    outcome = PAUSED
    while outcome == PAUSED:
        budget.check()
        outcome, nodes = _descend(
            moves, state, path, stack, progress, length, goal, fewest_onward_first
        )
        budget.nodes += nodes
    if outcome == EXHAUSTED:
        raise NoTour(reason="the search tried every path")
    if length < problem.size:
        path[length] = goal
        budget.nodes += 1
    return graph.squares(path)


@kernel("void(u1[::1], i8[::1], f4[::1], u4[:, ::1], i8)")
def _order_moves(exits: Any, offsets: Any, ranks: Any, moves: Any, first: int) -> None:
    """Fill a slice of `moves`. Spare slots hold the cell itself, which is never free."""
    for cell in range(first, min(first + SLICE, len(exits))):
        count = 0
        for move in range(len(offsets)):
            if exits[cell] >> move & 1:
                target, slot = cell + offsets[move], count
                while len(ranks) and slot and ranks[moves[cell, slot - 1]] > ranks[target]:
                    moves[cell, slot] = moves[cell, slot - 1]
                    slot -= 1
                moves[cell, slot] = target
                count += 1
        for slot in range(count, 8):
            moves[cell, slot] = cell


@helper
def _as_words(moves: Any, state: Any, neighbours: Any, slots: Any) -> Any:
    """Fill in each cell's neighbours as bits, and their slots. Return the free cells as bits."""
    free = u64(0)
    for cell in range(len(moves)):
        free |= u64(state[cell] == FREE) << u64(cell)
        neighbours[cell] = 0
        for slot in range(8):
            neighbours[cell] |= u64(1) << u64(moves[cell, slot])
            slots[cell, moves[cell, slot]] = slot
    return free


@helper
def _sort_by_onward_moves(moves: Any, state: Any, stack: Any, bottom: int, top: int) -> None:
    """Sort stably, so that the cell with the fewest unvisited neighbours is on top."""
    for index in range(bottom, top):
        entry, onward, slot = stack[index, 0], u64(0), index
        cell = np.uint32(entry)
        for move in range(8):
            target = moves[cell, move]
            onward += u64((state[target] != 0) & (target != cell))
        while slot > bottom and stack[slot - 1, 1] < onward:
            stack[slot, 0], stack[slot, 1] = stack[slot - 1, 0], stack[slot - 1, 1]
            slot -= 1
        stack[slot, 0], stack[slot, 1] = entry, onward


@helper
def _leads_to(moves: Any, cell: Any, goal: int) -> bool:
    found = goal < 0
    for slot in range(8):
        found |= moves[cell, slot] == goal
    return found


@helper
def _visit_nodes(
    moves: Any,
    state: Any,
    path: Any,
    stack: Any,
    progress: Any,
    length: int,
    goal: int,
    fewest_onward_first: bool,
    in_word: bool,
) -> tuple[int, int]:
    """A stack entry is (cell + (depth << 32), the free cells as bits if they fit a word)."""
    one = u64(1)
    top, depth, nodes = u64(progress[0]), u64(progress[1]), 0
    neighbours, slots = np.empty(WORD, np.uint64), np.empty((WORD, WORD), np.uint8)
    free = u64(0)
    if in_word:
        free = _as_words(moves, state, neighbours, slots)
        if not progress[2]:
            for index in range(progress[0]):
                stack[index, 1] = free

    while top and nodes < SLICE:
        top -= one
        cell, resume_at = stack[top, 0] & u64(0xFFFFFFFF), stack[top, 0] >> u64(32)
        if in_word:
            free, depth = stack[top, 1], resume_at
        while depth > resume_at:
            depth -= one
            state[path[depth]] = FREE

        while True:
            nodes += 1
            path[depth] = cell
            depth += one
            tag = depth << u64(32)
            if in_word:
                # Nearly every node has at most two moves, which need no loop to put in order.
                free ^= one << cell
                options = free & neighbours[cell]
                others = options & (options - one)
                if options and not others:
                    cell = u64(trailing_zeros(options))
                    continue
                if others & (others - one):
                    for slot in range(7, -1, -1):
                        target = u64(moves[cell, slot])
                        stack[top, 0], stack[top, 1] = target | tag, free
                        top += free >> target & one
                elif options:
                    low, high = u64(trailing_zeros(options)), u64(trailing_zeros(others))
                    cell = low if slots[cell, low] < slots[cell, high] else high
                    stack[top, 0], stack[top, 1] = low ^ high ^ cell | tag, free
                    top += one
                    continue
                break
            state[cell] = 0
            options = u64(0)
            for slot in range(8):
                options |= u64(state[moves[cell, slot]] & FREE) << u64(slot)
            if not options:
                break
            # The first move is followed at once, unless moves must be sorted or the slice is over.
            follow = not fewest_onward_first and nodes < SLICE
            bottom, waiting = top, options & (options - one) if follow else options
            while waiting:
                last = u64(63) - u64(leading_zeros(waiting))
                waiting ^= one << last
                stack[top, 0] = u64(moves[cell, last]) | tag
                top += one
            if not follow:
                if fewest_onward_first:
                    _sort_by_onward_moves(moves, state, stack, np.int64(bottom), np.int64(top))
                break
            cell = u64(moves[cell, u64(trailing_zeros(options))])

        if depth == length and _leads_to(moves, cell, goal):
            return FOUND, nodes

    progress[0], progress[1], progress[2] = top, depth, True
    return (PAUSED if top else EXHAUSTED), nodes


@kernel("UniTuple(i8, 2)(u4[:, ::1], u1[::1], u4[::1], u8[:, ::1], i8[::1], u8, i8, b1)")
def _descend(
    moves: Any,
    state: Any,
    path: Any,
    stack: Any,
    progress: Any,
    length: int,
    goal: int,
    fewest_onward_first: bool,
) -> tuple[int, int]:
    """Visit a slice of nodes. `progress` holds the stack's height, the depth, and "has begun"."""
    # Constant flags let the compiler drop the branches that a case does not use.
    if fewest_onward_first:
        return _visit_nodes(moves, state, path, stack, progress, length, goal, True, False)
    if len(moves) <= WORD:
        return _visit_nodes(moves, state, path, stack, progress, length, goal, False, True)
    return _visit_nodes(moves, state, path, stack, progress, length, goal, False, False)
