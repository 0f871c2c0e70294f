"""The kernels of `twofactor`: choosing two moves at every cell, and joining up the pieces.

Bit k of `chosen[cell]` says that move k is taken, and `slack[cell]` counts the moves that the
cell still lacks. Slack that remains in a finished choice marks the free ends of an open tour.
The arrays `exits` and `offsets` are those of `board.BoardArrays`.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64 as u64

from solvers.kernels.jit import helper, kernel

SLICE = 1 << 20  # cells between returns to Python, which sees the clock and Ctrl-C
BOARD = "u1[::1], i8[::1], u1[::1], i1[::1]"  # exits, offsets, chosen, slack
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


@kernel(f"void({BOARD}, u8[::1], u8, u8, u8)")
def choose_greedily(
    exits: Any,
    offsets: Any,
    chosen: Any,
    slack: Any,
    preferred: Any,
    cell: Any,
    stride: Any,
    count: Any,
) -> None:
    """Give `count` cells, row by row or column by column, the first open `preferred` moves."""
    for _ in range(count):
        for move in preferred:
            if slack[cell] == 0:
                break
            if u64(exits[cell]) >> move & u64(1) and slack[_step(offsets, cell, move)]:
                slack[_toggle(offsets, chosen, cell, move)] -= 1
                slack[cell] -= 1
        cell += stride
        if cell >= len(exits):  # on to the top of the next column
            cell -= u64(len(exits) - 1)


@helper
def _reach(via: Any, cell: Any, move: Any) -> Any:
    """Note the move that reaches a cell, and return 1, if it is the first to."""
    new = u64(via[cell] == 0)
    via[cell] |= new * (move + u64(1))
    return new


@helper
def _augment(
    exits: Any, offsets: Any, chosen: Any, slack: Any, via: Any, queue: Any, root: Any
) -> tuple[bool, Any]:
    """Give `root` one more move along a shortest alternating path to another cell with slack.

    Returns whether there is one, and the number of cells of the root's colour that were reached.
    They stay in `queue`. `via` holds 1 + the move that reached a cell, and is cleared again.
    """
    queue[0], via[root] = root, BLOCKED
    head, tail, back = u64(0), u64(1), u64(len(queue))
    found, target = False, u64(0)
    # A level at a time, and with no branch on "seen before", which the CPU cannot predict.
    while head < tail and not found:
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
    if found:
        slack[root] -= 1
        slack[target] -= 1
        while target != root:
            target = _toggle(offsets, chosen, target, _reverse(offsets, via[target] - 1))
    for index in range(tail):
        via[queue[index]] = 0
    for index in range(back, u64(len(queue))):
        via[queue[index]] = 0
    return found, np.int64(tail)


@kernel(f"UniTuple(i8, 4)({BOARD}, u1[::1], u4[::1], i8, i8)")
def augment_from(
    exits: Any, offsets: Any, chosen: Any, slack: Any, via: Any, queue: Any, cell: int, excess: int
) -> tuple[int, int, int, int]:
    """From `cell` on, remove up to `excess` slack, for a slice of work or until a search fails.

    Returns the cell to go on from, the excess left, the work done, and the length of the
    failed search's queue, or 0.
    """
    work = 0
    while cell < len(slack) and excess > 0 and work < SLICE:
        if slack[cell] == 0:
            cell += 1
            continue
        found, reached = _augment(exits, offsets, chosen, slack, via, queue, u64(cell))
        work += reached
        if not found:
            return cell + 1, excess, work, reached
        excess -= 2
    return cell, excess, work, 0


@helper
def _walk(
    offsets: Any, chosen: Any, piece_of: Any, order: Any, cell: Any, count: Any, piece: int
) -> Any:
    moves = u64(chosen[cell])
    first = cell
    while True:
        piece_of[cell], order[count] = piece, cell
        count += u64(1)
        if not moves:
            return count
        move = _lowest(moves)
        cell = _step(offsets, cell, move)
        if cell == first:
            return count
        moves = u64(chosen[cell]) ^ u64(1) << _reverse(offsets, move)


@kernel("i8(i8[::1], u1[::1], i8, u4[::1], u4[::1], u4[::1])")
def trace(offsets: Any, chosen: Any, origin: int, piece_of: Any, order: Any, bounds: Any) -> int:
    """List the pieces, the origin's first: piece p is `order[bounds[p - 1] : bounds[p]]`.

    An open path must be traced from one of its ends. Returns the number of pieces.
    """
    piece_of[:] = 0
    pieces, bounds[0] = 1, 0
    bounds[1] = _walk(offsets, chosen, piece_of, order, u64(origin), u64(0), 1)
    for cell in range(u64(len(chosen))):
        if piece_of[cell] == 0 and chosen[cell]:
            pieces += 1
            bounds[pieces] = _walk(
                offsets, chosen, piece_of, order, cell, u64(bounds[pieces - 1]), pieces
            )
    return pieces


@helper
def _group(leader: Any, piece: Any) -> Any:
    while leader[piece] != piece:
        leader[piece] = leader[leader[piece]]
        piece = leader[piece]
    return piece


@kernel(f"i8({BOARD}, u4[::1], u4[::1], u4[::1], i8)")
def merge(
    exits: Any,
    offsets: Any,
    chosen: Any,
    slack: Any,
    piece_of: Any,
    leader: Any,
    cells: Any,
    groups: int,
) -> int:
    """Join the pieces of `cells` to others wherever two taken moves run side by side.

    Swapping such a pair for the two moves between them makes one piece of two. `leader` is a
    union-find forest over the pieces. Returns how many of the `groups` remain.
    """
    for index in range(len(cells)):
        cell = u64(cells[index])
        across = u64(exits[cell] ^ chosen[cell])
        while across:
            move = _lowest(across)
            across &= across - u64(1)
            other = _step(offsets, cell, move)
            parallel = chosen[cell] & chosen[other]
            if (parallel == 0) | (piece_of[cell] == piece_of[other]):
                continue
            mine, theirs = _group(leader, piece_of[cell]), _group(leader, piece_of[other])
            if mine != theirs:
                along = _lowest(parallel)
                _toggle(offsets, chosen, other, along)
                _toggle(offsets, chosen, _toggle(offsets, chosen, cell, along), move)
                _toggle(offsets, chosen, cell, move)
                leader[mine] = theirs
                groups -= 1
                if groups == 1:
                    return 1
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


@kernel(f"i8({BOARD}, u1[::1], u4[::1], u8[::1], u8, u8)")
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
) -> int:
    """Take a move that was not chosen, and mend the choice around it if that can be done.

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
        found, reached = _augment(exits, offsets, chosen, slack, via, queue, u64(loose[side]))
        via[cell] = via[other] = 0
        work += reached
        if found:
            return work
    _toggle(offsets, chosen, cell, move)
    for side in range(2):
        slack[_toggle(offsets, chosen, ends[side], dropped[side])] -= 1
    return -work


