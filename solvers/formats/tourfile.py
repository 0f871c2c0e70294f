"""Reading a tour as people and programs print it.

Each block of numbers is read in every way that its length allows: as a numbered board, as squares
or as moves. A reading that the validator accepts is the tour. One that it rejects is a false claim
only if it was plainly meant as a tour; otherwise we have failed to understand the text.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from solvers.checking.validator import InvalidTour, checked_tour
from solvers.formats.printed import (
    BLANK,
    Block,
    NumberRows,
    Numbers,
    blocks,
    counts,
    with_columns_parted,
)
from solvers.model import AnyProblem, GraphProblem, Problem
from solvers.model.result import GraphTour, Tour

MAX_BLOCKS = 20
MOVE_FACT = re.compile(r"\bmove\s*+\(((?:\s*+[0-9]++\s*+,){3}\s*+[0-9]++\s*+)\)", re.IGNORECASE)


class Unreadable(ValueError):
    """The text holds nothing that is clearly a tour, right or wrong."""


class Unfinished(InvalidTour):
    """The text holds a path that stops short, and so need not claim to be a tour."""

    def __init__(self, fault: str, visited: int) -> None:
        super().__init__(fault)
        self.visited = visited


class Reading(NamedTuple):
    """One way to understand a block of numbers."""

    path: Any  # squares, or a graph's labels, in visiting order
    is_certain: bool = False  # the layout shows that it is meant so, even if its moves are bad
    fault: str = ""  # one that the path alone does not show


class Grade(IntEnum):
    UNFINISHED = 1
    INVALID = 2
    VALID = 3


class Judged(NamedTuple):
    grade: Grade
    legal_moves: int
    outcome: Any  # the tour, or the exception


def parse_tour(
    text: str, problem: AnyProblem, first: int | None = None, alone: bool = True
) -> Tour | GraphTour:
    """The validated tour in a text.

    `first` is the number of the first row and column in (row, col) pairs; None takes 0 or 1.
    With `alone`, a valid tour beside an invalid one is ambiguous.

    Raises InvalidTour for a false claim, Unfinished, or Unreadable.

    >>> parse_tour("Found it: b1 a1", Problem(1, 2, leaper=(0, 1))).nodes
    [(0, 1), (0, 0)]
    """
    firsts = (0, 1) if first is None else (first,)
    if isinstance(problem, Problem) and "(" in text and (moves := _last_model(text)):
        text, firsts = "\n".join(moves), (1, 0)
    found, most = blocks(text, problem), None if alone else MAX_BLOCKS
    judged = _judge_blocks(found, problem, firsts, most)
    if not judged and isinstance(problem, Problem) and re.search("[0-9]{3}", text):
        parted = blocks(with_columns_parted(text, problem), problem)
        judged = _judge_blocks(parted, problem, firsts, most)
        judged = [each for each in judged if 2 * each.legal_moves >= problem.size]
    if not judged:
        raise Unreadable(_why_unreadable(found, problem))
    grades = {each.grade for each in judged}
    if alone and {Grade.VALID, Grade.INVALID} <= grades:
        raise Unreadable("it holds several tours, some valid and some not: give each a file")
    best = max(reversed(judged), key=lambda each: each.grade)  # a program's last word counts
    if best.grade is Grade.VALID:
        return best.outcome
    raise best.outcome


def _last_model(text: str) -> list[str]:
    """The arguments of each move(R1,C1,R2,C2) fact, as an ASP solver prints them."""
    return [" ".join(move.split()) for move in MOVE_FACT.findall(text.rpartition("Answer:")[2])]


def _judge_blocks(
    found: list[Block], problem: AnyProblem, firsts: tuple[int, ...], most: int | None
) -> list[Judged]:
    judged = []
    for block in _likeliest(found, most):
        best = _best_reading(block, problem, firsts)
        is_valid = best and best.grade is Grade.VALID
        if not is_valid and len(parts := block.paragraphs()) > 1:
            of_parts = _judge_blocks(parts, problem, firsts, most)
            if not best or any(each.grade > best.grade for each in of_parts):
                judged += of_parts
                continue
        judged += [best] if best else []
    return judged


def _likeliest(found: list[Block], most: int | None) -> list[Block]:
    """In a program's trace of its whole search, the answer is first, last or among the longest."""
    if most is None or len(found) <= 3 * most:
        return found
    places = range(len(found))
    longest = sorted(places, key=lambda place: found[place].length)[-most:]
    return [found[place] for place in sorted({*places[:most], *longest, *places[-most:]})]


