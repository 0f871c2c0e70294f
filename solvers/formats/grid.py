"""The numbered board as text: writing it, and reading it as people save it."""

import re

import numpy as np
from numpy.typing import NDArray

from solvers.checking.validator import InvalidTour
from solvers.model.problem import Problem, Squares

HOLE_MARKS = frozenset(["", "#", ".", "-", "x", "X", "-1"])
NUMBER = re.compile(r"[0-9]{1,10}(\.0*)?")
WORD = re.compile(r"[^\W\d]{2}")
RULE = re.compile(r"(?=.*[-=]{2})[-+=|:\s]*")  # a table's horizontal line


def parse_grid(text: str, problem: Problem) -> Squares:
    """The squares of a numbered board in visiting order, for the validator to judge.

    Numbers count from 0 or 1. Raises ValueError if the text is no grid of the board's shape,
    and InvalidTour if its numbers are no visiting order.

    >>> parse_grid("2;0;1", Problem(1, 3, leaper=(0, 1))).tolist()
    [[0, 1], [0, 2], [0, 0]]
    """
    rows = [_numbers(line_number, cells, problem) for line_number, cells in _rows(text, problem)]
    if len(rows) != problem.rows:
        raise ValueError(f"the grid has {len(rows)} rows, and the board has {problem.rows}")
    steps = np.stack(rows)
    present = np.ones(steps.shape, np.bool_)
    present[tuple(problem.hole_array.T)] = False
    if (stepped_on := np.argwhere((steps > 0) & ~present)).size:
        raise InvalidTour(f"{tuple(stepped_on[0].tolist())} is a hole, but has a step number")
    if (blank := np.argwhere((steps < 0) & present)).size:
        raise InvalidTour(f"missing square {tuple(blank[0].tolist())}: it has no step number")

    squares, numbers = np.argwhere(present).astype(np.int32), steps[present]
    order = numbers.argsort(kind="stable")
    first = min(int(numbers[order[0]]), 1)
    if (misfits := np.flatnonzero(numbers[order] != np.arange(len(order)) + first)).size:
        index = int(misfits[0])
        if numbers[order[index]] > index + first:
            raise InvalidTour(f"no square has the number {index + first}")
        one, other = map(tuple, squares[order[index - 1 : index + 1]].tolist())
        raise InvalidTour(f"{one} and {other} both have the number {numbers[order[index]]}")
    return squares[order]


def _rows(text: str, problem: Problem) -> list[tuple[int, list[str]]]:
    """The lines that belong to the grid, split into cells."""
    rows: list[tuple[int, list[str]]] = []
    for line_number, line in enumerate(text.splitlines(), start=1):
        bare = re.sub(r"[\[\](){}\"'`]", "", line).replace("|", " ")
        if not bare.strip(" \t,;\xa0") or RULE.fullmatch(line):
            continue
        cells = _cells(bare, problem.cols)
        # Words may stand above and below the grid; in or among its rows they are a mistake.
        if not (len(rows) in (0, problem.rows) and _is_title(bare, cells, problem.cols)):
            rows.append((line_number, cells))
    return rows


def _is_title(line: str, cells: list[str], cols: int) -> bool:
    return bool(WORD.search(line)) and (
        len(cells) != cols or 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) <= cols
    )


def _cells(line: str, cols: int) -> list[str]:
    separator = next((mark for mark in ";,\t" if mark in line), None)
    cells = [cell.strip() for cell in line.split(separator)]
    if len(filled := " ".join(cells).split()) == cols:
        return filled
    # An empty cell is a hole, unless it is padding after the last column.
    while len(cells) > cols and not cells[-1]:
        cells.pop()
    return cells


def _numbers(line_number: int, cells: list[str], problem: Problem) -> NDArray[np.int64]:
    """A row's step numbers, with -1 for the mark of a hole."""
    if len(cells) != problem.cols:
        raise ValueError(
            f"line {line_number} has {len(cells)} cells, and the board has {problem.cols} columns"
        )
    if re.fullmatch(r"[0-9]{1,10}(?:;[0-9]{1,10})*+", ";".join(cells)):
        return np.array(cells, np.int64)
    for cell in cells:
        if cell not in HOLE_MARKS and not NUMBER.fullmatch(cell):
            raise ValueError(f"line {line_number}: {cell[:20]!r} is not a step number")
    return np.array([-1 if cell in HOLE_MARKS else int(float(cell)) for cell in cells])
