"""The process that holds one solver, and runs, measures and validates one job after another.

To the solver that it is sent it replies with `Loaded`, or with text if it fails, and then with
its `Level`. To each job it replies twice: with None when the solver's clock has stopped, and
with (`Measured`, `Level`) once the answer has been judged.
"""

import gc
import hashlib
import os
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

from experiments.execution import processes
from experiments.execution.external import Entrant, load_solver
from experiments.execution.fingerprint import fingerprint
from experiments.execution.messages import Job, Level, Measured
from experiments.storage.provenance import MB, anonymous
from experiments.study.contestant import Solver
from solvers import AnyProblem, InvalidCertificate, InvalidTour, Problem, Result, Status
from solvers.contract.budget import OptionError
from solvers.contract.declaration import describe_backend
from solvers.contract.judging import Attempt, attempt, judge
from solvers.contract.loading import describe
from solvers.kernels.cache import cache_folder
from solvers.model.result import COUNTERS

WARM_UP = [Problem(5, 5, start=(0, 0)), Problem(3, 4, start=(0, 0)), Problem(5, 5, start=(2, 2))]
WARM_UP_SECONDS = 0.3  # each, for a solver that watches its budget
MEASURES = "seconds", "search_seconds", "settled_by_check", *COUNTERS
MAX_STORED_TOUR = 50 * 50
MAX_GROWTH = 200 * MB  # kept after runs; beyond it, the worker is replaced


def serve(channel: int) -> None:
    runner = Connection(channel)
    solver, warm_up = runner.recv()
    try:
        before = set(sys.modules)
        worker = _Worker(solver, _load(solver), runner)
        description = describe_backend(worker.entrant.find_tour, solver.options)
        runner.send(
            fingerprint(solver, set(sys.modules) - before)._replace(description=description)
        )
        if warm_up:
            worker.warm_up()
    except ValueError as error:
        runner.send(str(error))
        return
    gc.collect()
    gc.freeze()  # so that no run pays for scanning the libraries' objects
    runner.send(worker.settle(first=True))
    while True:
        measured = worker.run(runner.recv())
        runner.send((measured, worker.settle()))


def _load(solver: Solver) -> Entrant:
    os.chdir(solver.folder)
    sys.path[:0] = map(str, (solver.folder, *solver.import_paths)) if not solver.backend else ()
    if not solver.backend and not solver.command:
        # Numba's cache misses a change in another file, and would have us time the old code.
        version = hashlib.sha256(
            fingerprint(solver, set()).setup.conditions.to_json().encode()
        ).hexdigest()
        os.environ["NUMBA_CACHE_DIR"] = str(cache_folder() / "users" / version[:16])
    return load_solver(solver)


class _Worker:
    def __init__(self, solver: Solver, entrant: Entrant, runner: Connection) -> None:
        self.solver, self.entrant, self.runner = solver, entrant, runner
        self.pid = os.getpid()
        self.memory = self.first_memory = 0

    def warm_up(self) -> None:
        """Let it compile and fill its caches. Only a bad option counts as a failure."""
        for problem in WARM_UP:
            try:
                self._attempt(Job(problem, WARM_UP_SECONDS, 0))
            except OptionError:
                raise
            except BaseException:
                continue

    def _attempt(self, job: Job) -> Attempt:
        try:
            return attempt(self.entrant.find_tour, *job, self.solver.options)
        finally:
            if os.getpid() != self.pid:  # a copy that the solver forked
                os._exit(0)

    def run(self, job: Job) -> Measured:
        processes.reset_own_peak()
        cpu_before, started = processes.own_cpu_seconds(), time.perf_counter()
        try:
            claimed = self._attempt(job)
        except BaseException as error:
            status = Status.MEMOUT if isinstance(error, MemoryError) else Status.ERROR
            claimed = Attempt(
                Result(status, time.perf_counter() - started, message=describe(error))
            )
        cpu_seconds = processes.own_cpu_seconds() - cpu_before
        peak_mb = max(0, processes.own_memory(b"VmHWM") - self.memory) / MB
        self.runner.send(None)

        judged = self._judge(job.problem, claimed)
        return judged._replace(
            **measures(claimed.claim),
            cpu_seconds=cpu_seconds,
            peak_mb=None if self.solver.command else peak_mb,
            message=anonymous(judged.message)[:500] if judged.message else "",
        )

    def _judge(self, problem: AnyProblem, claimed: Attempt) -> Measured:
        try:
            result = judge(problem, self.entrant.read(problem, claimed))
        except (InvalidTour, InvalidCertificate) as fault:
            return Measured(Status.WRONG, message=str(fault))
        except BaseException as error:
            return Measured(Status.ERROR, message=f"reading the answer raised {describe(error)}")
        return Measured(
            result.status,
            message=result.message,
            certified=result.certificate is not None,
            tour=_as_data(problem, result.tour),
            certificate=_as_data(problem, result.certificate),
        )

    def settle(self, first: bool = False) -> Level:
        """Clear up between runs, off the clock."""
        memory = processes.own_memory(b"VmRSS")
        if memory > self.memory + MB:
            gc.collect()
            processes.return_free_memory()
            memory = processes.own_memory(b"VmRSS")
        self.memory = memory
        if first:
            self.first_memory = memory
        fit = not (
            memory > self.first_memory + MAX_GROWTH
            or processes.has_children()
            or _has_busy_thread()
        )
        return Level(memory, processes.own_cpu_seconds(), fit)


def _has_busy_thread() -> bool:
    if threading.active_count() == 1:
        return False
    before = time.process_time()
    time.sleep(0.005)
    return time.process_time() - before > 0.001


def measures(claim: Result) -> dict[str, Any]:
    found = {name: getattr(claim, name) for name in MEASURES}
    return {name: value for name, value in found.items() if value is not None and value < 2**63}


def _as_data(problem: AnyProblem, evidence: Any) -> list[Any] | None:
    if evidence is None or problem.size > MAX_STORED_TOUR:
        return None
    if isinstance(problem, Problem):
        return evidence.squares.tolist()
    return [problem.index[node] for node in getattr(evidence, "nodes", evidence)]
