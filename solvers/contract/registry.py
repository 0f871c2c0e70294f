"""The table of backends. Each is the module of its name, imported when first used."""

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from solvers.contract.judging import Backend, solver_for
from solvers.model.problem import Problem
from solvers.model.result import Result


class Entry(NamedTuple):
    knows: str  # printed in every report, so that readers can judge the comparison
    reach: int  # the largest side at which the asv suite times it
    specialist: bool = False  # may use theorems and stored blocks, so is never ranked


BACKENDS = {
    "recursive": Entry("Python recursion. A fixed move order, no pruning.", 6),
    "backtracking": Entry("Compiled. A fixed move order, no pruning.", 6),
    "greedy": Entry("Compiled. Moves sorted by degree on the empty board, no pruning.", 8),
    "warnsdorff": Entry("Compiled. Moves sorted by unvisited neighbours, no pruning.", 200),
    "networkx": Entry("Python. A colour count, least degree first, connectivity pruning.", 20),
    "cpsat": Entry("Native. The circuit model knows a colour count; positions does not.", 20),
    "sat": Entry("Native CaDiCaL. A colour count, lazy subtour cuts.", 50),
    "asp": Entry("Native clingo. A colour count, reachability.", 20),
    "twofactor": Entry("Compiled, incomplete. A colour count, matching, cycle merging.", 1000),
    "tiling": Entry("NumPy. Existence theorems and stored blocks.", 1000, specialist=True),
    "auto": Entry("Existence theorems, then tiling, twofactor and sat.", 1000, specialist=True),
}


def backends() -> list[str]:
    """The names of the built-in backends."""
    return list(BACKENDS)


def check_name(name: str) -> None:
    if name not in BACKENDS:
        nearest = get_close_matches(str(name).lower(), BACKENDS, n=1)
        hint = f"did you mean {nearest[0]!r}? " if nearest else ""
        raise ValueError(f"unknown backend {name!r}: {hint}The backends are {', '.join(BACKENDS)}")


@cache
def built_in(name: str) -> Backend:
    check_name(name)
    return import_module(f"solvers.{name}").find_tour


def solve(
    problem: Problem,
    backend: str | Backend = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Result:
    """Solve `problem` with a built-in backend or a function, and validate the answer."""
    find_tour = backend if callable(backend) else built_in(backend)
    return solver_for(find_tour)(problem, time_limit, seed, **options)
