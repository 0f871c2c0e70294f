"""Measure the figures of docs/performance.md. Run it on a quiet machine.

python scripts/speed.py [PART ...] [--competition FOLDER]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from experiments.study.sources import balanced_holes
from solvers import Problem, Result, Status, backends, read_board, solve, validate
from solvers.checking.theorems import verdict

TRIVIAL_SOLVER = "def find_tour(problem, budget): return [(0, 0)]"


def timed(work: Callable[[], Any], repeats: int = 5) -> float:
    """The median of several wall times."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def typical(problem: Problem, backend: str, repeats: int = 5, **options: Any) -> Result:
    results = [solve(problem, backend, **options) for _ in range(repeats)]
    return sorted(results, key=lambda result: result.seconds)[repeats // 2]


def python(*arguments: object) -> None:
    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([sys.executable, *map(str, arguments)], check=True, **quiet)


def slowest(problems: Iterable[Problem], backend: str) -> str:
    results = [(solve(problem, backend, time_limit=5), problem) for problem in problems]
    right = sum(bool(result.tour) == verdict(problem).has_tour for result, problem in results)
    result, problem = max(results, key=lambda pair: pair[0].seconds)
    return f"{right} of {len(results)} right; slowest {result.seconds * 1e3:.1f} ms, {problem}"


def every_start(sides: range) -> list[Problem]:
    boards = [Problem(rows, cols) for rows in sides for cols in sides]
    return [Problem(b.rows, b.cols, start) for b in boards for start in b.squares()]


def kernel() -> None:
    for backend in "backtracking", "greedy":
        for problem in Problem(5, 5, (0, 1)), Problem(6, 6, (4, 4)), Problem(12, 12, (0, 0)):
            result = typical(problem, backend, time_limit=0.5)
            print(
                f"{backend}, {problem}: {result.seconds / (result.nodes or 1) * 1e9:.1f} ns a node"
            )


def cpsat() -> None:
    random, gains = Random(1), []
    for side in range(12, 31, 2):
        for start in (
            (0, 0),
            (side // 2, side // 2),
            (random.randrange(side), random.randrange(side)),
        ):
            problem = Problem(side, side, start)
            default, tuned = (typical(problem, "cpsat", 3, tuned=t).seconds for t in (False, True))
            gains.append(default / tuned)
    print(
        f"tuned over default: {geometric_mean(gains):.1f}x ({min(gains):.1f}x to {max(gains):.1f}x)"
    )
    for side in 7, 21:
        result = typical(Problem(side, side, (0, 1)), "cpsat")
        print(f"{side}x{side} from (0,1): {result.status} in {result.seconds * 1e3:.2f} ms")


def networkx() -> None:
    print(slowest((p for p in every_start(range(5, 21)) if verdict(p).has_tour), "networkx"))


def auto() -> None:
    print("every start to 20x20:", slowest(every_start(range(1, 21)), "auto"))
    pick = Random(1).randrange
    shapes = [(3, 1001), (4, 1000), (5, 999), (1000, 4), (999, 1001)] * 20
    print("long boards:", slowest((Problem(r, c, (pick(r), pick(c))) for r, c in shapes), "auto"))
    print(f"8x8, warm: {timed(lambda: solve(Problem(8, 8, start=(0, 0))), 1001) * 1e6:.0f} us")


def tiling() -> None:
    pick = Random(1).randrange
    np.ones(2**26)  # a virtual machine is slow to touch memory for the first time
    for side in 4000, 4001:
        problems = [Problem(side, side, (2 * pick(2000), 2 * pick(2000))) for _ in range(9)]
        per_square = 1e9 / side**2
        alone = [solve(problem, "tiling").seconds * per_square for problem in problems]
        whole = [timed(partial(solve, problem, "tiling"), 1) * per_square for problem in problems]
        floor = timed(partial(np.arange, side**2, dtype=np.int32)) * per_square
        print(
            f"{side}x{side}: {median(alone):.2f} ns a square (at most {max(alone):.2f}), validated"
            f" {median(whole):.2f} (at most {max(whole):.2f}); numpy.arange {floor:.2f}"
        )
    tour = solve(problems[0]).tour
    assert tour
    for kind in np.int32, np.int64:
        seconds = timed(partial(validate, problems[0], tour.squares.astype(kind)))
        print(f"validator, {kind.__name__}: {seconds * per_square:.2f} ns a square")
    python("-m", "solvers", "10000x10000")
    print(f"10000x10000: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


def twofactor() -> None:
    for side in 100, 300, 1000:
        for holes in 0, 30, 300:
            board, times = Problem(side, side), []
            for seed in range(20):
                some = balanced_holes(board, holes / side**2, set(), Random(seed))
                result = typical(Problem(side, side, closed=True, holes=some), "twofactor", 3)
                times += [result.seconds / side**2 * 1e9] if result.tour else []
            print(
                f"{side}x{side}, {holes} holes: {median(times):.0f} ns a square"
                f" (at most {max(times):.0f}; {len(times)} of 20 have a tour)"
            )


def limits() -> None:
    """How far past its limit each backend runs, on the largest board that it takes."""
    sides = dict(
        zip(backends(), [28, 4096, 4096, 4096, 200, 120, 150, 60, 3162, 20000, 3162], strict=True)
    )
    cases: list[Any] = [(name, side, {}) for name, side in sides.items()]
    cases += [("cpsat", 120, {"tuned": False}), ("cpsat", 10, {"model": "positions"})]
    for backend, side, options in cases:
        holes = [(5, 5), (side - 5, side - 6)] if backend != "tiling" else []
        problem, overruns = Problem(side, side, closed=True, holes=holes), []
        solve(Problem(5, 5), backend)
        for limit in 0.01, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2:
            started = time.perf_counter()
            if solve(problem, backend, limit, **options).status is Status.TIMEOUT:
                overruns.append(time.perf_counter() - started - limit)
        print(f"{backend} {options or ''} on {side}x{side}: at most {max(overruns):.2f} s over")


def commands() -> None:
    for module in "solvers", "experiments.run", "experiments.compare", "experiments.history":
        print(f"{module} --help: {timed(partial(python, '-m', module, '--help')):.2f} s")
    print(f"solvers 8x8: {timed(partial(python, '-m', 'solvers', '8x8')):.2f} s")


def runner() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trivial.py").write_text(TRIVIAL_SOLVER)
        seconds = {}
        for runs in 10_000, 100_000:
            study = ["--solvers", f"{folder}/trivial.py", "--sizes", 1, "--repeats", runs]
            run = partial(python, "-m", "experiments.run", *study, "--out", f"{folder}/{runs}")
            seconds[runs] = timed(run, 1)
            print(
                f"{runs:,} runs with their report: {seconds[runs]:.1f}"
                f" s; resumed: {timed(run, 1):.1f} s"
            )
    print(f"slope: {(seconds[100_000] - seconds[10_000]) / 90:.3f} ms a run")
    print(f"runner: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


def competition(folder: Path) -> None:
    solve(Problem(5, 5))
    files = sorted(folder.glob("*.asp"))
    print(f"reading {len(files)} files: {timed(lambda: list(map(read_board, files))):.3f} s")
    problems = list(map(read_board, files))
    started = time.perf_counter()
    results = list(map(solve, problems))
    seconds = time.perf_counter() - started
    feasible = [problem for problem, result in zip(problems, results, strict=True) if result.tour]
    proved = sum(bool(result.certificate) for result in results)
    print(f"auto: {len(feasible)} tours and {proved} certificates in {seconds:.3f} s")
    ours = [timed(partial(solve, problem)) for problem in feasible]
    print(f"auto on the feasible ones, validation included: {sum(ours) * 1e3:.1f} ms")
    rivals: list[Any] = [("sat", {}), ("cpsat", {}), ("cpsat", {"tuned": False})]
    for backend, options in rivals:
        results = [solve(problem, backend, 10, **options) for problem in feasible]
        times = [min(result.seconds, 10) for result in results]
        gains = np.divide(times, ours)
        print(
            f"{backend} {options or ''}: {sum(bool(result.tour) for result in results)} solved,"
            f" slowest {max(times):.1f} s, {sum(times):.1f} s in all; auto is"
            f" {geometric_mean(gains):,.0f}x as fast (at least {gains.min():,.0f}x)"
        )


PARTS = kernel, cpsat, networkx, auto, twofactor, commands, runner, tiling, limits

if __name__ == "__main__":
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--competition", type=Path, help="the ASP Competition's instances")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    if arguments.competition:
        competition(arguments.competition)
    for name in arguments.parts or ([] if arguments.competition else parts):
        print(f"\n{name}")
        parts[name]()