def _best_reading(block: Block, problem: AnyProblem, firsts: tuple[int, ...]) -> Judged | None:
    candidates = []
    size = (problem.rows, problem.cols) if isinstance(problem, Problem) else ()
    for table in block.tables(size):
        if isinstance(problem, GraphProblem):
            readings = _graph_readings(table, problem)
        elif block.lines[0].in_chess:
            readings = iter([Reading(_unclosed(table.numbers.reshape(-1, 2), problem), True)])
        else:
            readings = _board_readings(table, problem, firsts)
        for judged in filter(None, (_judge(reading, problem) for reading in readings)):
            if judged.grade is Grade.VALID:
                return judged
            candidates.append(judged)
    return max(candidates, key=lambda each: (each.legal_moves, each.grade), default=None)


def _judge(reading: Reading, problem: AnyProblem) -> Judged | None:
    """None if the numbers are unlikely to be meant in this way."""
    path, fault = reading.path, reading.fault
    if not min(2 if reading.is_certain else 3, problem.size) <= len(path) <= problem.size:
        return None
    if not fault:
        try:
            return Judged(Grade.VALID, len(path), checked_tour(problem, path))
        except InvalidTour as error:
            fault = str(error)
    legal = _legal_moves(path, problem)
    stops_short = len(path) < problem.size and not reading.fault
    if not reading.is_certain and legal < (len(path) - 1 if stops_short else len(path) / 2):
        return None
    if stops_short:
        return Judged(Grade.UNFINISHED, legal, Unfinished(fault, len(path)))
    return Judged(Grade.INVALID, legal, InvalidTour(fault))


def _legal_moves(path: Any, problem: AnyProblem) -> int:
    if isinstance(problem, Problem):
        return int((np.sort(np.abs(np.diff(path, axis=0))) == problem.leaper).all(axis=1).sum())
    positions = np.array([problem.index.get(node, -1) for node in path], np.int64)
    moves, weights = np.sort(np.stack([positions[:-1], positions[1:]], 1)), [problem.size, 1]
    return int(np.isin(moves @ weights, problem.edges @ np.array(weights, np.int64)).sum())


def _unclosed(path: Numbers, problem: AnyProblem) -> Numbers:
    """A closed tour is often printed with its first square again at the end."""
    returns = len(path) == problem.size + 1 and np.array_equal(path[0], path[-1])
    return path[:-1] if returns else path


def _graph_readings(table: NumberRows, problem: GraphProblem) -> Iterator[Reading]:
    nodes = _unclosed(table.numbers[table.numbers != BLANK], problem)
    is_whole = len(nodes) == len(np.unique(nodes)) == problem.size
    if is_whole and nodes.min() == 0 and 0 not in problem.index:  # positions, not labels
        nodes = nodes + 1
    yield Reading(nodes.tolist(), is_whole)


def _board_readings(
    table: NumberRows, problem: Problem, firsts: tuple[int, ...]
) -> Iterator[Reading]:
    if len(table.numbers) in (problem.area, problem.size):
        yield from _numbered_board(table, problem)
    numbers = table.numbers[table.numbers != BLANK]
    if len(numbers) % 3 == 0 and counts(numbers[::3]):  # step, row, col
        yield from _pairs(numbers.reshape(-1, 3)[:, 1:], problem, firsts)
    if len(numbers) % 2 == 0:
        yield from _pairs(numbers.reshape(-1, 2), problem, firsts)
    if len(numbers) in (4 * problem.size, 4 * problem.size - 4):
        yield from (_chain(numbers.reshape(-1, 2, 2) - first, problem) for first in firsts)
    if len(numbers) <= problem.size + 1:  # row * cols + col
        for first in 0, 1:
            yield Reading(_unclosed(np.stack(np.divmod(numbers - first, problem.cols), 1), problem))


def _pairs(pairs: Numbers, problem: Problem, firsts: tuple[int, ...]) -> Iterator[Reading]:
    pairs = _unclosed(pairs, problem)
    if len(pairs):
        fills_the_board = len(pairs) == problem.size and pairs.max() <= max(
            problem.rows, problem.cols
        )
        first = firsts[0] if pairs.min() == 0 else firsts[-1]
        yield Reading(pairs - first, bool(fills_the_board))
        yield from (Reading(pairs - other) for other in firsts if other != first)


def _chain(moves: Numbers, problem: Problem) -> Reading:
    """The path that moves in any order make."""
    after = {tuple(tail): tuple(head) for tail, head in moves.tolist()}
    sources = after.keys() - after.values()
    square = min(sources, default=None) or problem.start or problem.clues.get(1)
    square = square or min(after, default=(0, 0))
    path: dict[Any, None] = {}
    while square is not None and square not in path:
        path[square] = None
        square = after.get(square)
    squares = np.array(list(path), np.int64)
    if len(path) < problem.size:
        fault = f"the moves from {next(iter(path))} reach {len(path)} of {problem.size} squares"
        return Reading(squares, fault=fault)
    if problem.closed and problem.clues and square is not None:  # a cycle may begin anywhere
        step, clue = next(iter(problem.clues.items()))
        squares = np.roll(squares, step - 1 - (squares == clue).all(axis=1).argmax(), axis=0)
    return Reading(squares)


