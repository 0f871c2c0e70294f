"""What the store says of a study, its solvers and its instances."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from solvers import AnyProblem, problem_from_record
from solvers.contract.declaration import Description
from solvers.contract.registry import Kind


@dataclass(frozen=True)
class SolverDetails:
    name: str
    backend: str = ""  # the built-in backend's name; nothing for a user's solver
    kind: Kind = Kind.SEARCH
    options: dict[str, Any] = field(default_factory=dict)
    external: bool = False  # a command, whose time includes starting its process
    description: Description = Description()  # noqa: RUF009


@dataclass(frozen=True)
class GroupDetails:
    name: str
    solvers: list[str]  # the names of those that it runs
    time_limit: float
    repeats: int = 1
    ladder: bool = False
    planned: int = 0  # runs of each of its solvers


@dataclass(frozen=True)
class StudyDetails:
    name: str
    solvers: list[SolverDetails]
    groups: list[GroupDetails]
    time_limit: float
    memory_limit: int
    planned: int  # runs, over all solvers
    jobs: int = 1
    seed: int = 0
    started: str = ""  # when it was last started or resumed, in ISO 8601
    version: str = ""  # this suite's
    commit: str = ""
    settings: dict[str, Any] = field(default_factory=dict)  # as in a study file, but no solvers

    def solver(self, name: str) -> SolverDetails:
        return next(solver for solver in self.solvers if solver.name == name)

    def only(self, names: list[str]) -> "StudyDetails":
        """The study as if it had no other solvers."""
        groups = [
            replace(group, solvers=[name for name in group.solvers if name in names])
            for group in self.groups
        ]
        return replace(
            self,
            solvers=[solver for solver in self.solvers if solver.name in names],
            groups=[group for group in groups if group.solvers],
            planned=sum(group.planned * len(group.solvers) for group in groups),
        )


@dataclass(frozen=True)
class InstanceDetails:
    key: str
    name: str
    group: str
    board: str  # its size and kind in words, whatever the start
    board_key: str  # the same for instances that differ only in their start
    record: dict[str, Any]  # the problem's `to_record()`
    parameters: dict[str, Any] = field(default_factory=dict)  # what its group varies
    # Squares as [row, col], or positions in a graph's `nodes`. None if none is stored.
    tour: list[Any] | None = None
    tour_by: str = ""  # the solver that found it
    certificate: list[Any] | None = None

    @cached_property
    def problem(self) -> AnyProblem:
        return problem_from_record(self.record)
