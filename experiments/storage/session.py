"""One sitting of a study: load the solvers, reuse what holds, run the rest, store each run."""

import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from enum import IntEnum
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tqdm import tqdm

from experiments.execution.local import LocalRunner
from experiments.execution.messages import Job, Limits, Measured, Outcome, Runner, Setup
from experiments.storage import store as stores
from experiments.storage.provenance import anonymous, suite_version, this_machine
from experiments.study.contestant import Solver
from experiments.study.instances import expand
from experiments.study.plan import Plan, Slot
from experiments.study.settings import Study
from solvers import Status

SKIPPED = Measured(Status.SKIPPED, message="not measured: it decided nothing at two smaller sizes")


class Ending(IntEnum):
    """As the command's exit code."""

    FINISHED = 0
    SOLVER_CHANGED = 2
    INTERRUPTED = 130


def run_study(
    study: Study, solvers: list[Solver], folder: Path, jobs: int, scheduler: str | None = None
) -> Ending:
    """Bring the folder's store up to date with the study."""
    instances = expand(study, len(solvers))
    limits = Limits(study.memory_limit, study.warmup_limit, study.load_limit)
    with stores.writing(folder) as store, closing(_runner(limits, jobs, scheduler)) as runner:
        _say(f"Loading {len(solvers)} solver{'s' * (len(solvers) > 1)} (the first time compiles)")
        setups = {}
        for name, loaded in runner.load(solvers).items():
            if isinstance(loaded, ValueError):
                raise loaded
            setups[name] = {each.setup for each in loaded}
        plan = Plan(study, solvers, instances, runner.memory_limit, store)
        for solver in solvers:
            store.follow_renaming(setups[solver.name], names_in_use=set(setups))
            _say(plan.reuse(solver, setups[solver.name], store))
        reused = plan.reused_ids()
        store.begin_session(_details(study, solvers, plan, runner), reused)
        _say(f"{len(plan):,} runs: {len(reused):,} reused, {len(plan) - len(reused):,} to do")
        pace = 0.2 if sys.stderr.isatty() else 30  # a log file needs few updates
        with tqdm(
            total=len(plan),
            initial=len(reused),
            unit="run",
            mininterval=pace,
            maxinterval=60,
            smoothing=0,
        ) as bar:
            return _Dispatcher(plan, runner, store, setups, bar).run()


def _runner(limits: Limits, jobs: int, scheduler: str | None) -> Runner:
    if scheduler is None:
        return LocalRunner(limits, jobs)
    try:
        from experiments.execution.cluster import ClusterRunner
    except ImportError:
        raise ValueError('--scheduler needs the cluster extra: pip install ".[cluster]"') from None
    return ClusterRunner(limits, scheduler)


def _say(line: str) -> None:
    if line:
        print(line, file=sys.stderr)


def _details(study: Study, solvers: list[Solver], plan: Plan, runner: Runner) -> dict[str, Any]:
    settings = study.model_dump(exclude={"solvers"})
    settings["memory_limit"] = runner.memory_limit
    for group in settings["groups"]:
        group["files"] = [anonymous(Path(file).name) for file in group["files"]]
    return {
        "study": settings,
        "solvers": [
            {
                "name": solver.name,
                "backend": solver.backend,
                "knows": solver.knows,
                "specialist": solver.specialist,
                "external": bool(solver.command),
            }
            for solver in solvers
        ],
        "planned": len(plan),
        "jobs": runner.capacity(),
        **suite_version(),
    }


class _Dispatcher:
    """Keeps the runner full, and stores each outcome as it arrives."""

    def __init__(
        self,
        plan: Plan,
        runner: Runner,
        store: stores.Store,
        setups: dict[str, set[Setup]],
        bar: tqdm,
    ) -> None:
        self.plan, self.runner, self.store, self.setups, self.bar = plan, runner, store, setups, bar
        self.running: dict[Future[Outcome], tuple[Solver, Slot]] = {}
        self.finished: SimpleQueue[Future[Outcome] | None] = SimpleQueue()  # None: a signal
        self.halted: set[str] = set()

    def run(self) -> Ending:
        with self._signals_queued():
            for wave in self.plan.waves(self.runner.capacity()):
                for solver, slot in wave:
                    self._start(solver, slot)
                    if not self._wait(until_below=self.runner.capacity()):
                        return Ending.INTERRUPTED
                if not self._wait(until_below=1):
                    return Ending.INTERRUPTED
        return Ending.SOLVER_CHANGED if self.halted else Ending.FINISHED

    def _start(self, solver: Solver, slot: Slot) -> None:
        if solver.name in self.halted:
            return
        if self.plan.has_fallen_off(solver.name, slot):
            self._keep(
                slot, Outcome(SKIPPED, next(iter(self.setups[solver.name])), this_machine(), True)
            )
            return
        _, _, seed, time_limit, _ = slot.key
        future = self.runner.submit(solver, Job(slot.instance.problem, time_limit, seed))
        self.running[future] = solver, slot
        future.add_done_callback(self.finished.put)

    def _wait(self, until_below: int) -> bool:
        """Store outcomes until fewer runs are under way. Return False on a signal."""
        while len(self.running) >= until_below:
            future = self.finished.get()
            if future is None:
                for done in [each for each in self.running if each.done()]:
                    self._collect(done)
                return False
            self._collect(future)
        return True

    def _collect(self, future: Future[Outcome]) -> None:
        solver, slot = self.running.pop(future)
        try:
            outcome = self.runner.outcome(future)
        except ValueError as error:  # it no longer loads as it did; the others go on
            self.halted.add(solver.name)
            self.bar.write(f"error: {error}", file=sys.stderr)
        else:
            self._keep(slot, outcome)

    def _keep(self, slot: Slot, outcome: Outcome) -> None:
        self.store.add_run(slot.key, outcome)
        self.plan.note(outcome.setup.solver, slot, outcome.measured.status)
        self.bar.update()

    @contextmanager
    def _signals_queued(self) -> Iterator[None]:
        """As an exception, Ctrl-C could fall between a run's end and its storing."""
        previous = {
            number: signal.signal(number, lambda *_: self.finished.put(None))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
