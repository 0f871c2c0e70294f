"""The kernels of `twofactor`: choosing two moves at every cell, and joining up the pieces.

Bit k of `chosen[cell]` says that move k is taken, and `slack[cell]` counts the moves that the
cell still lacks. Slack that remains in a finished choice marks the free ends of an open tour.
The arrays `exits` and `offsets` are those of `board.BoardArrays`; the rest are as in `segments`.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64 as u64

from solvers.kernels.jit import helper, kernel

SLICE = 1 << 20  # cells searched between returns to Python, which sees the clock and Ctrl-C
NEAR = 1 << 10  # cells that a search reaches before it counts as long
HOP = 1 << 6  # cells that are searched for each stretch of an aimed path
BOARD = "u1[::1], i8[::1], u1[::1], i1[::1]"  # exits, offsets, chosen, slack
SEARCH = f"{BOARD}, u1[::1], u4[::1]"  # and via, queue
PIECES = (
    "u4[::1], u4[::1], u4[:, ::1], u4[::1], u4[::1]"  # order, segment_of, spans, piece_of, leader
)
FOUND, EXHAUSTED, CUT_SHORT = range(3)  # how a search ends
BLOCKED = 0xFF  # in `via`: a cell that a search may not enter, or its root


@helper
def _lowest(bits: Any) -> Any:
    return u64(trailing_zeros(u64(bits)))


@helper
def _step(offsets: Any, cell: Any, move: Any) -> Any:
    return u64(cell) + u64(offsets[move])


@helper
def _reverse(offsets: Any, move: Any) -> Any:
    return u64(move) ^ u64(len(offsets) >> 1)


@helper
def _toggle(offsets: Any, chosen: Any, cell: Any, move: Any) -> Any:
    """Take or drop a move at both its ends, and return the other end."""
    other = _step(offsets, cell, move)
    chosen[cell] ^= u64(1) << u64(move)
    chosen[other] ^= u64(1) << _reverse(offsets, move)
    return other


@kernel(f"void({BOARD}, UniTuple(u8, 4), i8)")
def choose_greedily(
    exits: Any, offsets: Any, chosen: Any, slack: Any, preferred: Any, stride: Any
) -> None:
    """Give each cell, row by row or column by column, the first open `preferred` moves."""
    opposite = u64(len(offsets) >> 1)
    for first in range(stride):
        for line in range(len(exits) // stride):
            cell = u64(first + line * stride)
            lacking, moves, taken = slack[cell], u64(exits[cell]), u64(0)
            for index in range(4):
                if not lacking:
                    break
                move = preferred[index]
                if not moves >> move & u64(1):
                    continue
                other = cell + u64(offsets[move])
                if slack[other]:
                    slack[other] -= 1
                    chosen[other] |= u64(1) << (move ^ opposite)
                    taken |= u64(1) << move
                    lacking -= 1
            slack[cell] = lacking
            chosen[cell] |= taken


@helper
def _reach(via: Any, cell: Any, move: Any) -> Any:
    """Note the move that reaches a cell, and return 1, if it is the first to."""
    new = u64(via[cell] == 0)
    via[cell] |= new * (move + u64(1))
    return new


@kernel("u8(u4[::1], i8, i8)")
def _nearest(cells: Any, goal: int, cols: int) -> Any:
    """The first of the cells that are nearest to `goal`."""
    goal_row, goal_col = divmod(goal, cols)
    best, least = cells[0], 1 << 62
    for cell in cells:
        row = np.int64(cell // np.uint32(cols))
        distance = (row - goal_row) ** 2 + (cell - row * cols - goal_col) ** 2
        if distance < least:
            best, least = cell, distance
    return best


@kernel(f"UniTuple(i8, 3)({SEARCH}, u8, u8, i8, i8)")
def augment(
    exits: Any,
    offsets: Any,
    chosen: Any,
    slack: Any,
    via: Any,
    queue: Any,
    root: Any,
    limit: Any,
    goal: int,
    cols: int,
) -> tuple[int, Any, Any]:
    """Give `root` one more move along a shortest alternating path to another cell with slack.

    The search is cut short once it has reached `limit` cells of the root's colour. Given a `goal`
    other than -1, it then passes the root's slack to the one of them that is nearest the goal.
    Returns how it ended, the number of those cells, and where the slack is. They stay in `queue`.
    `via` holds 1 + the move that reached a cell, and is cleared again.
    """
    queue[0], via[root] = root, BLOCKED
    head, tail, back = u64(0), u64(1), u64(len(queue))
    found, target = False, u64(0)
    # A level at a time, and with no branch on "seen before", which the CPU cannot predict.
    while head < tail and tail < limit and not found:
        level = back
        while head < tail and not found:
            cell = u64(queue[head])
            head += u64(1)
            moves = u64(exits[cell] ^ chosen[cell])
            while moves and not found:
                move = _lowest(moves)
                moves &= moves - u64(1)
                target = _step(offsets, cell, move)
                new = _reach(via, target, move)
                queue[back - u64(1)] = target  # the other colour fills the queue from its far end
                back -= new
                found = new * u64(slack[target]) != 0
        while level > back and not found:
            level -= u64(1)
            cell = u64(queue[level])
            moves = u64(chosen[cell])
            while moves:
                move = _lowest(moves)
                moves &= moves - u64(1)
                mate = _step(offsets, cell, move)
                queue[tail] = mate
                tail += _reach(via, mate, move)
    if not found:
        target = root
        if goal >= 0 and head < tail:
            target = _nearest(queue[:tail], goal, cols)
    slack[root] -= 1
    slack[target] += -1 if found else 1
    cell = target
    while cell != root:
        cell = _toggle(offsets, chosen, cell, _reverse(offsets, via[cell] - 1))
    for index in range(tail):
        via[queue[index]] = 0
    for index in range(back, u64(len(queue))):
        via[queue[index]] = 0
    ending = FOUND if found else CUT_SHORT if head < tail else EXHAUSTED
    return ending, np.int64(tail), np.int64(target)


@kernel(f"UniTuple(i8, 4)({SEARCH}, i8, i8)")
def augment_from(
    exits: Any, offsets: Any, chosen: Any, slack: Any, via: Any, queue: Any, cell: int, excess: int
) -> tuple[int, int, int, int]:
    """From `cell` on, remove up to `excess` slack, for a slice of work or until a search fails.

    Returns how the last search ended, the cell that it has come to, the excess left, and the work.
    """
    work = 0
    while cell < len(slack) and excess > 0 and work < SLICE:
        if slack[u64(cell)] == 0:
            cell += 1
            continue
        limit = NEAR + excess  # to aim instead would take a look at every cell with slack
        ending, reached, _ = augment(exits, offsets, chosen, slack, via, queue, cell, limit, -1, 0)
        work += reached
        if ending != FOUND:
            return ending, cell, excess, work
        excess -= 2
    return FOUND, cell, excess, work


@kernel(f"UniTuple(i8, 3)({SEARCH}, i8, u4[::1], i8)")
def aim(
    exits: Any, offsets: Any, chosen: Any, slack: Any, via: Any, queue: Any, root: int,
    goals: Any, cols: int,
) -> tuple[int, int, int]:  # fmt: skip
    """As `augment`, but in short hops towards the nearest goal, in place of a flood.

    A hop that comes no nearer is tried again with a wider search, so that it gets round obstacles.
    """
    goal, limit, work = np.int64(_nearest(goals, root, cols)), HOP, 0
    while True:
        ending, reached, moved = augment(
            exits, offsets, chosen, slack, via, queue, root, limit, goal, cols
        )
        work += reached
        if ending != CUT_SHORT:
            return ending, work, moved
        if moved == root or work > len(via):  # by then a flood would have been cheaper
            limit *= 4
        else:
            limit = max(HOP, limit // 2)
        root = moved


@helper
def _group(leader: Any, piece: Any) -> Any:
    while leader[piece] != piece:
        leader[piece] = leader[leader[piece]]
        piece = leader[piece]
    return piece


@kernel(f"i8(u1[::1], i8[::1], u1[::1], {PIECES}, u4)")
def merge(
    exits: Any, offsets: Any, chosen: Any, order: Any, segment_of: Any, spans: Any,
    piece_of: Any, leader: Any, main: Any,
) -> int:  # fmt: skip
    """Join pieces wherever two taken moves run side by side, and return how many groups remain.

    Swapping such a pair for the two moves between them makes one piece of two. `leader` becomes
    the group of each piece. Every join involves a group without the piece `main`, so the group
    with it is not scanned.
    """
    groups = len(leader)
    for piece in range(groups):
        leader[piece] = piece
    for glance in True, False:  # on a large board, a glance at each segment joins nearly all
        for segment in range(len(piece_of)):
            piece, start = piece_of[segment], np.int64(spans[segment, 0])
            mine = _group(leader, piece)
            for place in range(start, start + 1 if glance else np.int64(spans[segment, 1])):
                if mine == main:
                    break
                cell = u64(order[place])
                across = u64(exits[cell] ^ chosen[cell])
                while across:
                    move = _lowest(across)
                    across &= across - u64(1)
                    other = _step(offsets, cell, move)
                    parallel = chosen[cell] & chosen[other]
                    if not parallel:
                        continue
                    theirs = _group(leader, piece_of[segment_of[other]])
                    if mine != theirs:
                        along = _lowest(parallel)
                        _toggle(offsets, chosen, other, along)
                        _toggle(offsets, chosen, _toggle(offsets, chosen, cell, along), move)
                        _toggle(offsets, chosen, cell, move)
                        joined = main if mine == main else theirs
                        leader[mine] = leader[theirs] = joined
                        mine = joined
                        groups -= 1
    for piece in range(len(leader)):
        leader[piece] = _group(leader, np.uint32(piece))
    return groups


@helper
def _random_below(state: Any, bound: Any) -> Any:
    """Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * u64(6364136223846793005) + u64(1442695040888963407)
    return (state[0] >> u64(32)) * u64(bound) >> u64(32)


