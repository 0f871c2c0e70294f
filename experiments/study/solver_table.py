"""A solver as a study file states it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from experiments.execution.external import check_placeholders
from experiments.study.contestant import Solver, from_text
from experiments.study.table import Name, Table


class SolverTable(Table):
    name: Name | None = None
    backend: str | None = None
    options: dict[str, Any] = {}
    command: Annotated[list[str], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.backend is None) == (self.command is None):
            raise ValueError("give a solver either a backend or a command")
        if self.command and self.options:
            raise ValueError("a command takes no options: put them among its arguments")
        check_placeholders(self.command or [])
        return self

    def resolve(self, folder: Path) -> Solver:
        if self.command:
            name = self.name or Path(self.command[0]).stem
            return Solver(name, folder, command=tuple(self.command))
        return from_text(str(self.backend), folder, self.name or "", self.options)
