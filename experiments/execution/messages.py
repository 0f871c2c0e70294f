"""What passes between the runner and its workers."""

import json
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from experiments.storage.provenance import Machine
from experiments.study.contestant import Solver
from solvers import Problem, Status


class Limits(NamedTuple):
    memory_mb: int | None  # None: the machine's default
    warmup_seconds: float
    load_seconds: float


class Job(NamedTuple):
    problem: Problem
    time_limit: float
    seed: int


class Measured(NamedTuple):
    status: Status
    seconds: float | None = None
    cpu_seconds: float | None = None
    nodes: int | None = None
    peak_mb: float | None = None
    message: str = ""
    certified: bool = False
    tour: str = ""  # as JSON, for small boards


class Setup(NamedTuple):
    """All but the limits that must be the same for a stored run to be reused."""

    solver: str
    conditions: str  # JSON: the tables "code", "options" and "libraries", and "cpu"

    def changes_since(self, earlier: "Setup") -> list[str]:
        old, new = json.loads(earlier.conditions), json.loads(self.conditions)
        changes = [f"the CPU ({old['cpu']} to {new['cpu']})"] * (old["cpu"] != new["cpu"])
        for table in "code", "options", "libraries":
            names = sorted(old[table].keys() | new[table].keys())
            if changed := [n for n in names if old[table].get(n) != new[table].get(n)]:
                changes.append(
                    f"its {table} ({', '.join(changed[:5])}{', ...' * (len(changed) > 5)})"
                )
        return changes


class Loaded(NamedTuple):
    setup: Setup
    files: list[str]  # the user's own, which a cluster's workers need
    import_paths: list[str]  # the folders that they are imported from


class Level(NamedTuple):
    """An idle worker's use of the machine, from which the next run's is counted."""

    memory: int
    cpu_seconds: float
    fit: bool  # False if something was left behind that would disturb another run


class Outcome(NamedTuple):
    measured: Measured
    setup: Setup
    machine: Machine
    warmed_up: bool


class Runner(Protocol):
    """This machine, or a cluster."""

    memory_limit: int

    def load(self, solvers: list[Solver]) -> dict[str, set[Setup]]:
        """Each solver's setups, one for each kind of machine. Raises ValueError if one fails."""

    def capacity(self) -> int:
        """How many runs can be under way at once."""

    def submit(self, solver: Solver, job: Job) -> Future[Outcome]: ...

    def outcome(self, future: Future[Outcome]) -> Outcome: ...

    def close(self) -> None: ...
