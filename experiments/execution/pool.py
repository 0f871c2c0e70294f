"""The workers of one machine: started on demand, reused, and replaced after a kill."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from experiments.execution.messages import Job, Limits, Loaded, Measured, Outcome
from experiments.execution.supervisor import Lost, Stopped, Supervisor
from experiments.storage.provenance import this_machine
from experiments.study.contestant import Solver
from solvers import Status

MAX_IDLE = 12  # each holds up to 200 MB of libraries


class Pool:
    """Any number of threads may call `load` and `run`."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.lock = threading.Lock()
        self.idle: list[Supervisor] = []  # the longest idle first
        self.busy: set[Supervisor] = set()
        self.loaded: dict[str, Loaded] = {}
        self.cold: set[str] = set()  # solvers whose warm-up went wrong
        self.closed = False

    def load(self, solver: Solver) -> Loaded:
        with self._worker(solver):
            return self.loaded[solver.name]

    def run(self, solver: Solver, job: Job) -> Outcome:
        with suppress(Lost):  # not the solver's doing, so it gets a second try
            return self._run(solver, job)
        try:
            return self._run(solver, job)
        except Lost as loss:
            if self.closed:
                raise
            return self._outcome(solver, Measured(Status.ERROR, message=str(loss)), True)

    def _run(self, solver: Solver, job: Job) -> Outcome:
        with self._worker(solver) as worker:
            return self._outcome(solver, worker.run(job), worker.warmed_up)

    def _outcome(self, solver: Solver, measured: Measured, warmed_up: bool) -> Outcome:
        return Outcome(measured, self.loaded[solver.name].setup, this_machine(), warmed_up)

    @contextmanager
    def _worker(self, solver: Solver) -> Iterator[Supervisor]:
        with self.lock:
            waiting = [each for each in self.idle if each.solver.name == solver.name]
            if waiting:
                self.idle.remove(waiting[-1])
                self.busy.add(waiting[-1])
        worker = waiting[-1] if waiting else self._start(solver)
        try:
            yield worker
        finally:
            self._release(worker, keep=worker.level.fit)

    def _start(self, solver: Solver) -> Supervisor:
        warm_up = solver.name not in self.cold
        with self.lock:
            if self.closed:
                raise OSError("the study was stopped")
            worker = Supervisor(solver, self.limits)
            self.busy.add(worker)
        try:
            loaded = worker.load(warm_up)
            if self.loaded.setdefault(solver.name, loaded).setup != loaded.setup:
                raise ValueError(
                    f"the code of {solver.name!r} changed while the study ran."
                    " It gets no more runs in this sitting"
                )
            worker.wait_until_ready(warm_up)
            if worker.level.fit or not warm_up:
                return worker
            trouble = "it left a process or thread running"
        except (Stopped, Lost) as stop:
            trouble = str(stop)
            if isinstance(stop, Lost) or not warm_up:
                self._release(worker, keep=False)
                raise OSError(f"starting {solver.name!r} failed: {stop}") from None
        except BaseException:
            self._release(worker, keep=False)
            raise
        self._release(worker, keep=False)
        self.cold.add(solver.name)
        print(f"{solver.name} will run without a warm-up: {trouble}", file=sys.stderr)
        return self._start(solver)

    def _release(self, worker: Supervisor, keep: bool) -> None:
        with self.lock:
            self.busy.discard(worker)
            if keep and not self.closed:
                self.idle.append(worker)
                if len(self.idle) <= MAX_IDLE:
                    return
                worker = self.idle.pop(0)
        worker.close()

    def close(self) -> None:
        """Kill every worker. The threads that use the busy ones close them."""
        with self.lock:
            self.closed = True
            idle, self.idle = self.idle, []
            for worker in (*idle, *self.busy):
                worker.let_go()
        for worker in idle:
            worker.close()
