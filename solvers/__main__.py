"""Solve, draw or check one board.

Exits 0 with a tour, a proof that there is none, or a valid checked tour; 1 with no answer or an
invalid tour; 2 on bad usage.
"""

import argparse
import gc
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from solvers import InvalidCertificate, InvalidTour, Problem, Result, Status, backends, solve
from solvers.contract.budget import OptionError
from solvers.contract.judging import Attempt, judge
from solvers.contract.loading import describe, load_backend
from solvers.formats.commandline import run_command
from solvers.formats.drawing import MAX_DRAWN_SQUARES, draw
from solvers.formats.files import read_board, read_text
from solvers.formats.grid import parse_grid
from solvers.formats.notation import parse_backend, parse_pair, parse_size

MAX_PRINTED_SQUARES = 100 * 100
PICTURE_TYPES = ".png", ".svg", ".pdf"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m solvers", description=__doc__)
    add = parser.add_argument
    add("board", help="a size such as 8x8, or a file with a map or ASP facts")
    add("--start", metavar="ROW,COL", help="counted from 0 (default: any square)")
    add("--end", metavar="ROW,COL")
    add("--closed", action="store_true", help="return to the start")
    add("--leaper", metavar="A,B", help="the piece's move (default: 1,2)")
    add("--backend", default="auto", help=f"{', '.join(backends())}, or FILE.py:FUNCTION")
    add("--time-limit", type=float, metavar="SECONDS")
    add("--seed", type=int, default=0)
    add("--json", action="store_true", help="give the result as JSON")
    add("--out", type=Path, metavar="FILE", help="write the grid or JSON here, however large")
    add("--plot", type=Path, metavar="FILE", help="draw the board as PNG, SVG or PDF")
    add("--check", metavar="TOUR_FILE", help="judge this numbered grid instead of solving")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    problem = read_problem(arguments)
    check_outputs(arguments, problem)
    try:
        result = check(problem, arguments.check) if arguments.check else run(problem, arguments)
    except (InvalidTour, InvalidCertificate) as fault:
        result = Result(Status.WRONG, 0.0, message=str(fault))

    whole = problem.area <= MAX_PRINTED_SQUARES or bool(arguments.out)
    summary = summarise(problem, result, arguments)
    if not whole and result.status is Status.SOLVED and not arguments.check:
        summary += ". It is too large to print: add --out FILE"
    answer = ""
    if arguments.json:
        gc.disable()  # it would scan a large tour's millions of lists again and again
        answer = json.dumps(as_json(problem, result, whole) | {"summary": summary})
    elif result.tour and whole and (arguments.out or not arguments.check):
        answer = str(result.tour)
    printed = answer and not arguments.out
    if printed:
        print(answer)
    elif answer:
        arguments.out.write_text(answer + "\n")
    print(summary, file=sys.stderr if printed else sys.stdout)

    if arguments.plot:
        tour = result.tour.squares if result.tour else None
        marked = result.certificate.squares if result.certificate else None
        title = str(problem) if result.tour else f"{problem}: {result.status}"
        draw(problem, tour, marked, title).savefig(arguments.plot, dpi=150)
    return 0 if result.status in (Status.SOLVED, Status.INFEASIBLE) else 1


def read_problem(arguments: argparse.Namespace) -> Problem:
    if size := parse_size(arguments.board):
        problem = Problem(*size)
    elif Path(arguments.board).exists():
        problem = read_board(arguments.board)
    else:
        raise ValueError(f"{arguments.board!r} is neither a size, such as 8x8, nor a file")
    changes: dict[str, Any] = {"closed": True} if arguments.closed else {}
    for name in "start", "end", "leaper":
        if (text := getattr(arguments, name)) is not None:
            changes[name] = parse_pair(text)
    return replace(problem, **changes) if changes else problem


def check_outputs(arguments: argparse.Namespace, problem: Problem) -> None:
    """Refuse now what could not be written after a long search, or would replace an input."""
    taken = {Path(name).resolve() for name in (arguments.board, arguments.check) if name}
    for path in filter(None, (arguments.out, arguments.plot)):
        if not path.parent.is_dir():
            raise ValueError(f"there is no folder {path.parent}")
        if path.is_dir() or path.resolve() in taken:
            raise ValueError(f"{path} is a folder, an input or another output: name another file")
        taken.add(path.resolve())
    if arguments.plot and arguments.plot.suffix.lower() not in PICTURE_TYPES:
        raise ValueError(f"--plot takes a file that ends in one of {', '.join(PICTURE_TYPES)}")
    if arguments.plot and problem.area > MAX_DRAWN_SQUARES:
        raise ValueError(f"--plot draws boards of up to {MAX_DRAWN_SQUARES:,} squares")


def check(problem: Problem, tour_file: str) -> Result:
    squares = parse_grid(read_text(tour_file), problem)
    return judge(problem, Attempt(Result(Status.SOLVED, 0.0), squares))


def run(problem: Problem, arguments: argparse.Namespace) -> Result:
    target, options = parse_backend(arguments.backend)
    find_tour = load_backend(target)
    if clash := options.keys() & {"problem", "backend", "time_limit", "seed"}:
        raise ValueError(f"{min(clash)} is no option of a backend: see --help")
    try:
        return solve(problem, find_tour, arguments.time_limit, arguments.seed, **options)
    except (InvalidTour, InvalidCertificate, OptionError):
        raise
    except Exception as error:
        return Result(Status.ERROR, 0.0, message=describe(error))


def summarise(problem: Problem, result: Result, arguments: argparse.Namespace) -> str:
    if arguments.check:
        return f"valid tour of {problem}" if result.tour else f"invalid tour: {result.message}"
    if result.status is Status.INFEASIBLE:
        return f"no tour of {problem}: {result.message or 'the backend found that there is none'}"
    if result.tour:
        last = tuple(result.tour.squares[-1].tolist())
        return (
            f"solved {problem} with {arguments.backend} in {result.seconds:.3g} s:"
            f" a validated tour of {problem.size:,} squares that ends at {last}"
        )
    return f"{result.status}: {result.message or f'no answer after {result.seconds:.3g} s'}"


def as_json(problem: Problem, result: Result, whole: bool) -> dict[str, Any]:
    tour, certificate = (result.tour, result.certificate) if whole else (None, None)
    return {
        "problem": problem.to_record(),
        "status": result.status,
        "seconds": result.seconds,
        "nodes": result.nodes,
        "message": result.message,
        "squares": tour.squares.tolist() if tour else None,
        "steps": tour.steps.tolist() if tour else None,
        "certificate": certificate.squares.tolist() if certificate else None,
    }


if __name__ == "__main__":
    run_command(main)
