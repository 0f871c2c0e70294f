"""Keeping the clock and Ctrl-C while a native solver runs."""

import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from threading import TIMEOUT_MAX, Thread, Timer
from typing import TypeVar

from solvers.contract.budget import Budget
from solvers.contract.processes import kill_family

Answer = TypeVar("Answer")


def run_stoppably(work: Callable[[], Answer], stop: Callable[[], object], budget: Budget) -> Answer:
    """Search in a thread, while this one waits for the answer, the time limit or Ctrl-C."""
    future: Future[Answer] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                with budget.searching():
                    answer = work()
                future.set_result(answer)
            except BaseException as error:
                future.set_exception(error)

    try:  # with an executor, Ctrl-C could come before we held the future
        Thread(target=run).start()
        while not wait([future], min(0.05, budget.remaining())).done:
            budget.check()
    finally:
        # A solver that has not yet begun its search misses a single request.
        while not (future.cancel() or future.done()):
            stop()
            wait([future], 0.005)
    return future.result()


def output_of(command: Sequence[str], budget: Budget) -> list[str]:
    """Run a program, and return the lines that it prints, errors too. It ends with the run."""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        alarm = Timer(min(budget.remaining(), TIMEOUT_MAX), kill_family, [process.pid])
        try:
            alarm.start()
            printed = list(process.stdout)
        finally:
            alarm.cancel()
            kill_family(process.pid)
    budget.check()
    return printed