@helper
def _random_move(state: Any, moves: Any) -> Any:
    while True:
        move = _random_below(state, 8)
        if u64(moves) >> move & u64(1):
            return move


@kernel(f"i8({SEARCH}, u8[::1], u8, u8, u8)")
def force_move(
    exits: Any,
    offsets: Any,
    chosen: Any,
    slack: Any,
    via: Any,
    queue: Any,
    state: Any,
    cell: Any,
    move: Any,
    limit: Any,
) -> int:
    """Take a move that was not chosen, and mend the choice within `limit` cells if it can be.

    A full cell drops a random move to make room. Returns the work done, negative on failure.
    """
    other = _step(offsets, cell, move)
    # An earlier call may have taken this move, or made its cells the two ends of the path.
    if u64(chosen[cell]) >> move & u64(1) or (slack[cell] and slack[other]):
        return 0
    loose = np.full(2, -1, np.int64)  # the cells that lost a move
    dropped = np.zeros(2, np.uint64)
    ends = (cell, other)
    for side in range(2):
        if slack[ends[side]] == 0:
            dropped[side] = _random_move(state, chosen[ends[side]])
            loose[side] = _toggle(offsets, chosen, ends[side], dropped[side])
            slack[loose[side]] += 1
        else:
            slack[ends[side]] -= 1
    _toggle(offsets, chosen, cell, move)
    if loose.min() < 0:  # a free end took the move, and has moved on
        return 1

    work = 0
    for side in range(2):
        via[ends[side]] = via[ends[1 - side]] = BLOCKED
        ending, reached, _ = augment(
            exits, offsets, chosen, slack, via, queue, loose[side], limit, -1, 0
        )
        via[cell] = via[other] = 0
        work += reached
        if ending == FOUND:
            return work
    _toggle(offsets, chosen, cell, move)
    for side in range(2):
        slack[_toggle(offsets, chosen, ends[side], dropped[side])] -= 1
    return -work


