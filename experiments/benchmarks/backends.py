"""Every backend, by board size and start square."""

from math import nan

from experiments.benchmarks.cases import PROBLEMS, SIZES, STARTS
from solvers import Budget, backends, solve
from solvers.contract.registry import BACKENDS, built_in


class Solve:
    params = (backends(), SIZES, STARTS)
    param_names = ("backend", "size", "start")
    timeout = 300
    repeat = (3, 7, 2.0)  # at least, at most, and seconds to spend

    def setup_cache(self) -> None:
        """Compile in a process of its own, so that it shows in no time and no peak memory."""
        for backend in backends():
            built_in(backend)

    def setup(self, backend: str, size: str, start: str) -> None:
        self.problem = PROBLEMS[size, start]
        if self.problem.rows > BACKENDS[backend].reach:
            raise NotImplementedError  # asv's word for "skip"
        self.find_tour = built_in(backend)
        # This validates the answer and warms up. The backends are deterministic, so the timed
        # calls give the same answer.
        self.result = solve(self.problem, backend, time_limit=60)
        if self.result.tour is None:
            raise AssertionError(f"{backend} on {self.problem}: {self.result.status}")

    def time_solve(self, *case: str) -> None:
        self.find_tour(self.problem, Budget())

    def peakmem_solve(self, *case: str) -> None:
        self.find_tour(self.problem, Budget())

    def track_nodes(self, *case: str) -> float:
        return self.result.nodes or nan

    track_nodes.unit = "nodes"  # type: ignore[attr-defined]