@kernel("i8[:, ::1](u1[::1], i8[::1], u1[::1], u4[::1], u4[::1], u4[::1], u4[::1], u8[::1], i8)")
def bridges(
    exits: Any,
    offsets: Any,
    chosen: Any,
    piece_of: Any,
    leader: Any,
    order: Any,
    bounds: Any,
    state: Any,
    main: int,
) -> Any:
    """For each group of pieces but that of piece `main`, a random (cell, move) that leaves it."""
    picks = np.empty((len(leader), 2), np.int64)
    seen = np.zeros(len(leader), np.int64)
    skipped = _group(leader, np.uint32(main))
    for piece in range(1, len(leader)):
        group = _group(leader, np.uint32(piece))
        if group == skipped:
            continue
        for cell in order[bounds[piece - 1] : bounds[piece]]:
            across = u64(exits[cell] ^ chosen[cell])
            while across:
                move = _lowest(across)
                across &= across - u64(1)
                if _group(leader, piece_of[_step(offsets, cell, move)]) != group:
                    seen[group] += 1
                    if _random_below(state, seen[group]) == 0:  # reservoir sampling
                        picks[group, 0], picks[group, 1] = cell, move
    return picks[np.flatnonzero(seen)]


@kernel("i8(i8[::1], u1[::1], u1[::1], u1[::1], u4[::1], i8)")
def flood(offsets: Any, outward: Any, back: Any, via: Any, queue: Any, root: int) -> int:
    """Mark in `via` what the root's colour (1) reaches by `outward`, and the other (2) by `back`.

    Returns the number of cells reached. They stay in `queue`.
    """
    queue[0], via[root] = root, 1
    head, tail = 0, 1
    while head < tail:
        cell = queue[head]
        head += 1
        moves = u64(outward[cell] if via[cell] == 1 else back[cell])
        while moves:
            target = _step(offsets, cell, _lowest(moves))
            moves &= moves - u64(1)
            if not via[target]:
                queue[tail], via[target] = target, 3 - via[cell]
                tail += 1
    return tail
