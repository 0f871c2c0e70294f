"""Time each feature at its usual size and at ten times that, through each interface that has it.

python scripts/tenfold.py [WORD]    only the features whose names hold the word
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import networkx as nx

import experiments
import solvers
from experiments.study.sources import balanced_holes
from solvers import AnyProblem, GraphProblem, Problem, Status
from solvers.harness import as_dimacs

LIMIT = 10  # seconds for a solver
SEED = 2027


class Feature(NamedTuple):
    name: str
    make: Callable[[int], AnyProblem]
    sizes: tuple[int, int]  # the second has ten times the squares or nodes
    call: Callable[[Any], object]
    flags: tuple[str, ...]
    backend: str = ""  # if a study can run it


def closed(side: int) -> Problem:
    return Problem(side, side, closed=True)


def cubic(nodes: int) -> GraphProblem:
    return GraphProblem(nx.random_regular_graph(3, nodes, seed=SEED), closed=True)


def with_holes(side: int) -> Problem:
    holes = balanced_holes(closed(side), 0.002, set(), Random(SEED))
    return replace(closed(side), holes=frozenset(holes))


def with_clues(side: int) -> Problem:
    tour = solvers.solve(Problem(side, side), "twofactor", seed=SEED).tour.nodes
    return Problem(side, side, clues=list(enumerate(tour, start=1))[::8])


def with_given_moves(side: int) -> Problem:
    tour = solvers.solve(closed(side), "twofactor", seed=SEED).tour.nodes
    return replace(closed(side), given_moves=frozenset(list(pairwise(tour))[::16]))


def solving(name: str, make: Any, sizes: tuple[int, int], backend: str = "auto") -> Feature:
    def call(problem: AnyProblem) -> Status:
        return solvers.solve(problem, backend, LIMIT).status

    flags = "--backend", backend, "--time-limit", str(LIMIT), "--out", "tour.txt"
    return Feature(f"`{backend}`, {name}", make, sizes, call, flags, backend)


def features(folder: Path) -> Iterator[Feature]:
    yield solving("a random graph of degree 3", cubic, (10_000, 100_000))
    yield solving("holes", with_holes, (300, 950))
    yield solving("a clue every 8 steps", with_clues, (20, 64))
    yield solving("every 16th move given", with_given_moves, (50, 158))
    yield solving("open", lambda cols: Problem(4, cols), (1000, 10_000), "frontier")
    for backend in solvers.backends("general"):
        yield solving("closed", closed, (20, 64), backend)
    narrow = partial(Problem, 5, closed=True)
    yield Feature("Counting", narrow, (12, 120), solvers.count_tours, ("--count",))
    for name in "search.html", "search.gif":
        yield Feature(
            f"Animating as {Path(name).suffix}",
            lambda side: Problem(side, side, start=(4, 4)),
            (6, 19),
            lambda problem, name=name: solvers.animate(problem, "greedy").save(folder / name),  # type: ignore[misc]
            ("--backend", "greedy", "--animate", name),
        )
    for name in "model.cnf", "model.mps", "model.lp":
        export = partial(solvers.export, path=folder / name)
        yield Feature(
            f"Exporting {Path(name).suffix}", closed, (30, 96), export, ("--export", name)
        )


def as_file(problem: AnyProblem) -> str:
    """In a format that holds it, but for whether a map's tour is closed."""
    if isinstance(problem, GraphProblem):
        return as_dimacs(problem)
    if problem.given_moves:
        moves = (",".join(str(n + 1) for n in (*a, *b)) for a, b in problem.given_moves)
        return f"size({problem.rows})." + "".join(f"givenmove({move})." for move in moves)
    marks = dict.fromkeys(problem.holes, "#") | {problem.start: "S"}
    marks |= {square: str(step) for step, square in problem.clues.items()}
    rows, cols = range(problem.rows), range(problem.cols)
    return "\n".join(" ".join(marks.get((row, col), ".") for col in cols) for row in rows)


def seconds(work: Callable[[], object]) -> str:
    """`work` returns the status, if it has one."""
    started, status = perf_counter(), work()
    return "timeout" if status == Status.TIMEOUT else f"{perf_counter() - started:.2g}"


def measure(feature: Feature, problem: AnyProblem, folder: Path) -> list[str]:
    """The seconds of a call, of the whole command, and of a whole study of that one run."""
    file = folder / "problem.txt"
    file.write_text(as_file(problem), encoding="utf-8")

    def command() -> Status | None:
        flags = [*feature.flags, *(["--closed"] if problem.closed else [])]
        arguments = [sys.executable, "-m", "solvers", str(file), *flags]
        done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
        if done.stdout.startswith("timeout"):
            return Status.TIMEOUT
        done.check_returncode()
        return None

    def study() -> str:
        with TemporaryDirectory() as out:
            done = experiments.run_study(
                solvers=feature.backend,
                instances=file,
                closed=problem.closed,
                time_limit=LIMIT,
                out=out,
            )
        (status,) = done.runs["status"]
        assert not done.has_failures
        return status

    feature.call(problem)  # imports, and starts any process that the library keeps
    call = partial(feature.call, problem)
    return [seconds(call), seconds(command), seconds(study) if feature.backend else ""]


if __name__ == "__main__":
    print("| Feature | Sizes | Call | Command | Study |\n| --- | --- | ---: | ---: | ---: |")
    with TemporaryDirectory() as scratch:
        for feature in features(Path(scratch)):
            if all(word in feature.name for word in sys.argv[1:]):
                problems = list(map(feature.make, feature.sizes))
                sizes = [
                    f"{p.rows}x{p.cols}" if isinstance(p, Problem) else f"{p.size:,}"
                    for p in problems
                ]
                usual, large = (measure(feature, p, Path(scratch)) for p in problems)
                cells = [
                    " / ".join(filter(None, pair))
                    for pair in (sizes, *zip(usual, large, strict=True))
                ]
                print(f"| {feature.name} | {' | '.join(cells)} |", flush=True)
