"""Finding a backend by what a user types: a name, file.py:function or module:function."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from solvers.contract.declaration import Backend
from solvers.contract.judging import Attempt
from solvers.contract.registry import built_in
from solvers.model import AnyProblem


@dataclass(frozen=True)
class Convention:
    """How a user's program takes its problem and gives its answer."""

    signature: tuple[str, ...] | None = None  # a function's arguments, if not (problem, budget)
    stdin: str = ""  # a command's input, with placeholders
    one_based: bool = False  # its squares count from 1, going in and coming out
    no_tour: str = ""  # its words for "there is no tour"


class Entrant(NamedTuple):
    """Any solver, ready to run.

    `find_tour` is a backend, for `attempt`. `read` turns that attempt into one for `judge`, off
    the clock. It may change the status, and raises InvalidTour for a false claim.
    """

    find_tour: Backend
    read: Callable[[AnyProblem, Attempt], Attempt] = lambda problem, claimed: claimed


def split_target(target: str) -> tuple[str, str] | None:
    """(file or module, function), or None for a built-in name. The function is optional."""
    if target.endswith(".py"):
        return target, "find_tour"
    source, colon, function = target.rpartition(":")
    return (source, function) if colon else None


def load_backend(target: str) -> Backend:
    """Import a backend. Raises ValueError with the reason, whatever the user's code raised."""
    parts = split_target(target)
    if parts is None:
        return built_in(target)
    source, name = parts
    if source.endswith(".py") and not Path(source).is_file():
        raise ValueError(f"there is no file {source}")
    try:
        module = _import_file(source) if source.endswith(".py") else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise ValueError(f"importing {source} raised {describe(error)}") from None
    function = getattr(module, name, None)
    if not callable(function):
        raise ValueError(f"{source} has no function {name!r}")
    return function


def _import_file(source: str) -> ModuleType:
    path = Path(source).resolve()
    sys.path.insert(0, str(path.parent))  # as when the file is run, so that it finds its helpers
    name = f"user_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in the user's code that raised it."""
    ours = (
        str(Path(__file__).parents[2] / "solvers"),
        str(Path(__file__).parents[2] / "experiments"),
    )
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if not f.filename.startswith((*ours, "<frozen"))]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ") + place
