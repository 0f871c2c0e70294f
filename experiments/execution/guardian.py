"""The process between the runner and a worker. It runs no solver code, so it always responds.

It waits until the worker ends or the lifeline to the runner closes, as it does even when the
runner gets SIGKILL. Then it kills every descendant, and reports how the worker ended.
"""

import os
import select
import signal
from contextlib import suppress
from importlib import import_module

from experiments.execution.processes import (
    adopt_orphans,
    descendants,
    die_with_parent,
    has_children,
)


def main(lifeline: int, channel: int) -> None:
    adopt_orphans()
    worker = os.fork()
    if worker == 0:
        os.close(lifeline)
        os.setpgid(0, 0)
        os.set_inheritable(channel, False)
        die_with_parent()
        adopt_orphans()
        # Imported only here, so that the guardian stays small.
        import_module("experiments.execution.worker").serve(channel)
        os._exit(0)

    os.close(channel)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    try:
        while not (ended := os.waitpid(worker, os.WNOHANG))[0]:
            ready, _, _ = select.select([lifeline, signals], [], [])
            if lifeline in ready or set(os.read(signals, 4096)) != {signal.SIGCHLD}:
                return
        os.write(lifeline, str(os.waitstatus_to_exitcode(ended[1])).encode())
    finally:
        _kill_all(worker)
        os._exit(0)


def _kill_all(worker: int) -> None:
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    while has_children():
        for pid in descendants(os.getpid()):
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        select.select([], [], [], 0.001)
