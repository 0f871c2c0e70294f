"""Closed tours among holes. Both colours keep the same number of squares."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from experiments.study.families.dice import Dice
from experiments.study.families.family import BoardFamily, Made
from experiments.study.known import by_counting, certified, planted
from solvers import Problem, Square, colour_counts

Moves = dict[Square, list[Square]]
TRIES = 20  # on a small board, a cycle can stop growing early


def moves_on(board: Problem) -> Moves:
    return {square: board.neighbours(square) for square in board.squares()}


class PlantedHoles(BoardFamily):
    """A random cycle is laid on the board, and every square that it misses is a hole."""

    series = "closed, {density:.0%} holes around a planted tour"
    density: Annotated[float, Field(ge=0.15, le=0.6)] = 0.4

    def make(self, dice: Dice) -> Made:
        board = Problem(*self.size, closed=True)
        moves, length = moves_on(board), 2 * round(board.area * (1 - self.density) / 2)
        for _ in range(TRIES if min(self.size) > 2 else 0):
            after = _shrunk(_grown_cycle(moves, dice), length, moves, dice)
            if len(after) == length:
                tour = [min(after)]
                while len(tour) < length:
                    tour.append(after[tour[-1]])
                problem = replace(board, holes=frozenset(moves.keys() - after.keys()))
                return Made(problem, planted(problem, tour))
        raise ValueError(f"{board} is too small for a density of {self.density}")


def _grown_cycle(moves: Moves, dice: Dice) -> dict[Square, Square]:
    """Each square's successor. A move gives way to a detour of three, until none can."""
    after = {(0, 0): (1, 2), (1, 2): (0, 0)}
    untried = list(after)
    while untried:
        tail = dice.take(untried)
        head = after[tail]
        detours = [
            (one, two)
            for one in moves[tail]
            if one not in after
            for two in moves[head]
            if two not in after and two in moves[one]
        ]
        if detours:
            one, two = dice.pick(detours)
            after.update({tail: one, one: two, two: head})
            untried += [tail, one, two]
    return after


def _shrunk(
    after: dict[Square, Square], length: int, moves: Moves, dice: Dice
) -> dict[Square, Square]:
    """Take short cuts all over the board, so that the holes are spread evenly."""
    before = 0
    while length < len(after) != before:
        before = len(after)
        for tail in dice.shuffled(after):
            if tail in after and len(after) > length:
                one = after[tail]
                two = after[one]
                if after[two] in moves[tail]:
                    after[tail] = after.pop(two)
                    del after[one]
    return after


class ScatteredHoles(BoardFamily):
    """Random holes, none of which leaves a square with under three moves. A tour may exist."""

    series = "closed, {density:.0%} scattered holes"
    density: Annotated[float, Field(ge=0, le=0.45)] = 0.3

    def make(self, dice: Dice) -> Made:
        board = Problem(*self.size, closed=True)
        keep = min(*colour_counts(board), round(board.area * (1 - self.density) / 2))
        wanted = [count - keep for count in colour_counts(board)]
        problem = _with_holes(board, dice.shuffled(board.squares()), wanted)
        return Made(problem, by_counting(problem))


class Lopsided(BoardFamily):
    """The left half lacks squares of one colour, and the right half as many of the other.

    The squares left over in each half need more moves than cross the middle: no tour.
    """

    series = "closed, lopsided"

    def make(self, dice: Dice) -> Made:
        board, middle = Problem(*self.size, closed=True), self.size.cols // 2
        if board.area % 2 or self.size.rows < 3:
            raise ValueError("it needs an even number of squares, in three rows or more")
        left = [square for square in board.squares() if square[1] < middle]
        spared = [square for square in left if board.colour(*square)]
        beside_middle = (square for square in spared if square[1] >= middle - 2)
        crossing = sum(col >= middle for s in beside_middle for _, col in board.neighbours(s))
        surplus = 2 * len(spared) - len(left)
        candidates = [s for s in board.squares() if board.colour(*s) == (s[1] >= middle)]
        problem = _with_holes(board, dice.shuffled(candidates), [crossing // 2 + 1 - surplus] * 2)
        return Made(problem, certified(problem, spared))


def _with_holes(board: Problem, candidates: Iterable[Square], wanted: list[int]) -> Problem:
    """Remove the first candidates that leave their neighbours three moves: `wanted` by colour."""
    holes: set[Square] = set()

    def moves(square: Square) -> set[Square]:
        return set(board.neighbours(square)) - holes

    for square in candidates:
        colour = board.colour(*square)
        if wanted[colour] and all(len(moves(other)) > 3 for other in moves(square)):
            holes.add(square)
            wanted[colour] -= 1
    if any(wanted):
        raise ValueError(f"{board} has no room for so many holes")
    return replace(board, holes=frozenset(holes))
