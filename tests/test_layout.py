"""Imports run one way, as docs/architecture.md lists the folders."""

import ast
import re

import pytest
from support import ROOT

ARCHITECTURE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("package", ["solvers", "experiments"])
def test_a_folder_imports_only_those_above_it(package):
    section = ARCHITECTURE.partition(f"## `{package}/`")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    folders = re.findall(r"`(\w+)/`", " ".join(cells))
    assert set(folders) == {path.parent.name for path in ROOT.glob(f"{package}/*/__init__.py")}
    for place, folder in enumerate(folders):
        below = tuple(f"{package}.{other}." for other in folders[place + 1 :])
        for path in ROOT.glob(f"{package}/{folder}/**/*.py"):
            assert not [name for name in imports_of(path) if f"{name}.".startswith(below)], path


def test_the_packages_meet_only_at_the_public_names():
    for path in ROOT.glob("solvers/**/*.py"):
        assert not [name for name in imports_of(path) if name.startswith("experiments")], path
    for path in ROOT.glob("experiments/**/*.py"):
        used = {name for name in imports_of(path) if name.startswith("solvers")}
        assert used <= {"solvers", "solvers.harness"}, path