def _numbered_board(table: NumberRows, problem: Problem) -> Iterator[Reading]:
    """Steps count from 0 or 1. A hole holds 0, a mark or nothing."""
    present = np.ones((problem.rows, problem.cols), np.bool_)
    present[tuple(problem.hole_array.T)] = False
    has_holes = len(table.numbers) == problem.area
    widths = np.full(problem.rows, problem.cols) if has_holes else present.sum(axis=1)
    is_certain = np.array_equal(table.widths, widths)
    cells, steps, fault = np.flatnonzero(present), table.numbers, ""
    if has_holes and problem.holes:
        if (stepped_on := np.flatnonzero((steps > 0) & ~present.ravel())).size:
            fault = f"{divmod(int(stepped_on[0]), problem.cols)} is a hole, but has a step number"
        steps = steps[cells]

    zeros = np.count_nonzero(steps == 0)
    # One 0 is the first step, or else the one square that a path from 1 did not reach.
    for first in (0, 1) if zeros == 1 else (1,):
        reached = steps >= first
        squares, misfit = _in_order(cells[reached], steps[reached] - first, first, problem)
        if first == 1 and zeros == 1 and _legal_moves(squares, problem) < len(squares) - 1:
            continue
        if first == 0 and _is_one_short(squares, problem):
            continue
        if misfit and 2 * len(np.unique(steps[reached])) <= len(squares):
            continue  # a table of something else, such as each square's number of moves
        if not reached.all():
            missed = divmod(int(cells[reached.argmin()]), problem.cols)
            ran_to_the_end = steps.max() - first == problem.size - 1
            fault = f"missing square {missed}: it has no step number" if ran_to_the_end else ""
            yield Reading(squares, is_certain, fault)
        else:
            yield Reading(squares, is_certain, fault or misfit)


def _is_one_short(squares: Numbers, problem: Problem) -> bool:
    """Whether all is well from the second square on, and the first does not belong before it."""
    head, rest = squares[:2], squares[1:]
    misplaced = not _legal_moves(head, problem) or [problem.start] == list(map(tuple, rest[:1]))
    return len(rest) > 1 and misplaced and _legal_moves(rest, problem) == len(rest) - 1


def _in_order(cells: Numbers, places: Numbers, first: int, problem: Problem) -> tuple[Numbers, str]:
    """The squares sorted by their places, which should be 0, 1, 2...; and how they are not."""
    order = np.full(len(cells), -1, np.int32)
    order[places.clip(max=len(cells) - 1)] = cells
    misfit = ""
    if len(cells) and (order.min() < 0 or places.max() >= len(cells)):
        by_place = places.argsort(kind="stable")
        order, places = cells[by_place].astype(np.int32), places[by_place]
        index = int((places != np.arange(len(places))).argmax())
        misfit = f"no square has the number {index + first}"
        if places[index] < index:
            one, other = (divmod(int(cell), problem.cols) for cell in order[index - 1 : index + 1])
            misfit = f"{one} and {other} both have the number {places[index] + first}"
    return np.stack(np.divmod(order, problem.cols), 1), misfit


def _why_unreadable(found: list[Block], problem: AnyProblem) -> str:
    if not found:
        return "it holds no numbers and no squares"
    largest = max(found, key=lambda block: block.length)
    numbers, widths = largest.table()
    if len(numbers) < 3:
        return "it holds no list of squares and no numbered board"
    amount, place = f"{len(numbers):,} numbers", f"from line {largest.lines[0].number} on"
    if isinstance(problem, GraphProblem):
        return f"the {amount} {place} are not a path through the graph's {problem.size:,} nodes"
    if largest.lines[0].in_chess:
        return f"it names {len(numbers) // 2:,} squares, and the board has {problem.size:,}"
    if (widths == problem.cols).any():  # most likely a numbered board with a slip in it
        lines = [line for block in found for line in block.lines]
        for line in lines:
            width = len(line.digits.split())
            if len(line.words) == 1 and width == problem.cols - 1:
                return f"line {line.number}: {line.words[0][:20]!r} is not a step number"
            if line in largest.lines[:1000] and width != problem.cols:
                return f"line {line.number} has {width} numbers, and a row has {problem.cols}"
    if len(widths) > 1 and (widths == widths[0]).all():
        amount = f"{len(widths):,} rows of {widths[0]:,} numbers"
    return (
        f"the {amount} {place} are neither a numbered {problem.rows}x{problem.cols} board"
        f" nor its {problem.size:,} squares in visiting order"
    )
