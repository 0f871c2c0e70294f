"""What a loaded solver is made of, so that a stored run is reused only while it holds."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from itertools import pairwise
from pathlib import Path

from experiments.execution.conditions import Conditions, Setup
from experiments.execution.external import program_files
from experiments.execution.messages import Loaded
from experiments.storage.provenance import anonymous, this_machine
from experiments.study.contestant import Solver
from solvers import backends
from solvers.contract.declaration import Description
from solvers.contract.loading import split_target

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
NOT_USED_IN_RUNS = {"solvers.formats.drawing"}


def fingerprint(solver: Solver, newly_imported: set[str]) -> Loaded:
    """Call this in the worker, where imports resolve as they do for the solver."""
    walk = _ImportWalk(solver)
    if solver.command:
        options = {"command": list(solver.command)}
        for path in sorted(program_files(solver.command)):
            walk.add_file(path)
        for flag, module in pairwise(solver.command):
            if flag == "-m":  # as in `python -m module`
                walk.visit(f"{module}.__main__")
    else:
        options = dict(solver.options)
        source, function = split_target(solver.target) or (f"solvers.{solver.backend}", "find_tour")
        walk.code["function"] = f"{Path(source).name}:{function}"
        if not source.endswith(".py"):
            walk.own_package = source.partition(".")[0]
            walk.visit(source)
        elif Path(source).is_file():
            walk.add_file(Path(source))
        # Reading finds the imports inside functions, and running finds the computed ones.
        for name in sorted(newly_imported):
            spec = getattr(sys.modules.get(name), "__spec__", None)
            if not spec or not spec.has_location or spec.origin == source:
                continue
            if not _is_installed(Path(spec.origin)):
                walk.visit(name)
    conditions = Conditions.of(
        code=walk.code,
        options={name: anonymous(repr(value)) for name, value in options.items()},
        libraries=walk.libraries,
        cpu=this_machine().cpu,
    )
    return Loaded(
        Setup(solver.name, conditions),
        Description(),
        sorted(map(str, walk.users_files)),
        sorted(map(str, walk.import_paths)),
    )


class _ImportWalk:
    """Follows imports through local modules (their text counts) to libraries (their version)."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.own_package = ""
        self.code: dict[str, str] = {}
        self.libraries = {"python": sys.version.split()[0]}
        self.users_files: set[Path] = set()
        self.import_paths: set[Path] = set()
        self.seen = set(NOT_USED_IN_RUNS)

    def add_file(self, path: Path) -> None:
        inside = path.is_relative_to(self.solver.folder) and not path.is_relative_to(sys.prefix)
        name = path.relative_to(self.solver.folder) if inside and self.solver.command else path.name
        self.code[anonymous(str(name))] = _digest(path)
        if inside or not self.solver.command:
            self.users_files.add(path)
        if path.suffix == ".py":
            sys.path.insert(0, str(path.parent))  # as when the file is run
            self._follow(path, package="")

    def visit(self, name: str) -> None:
        if name in self.seen:
            return
        self.seen.add(name)
        top, parent = name.partition(".")[0], name.rpartition(".")[0]
        if parent and top != "solvers":
            self.visit(parent)
        spec = _find(name)
        if spec is None or not spec.has_location or not spec.origin:
            return
        path = Path(spec.origin)
        if _is_installed(path) and top not in ("solvers", self.own_package):
            if not _is_standard(path):
                self.libraries |= _versions(top)
            return
        self.code[anonymous(name)] = _digest(path)
        if top not in ("solvers", "experiments") and not _is_installed(path):
            self.users_files.add(path)
            self.import_paths.add(path.parents[name.count(".") + (path.stem == "__init__")])
        if name != "solvers" and path.suffix == ".py":  # its front page imports all of the core
            self._follow(path, spec.parent or "")

    def _follow(self, path: Path, package: str) -> None:
        for name in _imports(path, package):
            self.visit(name)
            if name in ("solvers.solve", "solvers.contract.registry") and not self.solver.backend:
                for backend in backends():  # solve() imports any of them by name
                    self.visit(f"solvers.{backend}")


def _imports(path: Path, package: str) -> Iterator[str]:
    """The names that a file may import. Those that are no modules are simply not found."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                if node.value.id == "solvers":
                    yield f"solvers.{node.attr}"
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = importlib.util.resolve_name(
                        "." * node.level + (node.module or ""), package
                    )
                    yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _find(name: str) -> ModuleSpec | None:
    """Locate a module without running it, or its package."""
    parent = name.rpartition(".")[0]
    with suppress(ImportError, ValueError, KeyError):
        if not parent or name in sys.modules:
            return importlib.util.find_spec(name)
        if (package := _find(parent)) and package.submodule_search_locations:
            return PathFinder.find_spec(name, list(package.submodule_search_locations))
    return None


def _is_standard(path: Path) -> bool:
    return path.is_relative_to(STANDARD_LIBRARY) and "site-packages" not in path.parts


def _is_installed(path: Path) -> bool:
    return _is_standard(path) or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


@cache
def _versions(module: str) -> dict[str, str]:
    try:
        return {module: metadata.version(module)}
    except metadata.PackageNotFoundError:  # named otherwise than its module: a slower search
        names = metadata.packages_distributions().get(module, [])
        return {name: metadata.version(name) for name in names}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
