"""The runner's hold on one worker: hard limits on its time and memory."""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from experiments.execution.messages import Job, Level, Limits, Loaded, LoadFailure, Measured
from experiments.execution.processes import descendants, family_usage
from experiments.storage.provenance import MB
from experiments.study.contestant import Solver
from solvers import Status

GRACE = 0.4  # seconds past the limit in which a solver may stop itself, and so keep its worker
TICK_MS = 20  # between looks at the worker's memory
LOADING_MB = 1024  # on top of the memory limit, for imports and compilation
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class Stopped(Exception):
    """The worker gave no reply, and is gone."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Lost(Exception):
    """The worker was stopped from outside, through no fault of the solver's."""


class Supervisor:
    def __init__(self, solver: Solver, limits: Limits) -> None:
        assert limits.memory_mb is not None
        self.solver, self.limits, self.memory_limit = solver, limits, limits.memory_mb * MB
        self.level = Level(0, 0.0, True)
        self.warmed_up = False
        self.pid, self.peak, self.cpu_seconds = 0, 0, 0.0

        self.lifeline, far_lifeline = socket.socketpair()
        channel, far_channel = socket.socketpair()
        with far_lifeline, far_channel:
            ends = far_lifeline.fileno(), far_channel.fileno()
            # As in multiprocessing, the child imports from wherever this process does.
            paths = [str(Path(path).absolute()) for path in sys.path]
            script = f"import sys; sys.path[:] = {paths}; import {__package__}.guardian as g"
            self.guardian = subprocess.Popen(
                [sys.executable, "-P", "-c", f"{script}; g.main{ends}"],
                pass_fds=ends,
                env=ONE_THREAD | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for the runner to handle
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self.channel = Connection(channel.detach())
        self.replies = select.poll()
        self.replies.register(self.channel, select.POLLIN)

    def load(self, warm_up: bool) -> Loaded:
        """Raises ValueError if the solver cannot be loaded."""
        self._send((self.solver, warm_up))
        try:
            return self._startup_reply(self.limits.load_seconds)
        except Stopped as stop:
            raise self._unloadable(str(stop)) from None

    def wait_until_ready(self, warm_up: bool) -> None:
        """Raises Stopped if the warm-up hangs or crashes."""
        seconds = self.limits.warmup_seconds if warm_up else self.limits.load_seconds
        self.level, self.warmed_up = self._startup_reply(seconds), warm_up

    def _startup_reply(self, seconds: float) -> Any:
        reply = self._receive(seconds, self.memory_limit + LOADING_MB * MB)
        if isinstance(reply, str):
            raise self._unloadable(reply)
        return reply

    def _unloadable(self, reason: str) -> LoadFailure:
        return LoadFailure(f"cannot load the solver {self.solver.name!r}: {reason}")

    def run(self, job: Job) -> Measured:
        """Raises only Lost. Afterwards, `level.fit` says whether the worker can run another."""
        before, problem = self.level, job.problem
        self.level = before._replace(fit=False)
        self.peak, self.cpu_seconds = 0, before.cpu_seconds
        ceiling = before.memory + self.memory_limit
        self._send(job)
        started = time.perf_counter()
        try:
            unpacking = problem.size * 1e-7
            self._receive(job.time_limit + GRACE + unpacking, ceiling)
        except Stopped as stop:
            seconds, cpu_seconds = self.stopped_at - started, self.cpu_seconds - before.cpu_seconds
            peak_mb = max(0, self.peak - before.memory) / MB if self.peak else None
            return Measured(stop.status, seconds, max(0, cpu_seconds), None, peak_mb, str(stop))
        answered, sampled_peak = time.perf_counter(), self.peak

        try:  # Validation is off the solver's account, but an endless answer must not hang it.
            room = LOADING_MB * MB + 200 * problem.size
            measured, self.level = self._receive(10 + problem.size * 5e-6, ceiling + room)
        except Stopped as stop:
            message = f"reading the answer failed: {stop}"
            return Measured(Status.WRONG, answered - started, message=message)
        if sampled_peak:  # it counts the solver's children too
            peak_mb = max(measured.peak_mb or 0, (sampled_peak - before.memory) / MB)
            measured = measured._replace(peak_mb=peak_mb)
        if (measured.peak_mb or 0) * MB > self.memory_limit:
            return measured._replace(status=Status.MEMOUT, message=self._over_memory(), tour=None)
        return measured

    def _send(self, message: object) -> None:
        with suppress(OSError):  # a dead worker shows when its reply is awaited
            self.channel.send(message)

    def _receive(self, seconds: float, ceiling: int) -> Any:
        deadline = time.perf_counter() + seconds
        while not self.replies.poll(TICK_MS):
            self.pid = self.pid or next(iter(descendants(self.guardian.pid)), 0)
            memory, cpu_seconds = family_usage(self.pid) if self.pid else (0, 0.0)
            self.peak, self.cpu_seconds = max(self.peak, memory), max(self.cpu_seconds, cpu_seconds)
            self.stopped_at = time.perf_counter()
            if memory > ceiling:
                raise Stopped(Status.MEMOUT, self._over_memory())
            if self.stopped_at > deadline and not self.replies.poll(0):
                raise Stopped(Status.TIMEOUT, f"killed after {seconds:.3g} s without a reply")
        try:
            return self.channel.recv()
        except (EOFError, OSError):
            self.stopped_at = time.perf_counter()
            raise self._cause_of_death() from None

    def _over_memory(self) -> str:
        return f"it took more than the memory limit of {self.limits.memory_mb} MB"

    def _cause_of_death(self) -> Stopped | Lost:
        self.lifeline.settimeout(5)
        try:
            code = int(self.lifeline.recv(16))
        except TimeoutError:
            return Stopped(Status.ERROR, "it closed its worker's connection")
        except (OSError, ValueError):
            return Lost("its worker was stopped from outside")
        if code >= 0:
            return Stopped(Status.ERROR, f"its process exited with code {code}")
        name = {each.value: each.name for each in signal.Signals}.get(-code, f"signal {-code}")
        return Stopped(Status.ERROR, f"its process died of {name} ({signal.strsignal(-code)})")

    def let_go(self) -> None:
        """Have the guardian kill everything. Any thread may call this."""
        with suppress(OSError):
            self.lifeline.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.let_go()
        self.guardian.wait()
        self.lifeline.close()
        self.channel.close()
