"""The board as arrays, for the compiled backends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvers.kernels.jit import kernel
from solvers.model.problem import Problem, Square, Squares


class BoardArrays:
    """A cell is row * cols + col. Move k leads from `cell` to `cell + offsets[k]`.

    Bit k of `exits[cell]` says whether that move is legal; a hole has no exits.
    The reverse of move k is move `k ^ len(offsets) // 2`.
    """

    def __init__(self, problem: Problem) -> None:
        self.cols = problem.cols
        self.exits = np.empty(problem.area, np.uint8)
        self.present = np.empty(problem.area, np.uint8)  # 1, or 0 on a hole
        moves = np.array(problem.moves, np.int64)
        self.offsets = _fill(self.exits, self.present, self.cols, moves, problem.hole_array)

    @property
    def first_cell(self) -> int:
        """The first that is no hole."""
        return int(self.present.view(np.bool_).argmax())

    def cell(self, square: Square) -> int:
        return square[0] * self.cols + square[1]

    def squares(self, cells: NDArray[np.uint32]) -> Squares:
        squares = np.empty((len(cells), 2), np.int32)
        _split(cells, self.cols, squares)
        return squares


@kernel("i8[::1](u1[::1], u1[::1], i8, i8[:, ::1], i4[:, ::1])")
def _fill(exits: Any, present: Any, cols: int, moves: Any, holes: Any) -> Any:
    rows = len(exits) // cols
    row_exits, col_exits = np.zeros(rows, np.uint8), np.zeros(cols, np.uint8)
    offsets = np.empty(len(moves), np.int64)
    for move in range(len(moves)):
        down, right = moves[move, 0], moves[move, 1]
        offsets[move] = down * cols + right
        for row in range(max(0, -down), min(rows, rows - down)):
            row_exits[row] |= 1 << move
        for col in range(max(0, -right), min(cols, cols - right)):
            col_exits[col] |= 1 << move
    for row in range(rows):
        line = exits[row * cols : (row + 1) * cols]
        for col in range(cols):
            line[col] = row_exits[row] & col_exits[col]
    present[:] = 1
    for hole in range(len(holes)):
        cell = holes[hole, 0] * cols + holes[hole, 1]
        for move in range(len(moves)):
            if exits[cell] >> move & 1:
                exits[cell + offsets[move]] &= ~(1 << (move ^ len(moves) // 2))
        exits[cell] = present[cell] = 0
    return offsets


@kernel("void(u4[::1], u4, i4[:, ::1])")
def _split(cells: Any, cols: int, squares: Any) -> None:
    for index in range(len(cells)):
        squares[index, 0] = cells[index] // cols
        squares[index, 1] = cells[index] % cols
