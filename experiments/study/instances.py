"""From a study's groups to its instances: sizes, files, seeded holes and start squares."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from experiments.study.known import Known, by_theorem
from experiments.study.settings import Group, Study
from solvers import Problem, read_board
from solvers.checking.colours import colour_counts
from solvers.formats.notation import parse_pair, parse_size
from solvers.model.problem import Square

MAX_RUNS = 1_000_000
MAX_HOLES = 5_000_000  # over all instances, since each is held in memory
BOARD_SUFFIXES = ".asp", ".lp", ".map", ".txt"  # the files that are read from a folder
RANDOM_STARTS = re.compile(r"random:([1-9][0-9]{0,8})")


@dataclass(frozen=True, slots=True)
class Instance:
    problem: Any  # an AnyProblem
    name: str
    board: str  # what the report calls its size and kind, whatever the start
    group: Group
    series: str = ""  # `board` without the size: instances that belong on one line of a plot
    parameters: Mapping[str, float] = field(default_factory=dict)  # such as the holes' density
    known: Known | None = None
    rung: int | None = None  # from 0, by size, if its group is a ladder
    solvers: frozenset[str] = frozenset()  # the names of those that run it

    @property
    def key(self) -> str:
        """The same for equal problems, in any study."""
        holes = repr(sorted(self.problem.holes)).encode() if self.problem.holes else b""
        return f"{self.problem} {hashlib.sha256(holes).hexdigest()[:16] if holes else ''}".strip()


def expand(study: Study, solvers: int = 0) -> list[Instance]:
    """Each problem once, in the first group that has it. A study too large is refused first."""
    files = {group.name: list(_read_files(group)) for group in study.groups}
    _refuse_if_too_large(study, files)
    instances: dict[Problem, Instance] = {}
    uses: Counter[str] = Counter()
    for group in study.groups:
        try:
            made = list(_instances(group, files[group.name], study.seed))
        except ValueError as error:
            raise ValueError(f"group {group.name!r}: {error}") from None
        areas = sorted({each.problem.area for each in made if each.problem not in instances})
        for each in made:
            if first := instances.get(each.problem):
                instances[each.problem] = replace(first, solvers=first.solvers | group.solver_names)
                continue
            uses[each.name] += 1
            instances[each.problem] = replace(
                each,
                name=each.name if uses[each.name] == 1 else f"{each.name} ({uses[each.name]})",
                known=each.known or by_theorem(each.problem),
                rung=bisect_left(areas, each.problem.area) if group.ladder else None,
                solvers=group.solver_names,
            )
    return list(instances.values())


def _refuse_if_too_large(study: Study, files: dict[str, list[tuple[str, Problem]]]) -> None:
    runs, holes = 0, 0.0
    for group in study.groups:
        each = max(1, len(group.solver_names)) * (group.repeats or study.repeats)
        for area, boards, holes_on_them in _board_counts(group, files[group.name]):
            starts = sum(_start_count(word, area) for word in group.starts or ["corner"])
            runs += boards * starts * each
            holes += holes_on_them * starts
            if runs > MAX_RUNS:
                raise ValueError(f"the study has more than the limit of {MAX_RUNS:,} runs")
            if holes > MAX_HOLES:
                raise ValueError(f"the study's instances have more than {MAX_HOLES:,} holes in all")


def _board_counts(
    group: Group, files: list[tuple[str, Problem]]
) -> Iterator[tuple[int, int, float]]:
    """(squares, boards, holes on them all) for each size and file, without making any board."""
    for _, problem in files:
        yield problem.size, 1, len(problem.holes)
    for rows, cols in _sizes(group):
        if group.holes:
            densities, boards = group.holes.density, group.holes.boards
            yield rows * cols, boards * len(densities), boards * sum(densities) * rows * cols
        else:
            yield rows * cols, 1, 0


def _sizes(group: Group) -> Iterator[tuple[int, int]]:
    for word in group.sizes:
        ends = [parse_size(part) for part in re.split(r"[-–]", word)]
        first, last = ends[0], ends[-1]
        is_range = len(ends) == 2 and all(end and end[0] == end[1] for end in ends)
        if not first or not last or not (len(ends) == 1 or (is_range and first <= last)):
            raise ValueError(f"{word!r} is not a size such as 8 or 3x7, or a range such as 5-8")
        for rows, cols in first, last:
            Problem(rows, cols)  # refuses a size that makes no sense
        yield from ((side, side) for side in range(first[0], last[0] + 1)) if is_range else [first]


def _read_files(group: Group) -> Iterator[tuple[str, Problem]]:
    for name in group.files:
        paths = [Path(name)]
        if paths[0].is_dir():
            paths = sorted(path for path in paths[0].iterdir() if _is_board_file(path))
            if not paths:
                raise ValueError(f"{name} holds no board file ({', '.join(BOARD_SUFFIXES)})")
        yield from ((path.stem, read_board(path)) for path in paths)


def _is_board_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in BOARD_SUFFIXES and path.name[0] != "."


def _instances(group: Group, files: list[tuple[str, Problem]], seed: int) -> Iterator[Instance]:
    settings: dict[str, Any] = {"closed": group.closed, "leaper": group.leaper, "end": group.end}
    settings = {key: value for key, value in settings.items() if value}
    for rows, cols in _sizes(group):
        plain = Problem(rows, cols, **settings)
        words = group.starts or ["corner"]
        if group.holes is None:
            for problem in _with_starts(plain, words, seed):
                yield _on_board(problem, str(problem), group)
            continue
        named = [word for word in words if _start_count(word, plain.area + 1) == 1]
        spared = {problem.start for problem in _with_starts(plain, named, seed)} | {plain.end}
        for density in group.holes.density:
            for number in range(1, group.holes.boards + 1):
                random = Random(f"holes {seed} {rows} {cols} {density} {number}")
                holed = replace(plain, holes=balanced_holes(plain, density, spared, random))  # type: ignore[arg-type]
                for problem in _with_starts(holed, words, seed):
                    note = f", {density * 100:g}% holes"
                    yield _on_board(problem, f"{problem} #{number}", group, note, density=density)
    for stem, problem in files:
        drawn = replace(problem, **settings) if settings else problem
        note = " with holes" if drawn.holes else ""
        if group.starts is None:
            yield _on_board(drawn, stem, group, note)
        for started in _with_starts(drawn, group.starts or [], seed):
            start = " from ({},{})".format(*started.start) if started.start else ""
            yield _on_board(started, stem + start, group, note)


def _on_board(
    problem: Problem, name: str, group: Group, note: str = "", **parameters: float
) -> Instance:
    piece = " ({},{})-leaper".format(*problem.leaper) if "leaper" in problem.features else ""
    kind = piece + (" closed" if problem.closed else "") + note
    board = f"{problem.rows}x{problem.cols}{kind}"
    return Instance(problem, name, board, group, kind.lstrip(", "), parameters)


def balanced_holes(
    board: Problem, density: float, spared: set[Square | None], random: Random
) -> list[Square]:
    """About `density` of the squares, chosen so that a colour count cannot settle the board."""
    counts = colour_counts(board)
    keep = min(*counts, round(board.area * (1 - density) / 2))
    colours = board.colour(
        np.arange(board.rows)[:, None].astype(np.int32), np.arange(board.cols, dtype=np.int32)
    )
    for square in filter(None, spared):
        colours[square] = 2
    holes = []
    for colour, count in enumerate(counts):
        cells = np.flatnonzero(colours == colour)
        if count - keep > len(cells):
            raise ValueError(f"{board} is too small for a density of {density}")
        picks = random.sample(range(len(cells)), count - keep)
        holes += [divmod(cell, board.cols) for cell in cells[picks].tolist()]
    return holes


def _start_count(word: str, squares: int) -> int:
    word = word.strip().lower()
    if sampled := RANDOM_STARTS.fullmatch(word):
        return min(int(sampled[1]), squares)
    return squares if word == "all" else 1


def _with_starts(board: Problem, words: list[str], seed: int) -> Iterator[Problem]:
    for word in words:
        for start in _starts(board, word.strip().lower(), seed):
            yield replace(board, start=start)


def _starts(board: Problem, word: str, seed: int) -> list[Square | None]:
    centre = board.rows // 2, board.cols // 2
    named = {"any": None, "corner": (0, 0), "centre": centre, "center": centre}
    if word in named:
        return [named[word]]
    if word == "all":
        return [square for square in board.squares() if square != board.end]
    if RANDOM_STARTS.fullmatch(word):
        count = _start_count(word, board.size)
        random = Random(f"starts {seed} {board.rows} {board.cols}")
        cells = random.sample(range(board.area), min(board.area, count + len(board.holes) + 1))
        squares = [divmod(cell, board.cols) for cell in cells]
        return [s for s in squares if s not in board.holes and s != board.end][:count]  # type: ignore[return-value]
    try:
        return [parse_pair(word)]
    except ValueError:
        choices = "all, corner, centre, any, random:N or a square such as 4,4"
        raise ValueError(f"the start {word!r} is none of {choices}") from None
