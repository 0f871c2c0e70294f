"""Keeping the clock and Ctrl-C while a native solver runs."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from solvers.contract.budget import Budget

Answer = TypeVar("Answer")


def run_stoppably(work: Callable[[], Answer], stop: Callable[[], object], budget: Budget) -> Answer:
    """Call `work` in a thread, while this one waits for it, the time limit or Ctrl-C."""
    future: Future[Answer] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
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
