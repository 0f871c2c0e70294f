"""The problem that every backend solves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

Square = tuple[int, int]
Squares = NDArray[np.int32]  # shape (n, 2)

MAX_SQUARES = 400_000_000
KNIGHT = (1, 2)


def is_integer(value: object) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


@dataclass(frozen=True, init=False)
class Problem:
    """Visit every square of a board once, by the moves of an (a, b) leaper.

    A square is (row, col), counted from 0. A start or end of None means any square.

    >>> problem = Problem(3, 4, start=[0, 0], holes=[(1, 2)])
    >>> problem.size, problem.neighbours((0, 0))
    (11, [(2, 1)])
    """

    rows: int
    cols: int
    start: Square | None
    end: Square | None
    closed: bool
    holes: frozenset[Square]
    leaper: tuple[int, int]

    def __init__(
        self,
        rows: int,
        cols: int,
        start: Sequence[int] | None = None,
        end: Sequence[int] | None = None,
        closed: bool = False,
        holes: Iterable[Sequence[int]] = (),
        leaper: Sequence[int] = KNIGHT,
    ) -> None:
        for name, side in ("rows", rows), ("cols", cols):
            if not is_integer(side) or side < 1:
                raise ValueError(f"{name} must be a positive integer, not {side!r}")
        fields = vars(self)  # the dataclass is frozen
        fields.update(rows=int(rows), cols=int(cols))
        if self.area > MAX_SQUARES:
            raise ValueError(f"rows x cols is {rows}x{cols}, more than {MAX_SQUARES:,} squares")
        if not isinstance(closed, (bool, np.bool_)):
            raise ValueError(f"closed must be True or False, not {closed!r}")
        if not isinstance(holes, Iterable):
            raise ValueError(f"holes must be a collection of (row, col) pairs, not {holes!r}")
        fields.update(
            start=None if start is None else self._on_board("start", start),
            end=None if end is None else self._on_board("end", end),
            closed=bool(closed),
            holes=frozenset(self._on_board("holes", hole) for hole in holes),
            leaper=tuple(sorted(_pair("leaper", leaper))),
        )
        self._check_sense()

    def _on_board(self, name: str, value: object) -> Square:
        row, col = _pair(name, value)
        if not (0 <= row < self.rows and 0 <= col < self.cols):
            raise ValueError(
                f"{name}: {(row, col)} is off the {self.rows}x{self.cols} board"
                " (rows and columns count from 0)"
            )
        return row, col

    def _check_sense(self) -> None:
        if self.leaper[0] < 0 or not 0 < self.leaper[1] <= MAX_SQUARES:
            raise ValueError(
                f"leaper must be two distances from 0 to {MAX_SQUARES:,}, not both 0: {self.leaper}"
            )
        if self.size == 0:
            raise ValueError("holes cover the whole board")
        for name, square in ("start", self.start), ("end", self.end):
            if square in self.holes:
                raise ValueError(f"{name}: {square} is a hole")
        if self.end is not None and self.closed:
            raise ValueError("end cannot be given with closed: a closed tour returns to its start")
        if self.end is not None and self.end == self.start and self.size > 1:
            raise ValueError("end equals start: for a tour that returns, ask for closed instead")

    @property
    def area(self) -> int:
        """Rows times columns, holes included."""
        return self.rows * self.cols

    @property
    def size(self) -> int:
        """The number of squares that a tour visits."""
        return self.area - len(self.holes)

    @property
    def free_ends(self) -> int:
        """How many ends of the tour the solver may choose."""
        return 0 if self.closed else (self.start is None) + (self.end is None)

    @property
    def fixed_ends(self) -> list[Square]:
        """The given squares that have one move fewer because the tour stops there."""
        return [] if self.closed else [end for end in (self.start, self.end) if end is not None]

    @cached_property
    def moves(self) -> tuple[Square, ...]:
        """The (row, col) steps, clockwise in the article's order."""
        a, b = self.leaper
        steps = (-a, -b), (-b, -a), (-b, a), (-a, b), (a, b), (b, a), (b, -a), (a, -b)
        return tuple(dict.fromkeys(steps))

    @cached_property
    def hole_array(self) -> Squares:
        return np.fromiter(chain.from_iterable(self.holes), np.int32).reshape(-1, 2)

    def squares(self) -> Iterator[Square]:
        """Every square that is not a hole, row by row."""
        every = ((row, col) for row in range(self.rows) for col in range(self.cols))
        return (square for square in every if square not in self.holes)

    def neighbours(self, square: Square) -> list[Square]:
        """The squares one move away, in the order of `moves`."""
        row, col = square
        return [
            (row + down, col + right)
            for down, right in self.moves
            if 0 <= row + down < self.rows
            and 0 <= col + right < self.cols
            and (row + down, col + right) not in self.holes
        ]

    def colour(self, row: Any, col: Any) -> Any:
        """0 or 1, such that every move changes colour. Takes integers or arrays.

        For the knight these are the colours of the chessboard.
        """
        unit = gcd(*self.leaper)
        return (row // unit + col // unit * (sum(self.leaper) // unit % 2)) & 1

    def __str__(self) -> str:
        words = [f"{self.rows}x{self.cols}"]
        if self.leaper != KNIGHT:
            words.append("({},{})-leaper".format(*self.leaper))
        if self.closed:
            words.append("closed")
        if self.holes:
            words.append(f"with {len(self.holes)} hole{'s' * (len(self.holes) > 1)}")
        if self.start is not None:
            words.append("from ({},{})".format(*self.start))
        if self.end is not None:
            words.append("to ({},{})".format(*self.end))
        return " ".join(words)


def is_pair(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.shape == (2,)
    return isinstance(value, (tuple, list)) and len(value) == 2


def _pair(name: str, value: Any) -> Square:
    if not (is_pair(value) and is_integer(value[0]) and is_integer(value[1])):
        raise ValueError(f"{name}: {value!r} is not a pair of integers")
    return int(value[0]), int(value[1])
