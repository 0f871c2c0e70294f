"""Where a result came from, told without naming the user."""

import hashlib
import json
import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from getpass import getuser
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import psutil

MB = 2**20
USER_VARIABLES = "HOME", "USERPROFILE", "LOGNAME", "USER", "USERNAME"


class Machine(NamedTuple):
    name: str  # a digest, since host names often hold their owner's
    cpu: str
    os: str
    cores: int
    memory_mb: int


@cache
def this_machine() -> Machine:
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # a container's own limit
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return Machine(
        name=hashlib.sha256(platform.node().encode()).hexdigest()[:8],
        cpu=_cpu_model(),
        os=f"{platform.system()} {platform.release().partition('-')[0]} {platform.machine()}",
        cores=psutil.cpu_count(logical=False) or 1,
        memory_mb=memory // MB,
    )


def _cpu_model() -> str:
    if platform.system() == "Darwin":
        return output_of("sysctl", "-n", "machdep.cpu.brand_string")
    if platform.system() != "Linux":
        return platform.processor() or platform.machine()
    first_cpu = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    facts = dict(re.findall(r"^(.*?)\s*: (.*)$", first_cpu, re.MULTILINE))
    # Virtual machines give several generations one name, so the numbers go with it.
    numbers = [f"{key} {facts[key]}" for key in ("cpu family", "model", "CPU part") if key in facts]
    return f"{facts.get('model name', platform.machine())} ({', '.join(numbers)})"


def default_jobs() -> int:
    """All the physical cores that this process may use, but one."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    share = (usable or 1) / (os.cpu_count() or 1)
    return max(1, int(this_machine().cores * share) - 1)


def default_memory_limit(machine: Machine, jobs: int) -> int:
    """Half the memory, shared among the cores, so that it stays the same when `jobs` changes."""
    return max(1, machine.memory_mb // 2 // max(machine.cores, jobs) // 256) * 256


def suite_version() -> dict[str, str]:
    """This suite's version, and its git commit if it came from a checkout or a git URL."""
    version, commit = "", ""
    with suppress(metadata.PackageNotFoundError):
        installed = metadata.distribution("knights-tour-bench")
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        version, commit = installed.version, origin.get("vcs_info", {}).get("commit_id", "")
    root = Path(__file__).parents[2]
    if (root / ".git").exists():
        commit = output_of("git", "-C", str(root), "rev-parse", "HEAD")
        code = "solvers", "experiments"
        if output_of("git", "-C", str(root), "status", "-s", *code):
            commit += "-modified"
    return {"version": version, "commit": commit}


def output_of(*command: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return ""


def encodable(text: str) -> str:
    r"""Text that UTF-8 can hold, even if it came from a file name in another encoding.

    >>> print(encodable("caf\udce9"))
    caf\udce9
    """
    return text.encode(errors="backslashreplace").decode()


def anonymous(text: str) -> str:
    """Text that is safe to publish and to store: no home folder, user name or broken character."""
    if not text:
        return text
    home, name = _marks_of_the_user(*map(os.environ.get, USER_VARIABLES))
    return encodable(name.sub("USER", home.sub("~", text)))


@cache
def _marks_of_the_user(*variables: str | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for the home folder and the user's name. They change only with these variables."""
    names, home = set(), Path()
    with suppress(KeyError, OSError, ImportError):  # a container's user may have no name
        names.add(getuser())
    with suppress(RuntimeError):
        home = Path.home()
    if home.parent.name.lower() in ("home", "users"):  # it may be a longer form of the name
        names.add(home.name)
    # Either slash, and the doubled one of a Windows path's repr.
    folder = r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", str(home)))) if home.name else "(?!)"
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    letter = r"[^\W\d_]"
    return (
        re.compile(rf"{folder}(?!\w)", re.IGNORECASE),
        re.compile(rf"(?<!{letter})(?:{name})(?!{letter})", re.IGNORECASE),
    )
