"""Whether stored runs still hold."""

from collections.abc import Iterable

from experiments.execution.conditions import Conditions, Setup
from experiments.study.contestant import Solver


def changes(
    solver: Solver, stored: Iterable[Setup], current: Iterable[Setup]
) -> dict[Setup, list[str]]:
    """For each stored setup, what has changed since, in words. With nothing, its runs hold.

    `current` has a setup for each kind of machine.
    """
    now = [setup.conditions for setup in current]
    return {old: min((_differences(old.conditions, new) for new in now), key=len) for old in stored}


def _differences(old: Conditions, new: Conditions) -> list[str]:
    found = [f"the CPU ({old.cpu} to {new.cpu})"] if old.cpu != new.cpu else []
    for table in "code", "options", "libraries", "environment":
        before, after = getattr(old, table), getattr(new, table)
        if names := [name for name in {*before, *after} if before.get(name) != after.get(name)]:
            found.append(f"its {table} ({_some(names)})")
    return found


def _some(names: list[str]) -> str:
    return ", ".join(sorted(names)[:5]) + (", ..." if len(names) > 5 else "")
