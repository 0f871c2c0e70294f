"""Finding, measuring and adopting processes."""

import ctypes
import os
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

LINUX = sys.platform == "linux"
LISTS_CHILDREN = Path(f"/proc/self/task/{os.getpid()}/children").exists()
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
LIBC = ctypes.CDLL(None)


def adopt_orphans() -> None:
    """Keep every descendant findable, even one that makes a daemon of itself."""
    if LINUX:
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    if LINUX:
        LIBC.prctl(PR_SET_PDEATHSIG, 9, 0, 0, 0)


def descendants(pid: int) -> list[int]:
    if not LISTS_CHILDREN:  # psutil reads every process on the machine to answer
        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    family = [pid]
    for parent in family:
        with suppress(OSError):
            for thread in Path(f"/proc/{parent}/task").iterdir():
                with suppress(OSError):
                    family += map(int, (thread / "children").read_text().split())
    return family[1:]


def family_usage(pid: int) -> tuple[int, float]:
    """The bytes of memory and seconds of CPU of a process with its descendants."""
    memory, cpu_seconds = 0, 0.0
    for member in pid, *descendants(pid):
        with suppress(psutil.Error):
            process = psutil.Process(member)
            cpu_seconds += sum(process.cpu_times()[:4])
            # A forked child shares pages with its parent, which must not count twice.
            memory += process.memory_info().rss if member == pid else process.memory_full_info().uss
    return memory, cpu_seconds


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def own_cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def own_memory(field: bytes) -> int:
    """b"VmRSS" is the bytes in use, and b"VmHWM" their peak, which only Linux keeps."""
    if not LINUX:
        return psutil.Process().memory_info().rss
    with open("/proc/self/status", "rb", buffering=0) as status:  # noqa: PTH123 (twice as fast)
        return int(status.read(8192).partition(field + b":")[2].split(None, 1)[0]) * 1024


def reset_own_peak() -> None:
    with suppress(OSError), open("/proc/self/clear_refs", "wb", buffering=0) as control:  # noqa: PTH123
        control.write(b"5")


def return_free_memory() -> None:
    """Otherwise the next run would reuse it, and its own peak would read too low."""
    if hasattr(LIBC, "malloc_trim"):
        LIBC.malloc_trim(0)
