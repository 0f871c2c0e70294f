"""An external command as a backend."""

import os
import re
import selectors
import shutil
import subprocess
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any

from experiments.study.contestant import Solver
from solvers import Budget, InvalidTour, NoTour, Problem, Status, Unsupported
from solvers.contract.judging import Attempt
from solvers.contract.loading import Entrant, load_backend
from solvers.formats.grid import parse_grid
from solvers.model.problem import KNIGHT, Squares

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-zA-Z_]+)\}")
PLACEHOLDERS = (
    *("rows", "cols", "start_row", "start_col", "end_row", "end_col", "closed", "holes"),
    *("leaper_a", "leaper_b", "seed", "time_limit"),
)
DENIAL = re.compile(r"\s*(no tour|infeasible)\b", re.IGNORECASE)
CODE_SUFFIXES = {".class", ".jar", ".jl", ".js", ".lua", ".mjs", ".pl", ".r", ".rb", ".sh", ".so"}


def check_placeholders(arguments: Sequence[str]) -> None:
    for name in PLACEHOLDER.findall(" ".join(arguments)):
        if name not in PLACEHOLDERS:
            nearest = get_close_matches(name, PLACEHOLDERS, n=1, cutoff=0)[0]
            raise ValueError(
                f"unknown placeholder {{{name}}}; the nearest valid one is {{{nearest}}}"
            )


def program_files(arguments: Sequence[str]) -> set[Path]:
    """The files that a command may consist of. Too many cost a needless run; too few, a stale one.

    They are its program, the files that its arguments name, and the code in the working folder
    and in the folders that its arguments name.
    """
    words = {*arguments[1:], *re.split(r"""[\s=:;,'"]+""", " ".join(arguments[1:]))} - {""}
    named = [shutil.which(arguments[0]) or "", *words, *(f"{word}.py" for word in words)]
    nearby = list(Path().iterdir())
    for folder in filter(os.path.isdir, words):
        if Path(folder).resolve().is_relative_to(Path.cwd()):
            nearby += Path(folder).rglob("*")
    code = [
        path for path in nearby if path.suffix.lower() in CODE_SUFFIXES and path.parts[0][0] != "."
    ]
    files = map(Path, filter(os.path.isfile, (*named, *code)))
    return {file.absolute() for file in files if file.suffix != ".log"}


class Command:
    """Called as a backend, it returns what the program printed, to be read off the clock."""

    def __init__(self, arguments: Sequence[str]) -> None:
        if shutil.which(arguments[0]) is None:
            raise ValueError(f"there is no program {arguments[0]!r} that can be run")
        self.arguments = arguments
        self.takes = set(PLACEHOLDER.findall(" ".join(arguments)))

    def __call__(self, problem: Problem, budget: Budget) -> str | None:
        self._refuse_what_it_cannot_be_told(problem)
        holes = ";".join(f"{row},{col}" for row, col in sorted(problem.holes))
        start, end = problem.start or (-1, -1), problem.end or (-1, -1)
        facts = problem.rows, problem.cols, *start, *end, int(problem.closed), holes
        limits = budget.seed, f"{budget.remaining():.3f}"
        values = dict(zip(PLACEHOLDERS, (*facts, *problem.leaper, *limits), strict=True))
        arguments = [PLACEHOLDER.sub(lambda m: str(values[m[1]]), each) for each in self.arguments]

        pipe = subprocess.PIPE
        with subprocess.Popen(arguments, stdout=pipe, stderr=pipe, bufsize=0) as process:
            try:
                printed, complaints = _read_output(process, 32 * problem.area + 2**16, budget)
                code = process.wait()
            finally:
                process.kill()
        if code:
            last_line = complaints.strip().rpartition("\n")[2]
            raise ChildProcessError(f"the command exited with code {code}. {last_line}".strip())
        if DENIAL.match(printed.rstrip().rpartition("\n")[2]):
            raise NoTour
        return printed if printed.strip() else None

    def _refuse_what_it_cannot_be_told(self, problem: Problem) -> None:
        needs = {
            "start_row": problem.start not in (None, (0, 0)),  # where it begins if told nothing
            "end_row": problem.end,
            "closed": problem.closed,
            "holes": problem.holes,
            "leaper_a": problem.leaper != KNIGHT,
        }
        for name, needed in needs.items():
            if needed and name not in self.takes:
                raise Unsupported(f"the command has no {{{name}}} placeholder")


def load_solver(solver: Solver) -> Entrant:
    """Import or find any solver, from its working folder. Raises ValueError with the reason."""
    if solver.command:
        return Entrant(Command(solver.command), _read)
    return Entrant(solver.function or load_backend(solver.target))


def _read(problem: Any, claimed: Attempt) -> Attempt:
    if claimed.claim.status is not Status.SOLVED:
        return claimed
    return claimed._replace(evidence=read_answer(claimed.evidence, problem))


def read_answer(printed: str, problem: Problem) -> Squares:
    try:
        return parse_grid(printed, problem)
    except ValueError as error:
        raise InvalidTour(f"the command's output: {error}") from None


def _read_output(process: subprocess.Popen[bytes], most: int, budget: Budget) -> list[str]:
    """The last `most` bytes of its output and of its errors: a flood must not fill our memory."""
    assert process.stdout and process.stderr
    kept: dict[IO[bytes], bytearray] = {process.stdout: bytearray(), process.stderr: bytearray()}
    with selectors.DefaultSelector() as selector:
        for stream in kept:
            selector.register(stream, selectors.EVENT_READ, stream)
        while selector.get_map():
            budget.check()
            ready = selector.select(min(budget.remaining(), 0.05))
            if not ready and process.poll() is not None:  # a child of its own holds the pipes
                break
            for key, _ in ready:
                if chunk := key.data.read(2**16):
                    kept[key.data] += chunk
                    del kept[key.data][:-most]
                else:
                    selector.unregister(key.data)
    return [output.decode("utf-8-sig", errors="replace") for output in kept.values()]
