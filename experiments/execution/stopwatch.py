"""A run's times, in memory that a worker shares with its supervisor, so that they outlive it."""

import mmap
from pathlib import Path
from time import perf_counter

from solvers.harness import SearchClock


class Stopwatch:
    """`started` and `stopped` are by `perf_counter`, which processes share; 0 means not yet."""

    def __init__(self, scratch: Path) -> None:
        with (scratch / "stopwatch").open("a+b") as file:
            if not file.tell():
                file.write(bytes(16 + SearchClock.BYTES))
                file.flush()
            memory = memoryview(mmap.mmap(file.fileno(), 0))
        self._cells, self.search = memory[:16].cast("d"), SearchClock(memory[16:])

    def reset(self) -> None:
        self._cells[0] = self._cells[1] = 0.0
        self.search.reset()

    def start(self) -> None:
        self._cells[0] = perf_counter()

    def stop(self) -> None:
        self._cells[1] = perf_counter()

    @property
    def started(self) -> float:
        return self._cells[0]

    @property
    def stopped(self) -> float:
        return self._cells[1]
