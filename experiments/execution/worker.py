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

from experiments.execution import processes
from experiments.execution.external import Command, read_answer
from experiments.execution.fingerprint import fingerprint
from experiments.execution.messages import Job, Level, Measured
from experiments.storage.provenance import MB, anonymous
from experiments.study.contestant import Solver
from solvers import InvalidCertificate, InvalidTour, Problem, Result, Status
from solvers.contract.budget import OptionError
from solvers.contract.declaration import Backend, describe_backend
from solvers.contract.judging import Attempt, attempt, judge
from solvers.contract.loading import describe, load_backend
from solvers.kernels.cache import cache_folder

WARM_UP = [Problem(5, 5, start=(0, 0)), Problem(3, 4, start=(0, 0)), Problem(5, 5, start=(2, 2))]
WARM_UP_SECONDS = 0.3  # each, for a solver that watches its budget
MAX_STORED_TOUR = 50 * 50
MAX_GROWTH = 200 * MB  # kept after runs; beyond it, the worker is replaced


def serve(channel: int) -> None:
    runner = Connection(channel)
    solver, warm_up = runner.recv()
    try:
        before = set(sys.modules)
        worker = _Worker(solver, _load(solver), runner)
        runner.send(fingerprint(solver, set(sys.modules) - before))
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


def _load(solver: Solver) -> Backend:
    os.chdir(solver.folder)
    sys.path[:0] = map(str, (solver.folder, *solver.import_paths)) if not solver.backend else ()
    if not solver.backend and not solver.command:
        # Numba's cache misses a change in another file, and would have us time the old code.
        version = hashlib.sha256(fingerprint(solver, set()).setup.conditions.encode()).hexdigest()
        os.environ["NUMBA_CACHE_DIR"] = str(cache_folder() / "users" / version[:16])
    find_tour = Command(solver.command) if solver.command else load_backend(solver.target)
    describe_backend(find_tour, solver.options)
    return find_tour


class _Worker:
    def __init__(self, solver: Solver, find_tour: Backend, runner: Connection) -> None:
        self.solver, self.find_tour, self.runner = solver, find_tour, runner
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
            return attempt(self.find_tour, *job, self.solver.options)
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
            seconds=claimed.claim.seconds,
            cpu_seconds=cpu_seconds,
            nodes=claimed.claim.nodes if 0 < (claimed.claim.nodes or 0) < 2**63 else None,
            peak_mb=None if self.solver.command else peak_mb,
            message=anonymous(judged.message)[:500] if judged.message else "",
        )

    def _judge(self, problem: Problem, claimed: Attempt) -> Measured:
        try:
            if self.solver.command and claimed.claim.status is Status.SOLVED:
                claimed = claimed._replace(evidence=read_answer(claimed.evidence, problem))
            result = judge(problem, claimed)
        except (InvalidTour, InvalidCertificate) as fault:
            return Measured(Status.WRONG, message=str(fault))
        except BaseException as error:
            return Measured(Status.WRONG, message=f"reading the answer raised {describe(error)}")
        keep = result.tour and problem.area <= MAX_STORED_TOUR
        return Measured(
            result.status,
            message=result.message,
            certified=result.certificate is not None,
            tour=str(result.tour.squares.tolist()).replace(" ", "") if result.tour and keep else "",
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
