"""A solver as a study names it: a built-in backend, a user's function, or a command."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from experiments.storage.provenance import without_home
from solvers.contract.loading import split_target
from solvers.contract.registry import BACKENDS, Kind, check_name
from solvers.formats.notation import parse_backend

VIRTUAL_BEST = "virtual best"  # the reports' own row


@dataclass(frozen=True)
class Solver:
    name: str
    folder: Path  # its working folder, which relative paths start from
    target: str = ""  # a backend's name, file.py:function or module:function
    options: dict[str, Any] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    import_paths: tuple[Path, ...] = ()  # further folders that hold its modules

    @property
    def backend(self) -> str:
        """The built-in backend's name, or nothing."""
        return self.target if self.target in BACKENDS else ""

    @property
    def specialist(self) -> bool:
        return bool(self.backend) and BACKENDS[self.backend].kind is Kind.REFERENCE

    @property
    def knows(self) -> str:
        if self.command:
            return "An external command. Its time includes process start-up."
        return "A built-in backend." if self.backend else "A user's Python function."


def from_text(
    text: str, folder: Path, name: str = "", more_options: dict[str, Any] | None = None
) -> Solver:
    """
    >>> [from_text(text, Path()).name for text in ("cpsat[ workers=2 ]", "lab/mine.py:find_tour")]
    ['cpsat[workers=2]', 'mine']
    """
    target, options = parse_backend(text)
    options |= more_options or {}
    label = target
    if parts := split_target(target):
        source, function = parts
        is_file = source.endswith(".py")
        label = Path(source).stem if is_file else source.rpartition(".")[2]
        target = (
            f"{(folder / Path(source).expanduser()).resolve() if is_file else source}:{function}"
        )
    else:
        check_name(target)
    if options:
        label += f"[{','.join(f'{key}={value}' for key, value in options.items())}]"
    return Solver(name or without_home(label), folder, target, options)


def named_apart(solvers: list[Solver]) -> list[Solver]:
    """Tell functions from one file apart by their own names. Refuse any other clash."""
    uses = Counter(solver.name for solver in solvers)
    renamed = [
        replace(solver, name=f"{solver.name}:{parts[1]}")
        if uses[solver.name] > 1 and (parts := split_target(solver.target))
        else solver
        for solver in solvers
    ]
    name, count = Counter(solver.name for solver in renamed).most_common(1)[0]
    if VIRTUAL_BEST in uses:
        raise ValueError(f"the name {VIRTUAL_BEST!r} is kept for the reports' own row")
    if count > 1:
        raise ValueError(f"two solvers are named {name!r}: give each a name in a study file")
    return renamed
