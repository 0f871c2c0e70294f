"""Open tours with numbered clues."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from experiments.study.families.dice import Dice
from experiments.study.families.family import BoardFamily, Made
from experiments.study.families.holes import Moves, moves_on
from experiments.study.known import Known, planted
from solvers import Problem, Square, colour_counts

ROTATIONS = 20  # for each square, to rid a tour of the pattern that finding it leaves
PATIENCE = 500  # steps for each square, after which a board counts as too narrow


class Clues(BoardFamily):
    """Every `gap`-th step of a random tour is a clue, from the first."""

    series = "clues {gap} steps apart"
    most_nodes = 64 * 64
    gap: Annotated[int, Field(ge=1, le=10**6)] = 8

    def make(self, dice: Dice) -> Made:
        if min(self.size) < 5:
            raise ValueError("both sides must be 5 or more")
        tour = _random_tour(Problem(*self.size), dice)
        problem = Problem(*self.size, clues=list(enumerate(tour, start=1))[:: self.gap])
        return Made(problem, planted(problem, tour))


def _random_tour(board: Problem, dice: Dice) -> list[Square]:
    """Warnsdorff's rule, and where it is stuck Pósa's rotation: join the end to a square on the
    path, and reverse all that follows that square."""
    squares = list(board.squares())
    moves = [[row * board.cols + col for row, col in board.neighbours(s)] for s in squares]
    path, free, rotations = [0], set(range(1, board.area)), 0
    for _ in range(PATIENCE * board.area):
        if onward := dice.shuffled(cell for cell in moves[path[-1]] if cell in free):
            path.append(min(onward, key=lambda cell: len(free.intersection(moves[cell]))))
            free.remove(path[-1])
        elif dice.pick(range(20)):
            pivot = path.index(dice.pick(moves[path[-1]]))
            path[pivot + 1 :] = path[:pivot:-1]
            rotations += not free
        else:  # now and then, work at the other end
            path.reverse()
        if rotations == ROTATIONS * board.area:
            return [squares[cell] for cell in path]
    raise ValueError(f"{board} is too narrow to lay a random tour on")


class Rooms(BoardFamily):
    """A wall of holes, two columns thick, parts the board, and `doors` of its squares are open.

    Evenly spaced clues send the knight from room to room once more than there are doors. It
    cannot jump the wall or use a door twice, so there is no tour.
    """

    series = "clues in two rooms"
    most_nodes = 64 * 64
    doors: Annotated[int, Field(ge=2, le=1000)]

    def make(self, dice: Dice) -> Made:
        rows, cols = self.size
        if rows < max(5, self.doors // 2 + 1) or cols < 10:
            raise ValueError("it needs 10 columns, 5 rows, and more rows than half the doors")
        sides = cols // 2 - 1, cols // 2
        wall = [(row, col) for row in dice.shuffled(range(rows)) for col in sides]
        board = Problem(rows, cols, holes=wall[self.doors :])
        zeros, ones = colour_counts(board)
        if abs(zeros - ones) > 1:
            raise ValueError("an odd board needs an even number of doors")
        first_colour, moves = int(ones > zeros), moves_on(board)
        gap = (board.size - 1) // (self.doors + 1)
        clues: dict[int, Square] = {}
        in_reach = {square for square in moves if board.colour(*square) == first_colour}
        for number in range(self.doors + 2):
            room = range(sides[1] + 1, cols) if number % 2 else range(sides[0])
            choices = sorted(s for s in in_reach.difference(clues.values()) if s[1] in room)
            if not choices:
                raise ValueError(f"{rows}x{cols} is too small for {self.doors} doors")
            clues[1 + number * gap] = square = dice.pick(choices)
            in_reach = _after(gap, square, moves)
        grounds = f"the clues change rooms {self.doors + 1} times, through {self.doors} doors"
        return Made(replace(board, clues=clues), Known(False, grounds))


def _after(steps: int, square: Square, moves: Moves) -> set[Square]:
    """Where a walk of that many steps can end, so that colour and distance rule out no clue."""
    ends = {square}
    for _ in range(steps):
        ends = {other for end in ends for other in moves[end]}
    return ends
