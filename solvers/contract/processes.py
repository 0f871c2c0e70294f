"""Ending processes that we started."""

import ctypes
import signal
import sys
from contextlib import suppress

import psutil

PR_SET_PDEATHSIG = 1


def kill_family(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in parent, *parent.children(recursive=True):
            with suppress(psutil.Error):
                process.kill()


def die_with_parent() -> None:
    """Have Linux kill this process when the thread that started it ends."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
