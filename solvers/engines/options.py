"""Checking the options that general solvers have in common."""

from collections.abc import Collection, Mapping
from typing import Any

from solvers.contract.budget import OptionError


def require_one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        named = [
            str(c).lower() if isinstance(c, bool) else repr(c) for c in choices if c is not None
        ]
        given = (
            f"the text {value!r}" if isinstance(value, str) and value in named else repr(value)
        )  # such as "false"
        raise OptionError(f"{name} must be {' or '.join(named)}, not {given}")


def tuning_words(
    tuned: Any, settings: Mapping[str, Any], given: Mapping[str, Any] | None = None
) -> str:
    """What a report says of a solver's settings: ours if it is `tuned`, then the user's.

    >>> tuning_words(True, {"phase": 0}), tuning_words(False, {"phase": 0})
    ('phase=0', "the engine's defaults")
    """
    require_one_of("tuned", tuned, (True, False))
    changed = {**(settings if tuned else {}), **(given or {})}
    return (
        ", ".join(f"{name}={value}" for name, value in changed.items()) or "the engine's defaults"
    )
