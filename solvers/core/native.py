"""Keeping the clock and Ctrl-C while a native solver runs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from solvers.core.contract import Budget

Answer = TypeVar("Answer")


def run_stoppably(work: Callable[[], Answer], stop: Callable[[], object], budget: Budget) -> Answer:
    """Call `work` in a thread, while this one waits for it, the time limit or Ctrl-C."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        try:
            while not wait([future], min(0.05, budget.remaining())).done:
                budget.check()
        finally:
            # A solver that has not yet begun its search misses a single request.
            while not future.done():
                stop()
                wait([future], 0.005)
        return future.result()
