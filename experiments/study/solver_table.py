"""A solver as a study file states it."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from experiments.execution.external import check_placeholders
from experiments.study.contestant import Solver, label
from experiments.study.table import Name, Table
from solvers.contract.loading import split_target
from solvers.contract.registry import BACKENDS, Kind, backends, check_name
from solvers.formats.notation import parse_backend


class SolverTable(Table):
    """A bare text, path or function stands for a table with only `backend`."""

    name: Name | None = None
    backend: str | Callable[..., Any] | None = None
    options: dict[str, Any] = {}
    command: Annotated[list[str], Field(min_length=1)] | None = None
    kind: Annotated[Kind, Field(strict=False)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, table: Any) -> Any:
        table = str(table) if isinstance(table, PathLike) else table
        return {"backend": table} if isinstance(table, str) or callable(table) else table

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.backend is None) == (self.command is None):
            raise ValueError("give a solver either a backend or a command")
        if self.command and self.options:
            raise ValueError("a command takes no options: put them among its arguments")
        check_placeholders(self.command or [])
        return self

    def resolve(self, folder: Path) -> list[Solver]:
        """The solvers that the table stands for, with paths starting from `folder`."""
        kind = self.kind or Kind.SEARCH
        if self.command:
            name = self.name or Path(self.command[0]).stem
            return [Solver(name, folder, command=tuple(self.command), kind=kind)]
        if callable(self.backend):
            name = self.name or label(getattr(self.backend, "__name__", "function"), self.options)
            return [Solver(name, folder, options=self.options, kind=kind, function=self.backend)]
        target, options = parse_backend(str(self.backend))
        options |= self.options
        if parts := split_target(target):
            source, function = parts
            stem = source.rpartition(".")[2]
            if source.endswith(".py"):
                stem, source = (
                    Path(source).stem,
                    str((folder / Path(source).expanduser()).resolve()),
                )
            name = self.name or label(stem, options)
            return [Solver(name, folder, f"{source}:{function}", options, kind=kind)]
        names = backends(target) if target in list(Kind) else [target]
        for name in names:
            check_name(name)
        return [
            Solver(
                self.name or label(name, options), folder, name, options, kind=BACKENDS[name].kind
            )
            for name in names
        ]
