"""The words for a group's starts, such as "corner" or "random:3", and what they stand for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from solvers import AnyProblem, GraphProblem, Problem
from solvers.harness import parse_square

RANDOM = re.compile(r"random:([1-9][0-9]{0,8})")


def start_count(word: str, squares: int) -> int:
    """At most how many starts the word stands for."""
    word = word.strip().lower()
    if sampled := RANDOM.fullmatch(word):
        return min(int(sampled[1]), squares)
    return squares if word == "all" else 1


def with_starts(problem: Any, words: list[str], seed: int) -> Iterator[Any]:
    for word in words:
        plain = word.strip().lower()
        if plain == "all" or RANDOM.fullmatch(plain):
            count = start_count(plain, problem.size)
            candidates = _every(problem) if plain == "all" else _sample(problem, count, seed)
            possible = _where_possible(problem, candidates)
            yield from (each for _, each in zip(range(count), possible, strict=False))
        else:
            yield replace(problem, start=_named(problem, word.strip()))


def _every(problem: AnyProblem) -> list[Any]:
    return list(problem.nodes if isinstance(problem, GraphProblem) else problem.squares())


def _sample(problem: AnyProblem, count: int, seed: int) -> list[Any]:
    """Enough that `count` are left without those that cannot be a start."""
    if isinstance(problem, GraphProblem):
        random = Random(f"starts {seed} {problem.size}")
        return random.sample(problem.nodes, min(problem.size, count + 1))
    if 1 in problem.clues:
        return [problem.clues[1]]
    spare = len(problem.holes) + len(problem.clues) + len(problem.given_moves) + 1
    random = Random(f"starts {seed} {problem.rows} {problem.cols}")
    cells = random.sample(range(problem.area), min(problem.area, count + spare))
    return [divmod(cell, problem.cols) for cell in cells]


def _where_possible(problem: AnyProblem, starts: list[Any]) -> Iterator[AnyProblem]:
    for start in starts:
        with suppress(ValueError):  # a hole, the end, or a square that a clue puts elsewhere
            yield replace(problem, start=start)


def _named(problem: AnyProblem, word: str) -> Any:
    named: dict[str, Any] = {"any": None}
    choices = "all, any, random:N or a node of the graph"
    if isinstance(problem, Problem):
        centre = problem.rows // 2, problem.cols // 2
        named.update(corner=(0, 0), centre=centre, center=centre)
        choices = f"all, corner, centre, any, random:N or a square of {problem}, such as 0,0 or a1"
    try:
        return named[word.lower()] if word.lower() in named else parse_square(word, problem)
    except ValueError:
        raise ValueError(f"the start {word!r} is none of {choices}") from None
