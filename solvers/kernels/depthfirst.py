"""The depth-first kernel of `backtracking`, `greedy` and `warnsdorff`.

It visits the same nodes in the same order as the recursion in `recursive`, but keeps the moves
still to try on an explicit stack. The three backends differ only in how they order moves.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy import uint64 as u64
from numpy.typing import NDArray

from solvers.checking.rules import Rules, one_start_decides, require_room_to_close
from solvers.contract.budget import Budget, require_at_most
from solvers.kernels.board import BoardArrays
from solvers.kernels.jit import helper, kernel
from solvers.model.problem import Problem, Squares
from solvers.model.result import NoTour

MAX_AREA = 4096 * 4096
SLICE = 1 << 17  # nodes between returns to Python, which sees the clock and Ctrl-C
WORD = 64  # up to this many cells, the unvisited ones are the bits of one register

FREE, RESERVED = 1, 2  # the end and the clues are reserved; a visited cell or a hole is 0
FOUND, EXHAUSTED, PAUSED = range(3)
NO_CLUES, NO_LOG = np.empty(0, np.int32), np.empty((0, 2), np.int32)


class Ordering(NamedTuple):
    """Moves are tried in the article's order, sorted stably by the `rank` of the cell they reach.

    With `fewest_onward_first`, that order only breaks ties between unvisited-neighbour counts.
    """

    rank: Callable[[Problem, BoardArrays], NDArray[Any]] | None = None
    fewest_onward_first: bool = False


class Search:
    """One search of one problem. Either `run` it, or follow its `nodes`."""

    def __init__(self, problem: Problem, budget: Budget, ordering: Ordering) -> None:
        require_at_most(MAX_AREA, problem.area)
        self.problem, self.budget, self.ordering = problem, budget, ordering
        self.board = board = BoardArrays(problem)
        self.rules = Rules.of(problem)
        ranks = ordering.rank(problem, board) if ordering.rank else board.exits[:0]
        ranks = ranks.astype(np.float32, copy=False)
        self._close_exits_against_given_moves()
        self.moves = np.empty((problem.area, 8), np.uint32)
        for first in range(0, problem.area, SLICE):
            budget.check()
            _order_moves(board.exits, board.offsets, ranks, self.moves, first)

        self.state = board.present
        for square in self.rules.step_of:
            self.state[board.cell(square)] = RESERVED
        self.due = NO_CLUES  # the cell that must be entered at each depth, or -1
        if problem.clues:
            self.due = np.full(problem.size + 1, -1, np.int32)
            for step, square in problem.clues.items():
                if square != problem.end:  # the kernel stops a move short of the end
                    self.due[step - 1] = board.cell(square)
        self.path = np.empty(problem.size, np.uint32)
        self.found = False

    def run(self) -> Squares:
        """The first tour. Raises NoTour if there is none."""
        require_room_to_close(self.problem)
        with self.budget.searching():
            for nodes in self._slices(NO_LOG):
                self.budget.nodes += nodes
        if not self.found:
            raise NoTour(reason="the search tried every path")
        return self.board.squares(self.path)

    def nodes(self) -> Iterator[NDArray[np.int32]]:
        """Every node of the search, a slice at a time, as rows of (cell, step)."""
        if self.problem.closed and self.problem.size < 3:
            return
        log = np.empty((SLICE, 2), np.int32)
        for nodes in self._slices(log):
            yield log[:nodes].copy()

    def _close_exits_against_given_moves(self) -> None:
        problem, board = self.problem, self.board
        for tail, head in problem.given_moves:
            self.budget.check()
            for square in tail, *problem.neighbours(head):
                for move, (down, right) in enumerate(problem.moves):
                    if not self.rules.allows_move(square, (square[0] + down, square[1] + right)):
                        board.exits[board.cell(square)] &= 0xFF ^ 1 << move

    def _starts(self) -> NDArray[Any]:
        """The cells that `rules.allows_start`, found without a Python loop over the board."""
        closed = self.problem.closed
        if start := self.rules.node_at.get(1):
            allowed = self.rules.allows_start(start, closed)
            return np.array([self.board.cell(start)] if allowed else [], np.int64)
        free = self.state == FREE
        if self.rules.before and not closed:
            free[[self.board.cell(head) for head in self.rules.before]] = False
        return np.flatnonzero(free)[: 1 if one_start_decides(self.problem) else None]

    def _slices(self, log: NDArray[np.int32]) -> Iterator[int]:
        """Search, and yield the number of nodes in each slice."""
        problem, starts = self.problem, self._starts()
        # The goal is the cell that the last move must lead to: the end, or a closed tour's start.
        length, goal = problem.size, -1
        if problem.end is not None and length > 1:
            length, goal = length - 1, self.board.cell(problem.end)
        stack = np.empty((5 * problem.area + 8, 2), np.uint64)  # each start and each edge, once
        arrays = self.moves, self.state, self.due, self.path, stack, log
        for together in starts[:, None] if problem.closed else [starts]:
            goal = int(together[0]) if problem.closed else goal
            stack[: len(together), 0] = together[::-1]
            self.state[together] = FREE
            progress = np.array([len(together), 0, 0], np.int64)
            outcome = PAUSED
            while outcome == PAUSED:
                self.budget.check()
                outcome, nodes = _descend(
                    *arrays, progress, length, goal, self.ordering.fewest_onward_first
                )
                yield nodes
            if outcome == FOUND:
                self.found = True
                if length < problem.size:
                    self.path[length] = goal
                    log[:1] = goal, problem.size
                    yield 1
                return
            last_path = self.path[: progress[1]]
            self.state[last_path] = FREE
            self.state[self.due[self.due >= 0]] = RESERVED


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
    due: Any,
    path: Any,
    stack: Any,
    log: Any,
    progress: Any,
    length: int,
    goal: int,
    fewest_onward_first: bool,
    in_word: bool,
    has_extras: bool,
) -> tuple[int, int]:
    """A stack entry is (cell + (depth << 32), the free cells as bits if they fit a word)."""
    one = u64(1)
    has_clues, is_logged = has_extras and len(due) > 0, has_extras and len(log) > 0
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
            state[path[depth]] = RESERVED if has_clues and due[depth] >= 0 else FREE

        while True:
            nodes += 1
            path[depth] = cell
            depth += one
            if is_logged:
                log[nodes - 1, 0], log[nodes - 1, 1] = cell, depth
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
            if has_clues and due[depth] >= 0:
                options = u64(0)
                for slot in range(8):
                    options |= u64(moves[cell, slot] == due[depth]) << u64(slot)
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


@kernel(
    "UniTuple(i8, 2)(u4[:, ::1], u1[::1], i4[::1], u4[::1], u8[:, ::1], i4[:, ::1], i8[::1],"
    " u8, i8, b1)"
)
def _descend(
    moves: Any,
    state: Any,
    due: Any,
    path: Any,
    stack: Any,
    log: Any,
    progress: Any,
    length: int,
    goal: int,
    by_onward: bool,
) -> tuple[int, int]:
    """Visit a slice of nodes. `progress` holds the stack's height, the depth, and "has begun"."""
    # Constant flags let the compiler drop the branches that a case does not use.
    if len(due) or len(log):
        return _visit_nodes(
            moves, state, due, path, stack, log, progress, length, goal, by_onward, False, True
        )
    if by_onward:
        return _visit_nodes(
            moves, state, due, path, stack, log, progress, length, goal, True, False, False
        )
    if len(moves) <= WORD:
        return _visit_nodes(
            moves, state, due, path, stack, log, progress, length, goal, False, True, False
        )
    return _visit_nodes(
        moves, state, due, path, stack, log, progress, length, goal, False, False, False
    )
