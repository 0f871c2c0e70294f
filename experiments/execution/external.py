"""Loading any solver, and running an external command as a backend."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from experiments.execution.capture import run_program
from experiments.study.contestant import Solver
from solvers import AnyProblem, Budget, GraphProblem, Status
from solvers.harness import (
    ANY,
    PLACEHOLDER,
    PLACEHOLDERS,
    Attempt,
    Convention,
    Description,
    Entrant,
    PlaceholderDeclaration,
    Reply,
    Told,
    adapt,
    as_dimacs,
    features_told,
    load_backend,
    output_limit,
    placeholders_in,
    understand,
)

METHOD = "An external command. Its time includes process start-up."


def load_solver(solver: Solver) -> Entrant:
    """Import or find any solver, from its working folder. Raises ValueError with the reason."""
    if solver.command:
        command = Command(solver.command, solver.convention)
        return Entrant(command, command.read)
    function = solver.function or load_backend(solver.target)
    return (
        Entrant(function) if solver.backend else adapt(function, solver.convention, solver.options)
    )


class Command:
    """Called as a backend, it returns what the program printed, to be read off the clock."""

    def __init__(self, arguments: Sequence[str], convention: Convention) -> None:
        program = shutil.which(arguments[0]) or shutil.which(f"{arguments[0]}.exe")
        if program is None:
            raise ValueError(_why_it_cannot_run(arguments[0]))
        self.arguments, self.convention = [program, *arguments[1:]], convention
        self.names = placeholders_in(*arguments[1:], convention.stdin)
        self.declaration = PlaceholderDeclaration(
            features_told(self.names), Description(METHOD), names=self.names
        )

    def __call__(self, problem: AnyProblem, budget: Budget) -> Reply:
        if isinstance(problem, GraphProblem):
            problem = problem.numbered(1)
        told = Told(problem, budget, problem.start, int(self.convention.one_based))
        values = {name: _as_text(PLACEHOLDERS[name](told)) for name in self.names - {"graph"}}
        with ExitStack() as stack:
            if isinstance(problem, GraphProblem):
                folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                values["graph"] = str(Path(folder, "graph.col"))
                Path(values["graph"]).write_text(as_dimacs(problem), encoding="utf-8")
            *arguments, stdin = (
                PLACEHOLDER.sub(lambda found: values[found[1]], text)
                for text in (*self.arguments, self.convention.stdin)
            )
            reply = run_program(arguments, stdin, output_limit(problem), budget)
        if not self.names & {"rows", "cols", "graph"}:
            doubt = Status.UNSUPPORTED, "it says no, but it takes neither {rows} nor {cols}"
            reply = reply._replace(doubt=doubt)
        if "start_row" in self.names:
            reply = reply._replace(start_told=told.square(problem.start) or (ANY, ANY))
        return reply

    def read(self, problem: AnyProblem, claimed: Attempt) -> Attempt:
        if not isinstance(problem, GraphProblem):
            return understand(problem, claimed, self.convention)
        read = understand(problem.numbered(1), claimed, self.convention)
        if read.claim.status is not Status.SOLVED:
            return read
        return read._replace(evidence=[problem.nodes[number - 1] for number in read.evidence.nodes])


def _why_it_cannot_run(program: str) -> str:
    reason = f"there is no program {program!r} that can be run"
    if not Path(program).is_file():
        return reason
    if os.access(program, os.X_OK):
        return f"{reason}: write ./{program}"
    return f"{reason}: make the file executable, or name its interpreter before it"


def _as_text(value: Any) -> str:
    """
    >>> _as_text(True), _as_text(None), _as_text([(0, 1), (4, 4)]), _as_text({9: (3, 5)})
    ('1', '-1', '0,1;4,4', '9,3,5')
    """
    if isinstance(value, (list, Mapping)):
        return ";".join(map(_as_text, value if isinstance(value, list) else value.items()))
    if isinstance(value, tuple):
        return ",".join(map(_as_text, value))
    return str(ANY if value is None else int(value) if isinstance(value, bool) else value)
