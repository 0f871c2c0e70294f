"""The harness: study -> runs to do -> workers -> validator -> store -> analysis -> report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.interface import Done, Interrupted, load, run_study

__all__ = ["Done", "Interrupted", "load", "run_study"]


def __getattr__(name: str) -> Any:
    """Workers import this package too, and must not wait for pandas and matplotlib."""
    if name in __all__:
        return getattr(import_module("experiments.interface"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