@kernel(f"i8[:, ::1](u1[::1], i8[::1], u1[::1], {PIECES}, u4, u8[::1])")
def bridges(
    exits: Any, offsets: Any, chosen: Any, order: Any, segment_of: Any, spans: Any,
    piece_of: Any, leader: Any, main: Any, state: Any,
) -> Any:  # fmt: skip
    """For each group after `merge`, but that of `main`, a random (cell, move) that leaves it."""
    picks = np.empty((len(leader), 2), np.int64)
    seen = np.zeros(len(leader), np.int64)
    for segment in range(len(piece_of)):
        group = leader[piece_of[segment]]
        if group == main:
            continue
        for cell in order[spans[segment, 0] : spans[segment, 1]]:
            across = u64(exits[cell] ^ chosen[cell])
            while across:
                move = _lowest(across)
                across &= across - u64(1)
                if leader[piece_of[segment_of[_step(offsets, cell, move)]]] != group:
                    seen[group] += 1
                    if _random_below(state, seen[group]) == 0:  # reservoir sampling
                        picks[group, 0], picks[group, 1] = cell, move
    return picks[np.flatnonzero(seen)]


@kernel("UniTuple(i8, 2)(i8[::1], u1[::1], u1[::1], u1[::1], u4[::1], i8, i8)")
def flood(
    offsets: Any, outward: Any, back: Any, via: Any, queue: Any, root: int, limit: int
) -> tuple[int, int]:
    """Find what the root's colour reaches by `outward` moves, and the other by `back` moves.

    Returns the number of cells, and how many have the root's colour: `queue` begins with those.
    The flood stops at `limit` cells.
    """
    queue[0], via[root] = root, 1
    head, tail = 0, 1
    while head < tail < limit:
        cell = queue[head]
        head += 1
        moves = u64(outward[cell] if via[cell] == 1 else back[cell])
        while moves:
            target = _step(offsets, cell, _lowest(moves))
            moves &= moves - u64(1)
            if not via[target]:
                queue[tail], via[target] = target, 3 - via[cell]
                tail += 1
    alike = 0
    for index in range(tail):
        cell = queue[index]
        if via[cell] == 1:
            queue[index], queue[alike] = queue[alike], cell
            alike += 1
        via[cell] = 0
    return tail, alike
