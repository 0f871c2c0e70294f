"""Running a program to its end or its time limit, and keeping what it said."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile

from solvers import Budget
from solvers.harness import Reply, quote

NORMAL_EXITS = 0, 10, 20, 30  # SAT and ASP solvers give their answer as an exit code
STACK_FRAME = re.compile(r'\s+(at \S|File ".*", line \d)')
CAUSE = re.compile(r"error|exception|panic|fault|abort|assert|smash|terminate", re.IGNORECASE)


def run_program(arguments: list[str], stdin: str, most: int, budget: Budget) -> Reply:
    printed, complaints = bytearray(), bytearray()
    with (
        TemporaryFile() as source,
        _collecting(printed, most) as stdout,
        _collecting(complaints, most) as stderr,
    ):
        source.write(stdin.encode())
        source.seek(0)
        with subprocess.Popen(arguments, stdin=source, stdout=stdout, stderr=stderr) as process:
            # A timer, since `wait(timeout)` polls, and would add up to 50 ms to the time.
            timer = threading.Timer(min(budget.remaining(), threading.TIMEOUT_MAX), process.kill)
            timer.start()
            try:
                code = process.wait()
            finally:
                process.kill()
                timer.cancel()
                timer.join()
    texts = (output.decode("utf-8-sig", errors="replace") for output in (printed, complaints))
    return _ending(Reply(printed=next(texts), complaint=next(texts)), code)


@contextmanager
def _collecting(kept: bytearray, most: int) -> Iterator[int]:
    """A pipe to write to. A flood must not fill our memory, so only its two ends are kept."""
    reader, writer = os.pipe()
    # The program's own children may hold the pipe open, so we mark its end ourselves.
    end = os.urandom(16)

    def collect() -> None:
        while chunk := os.read(reader, 2**16):
            kept.extend(chunk)
            if (at := kept.find(end, max(0, len(kept) - len(chunk) - len(end)))) >= 0:
                del kept[at:]
                return
            if len(kept) > 3 * most:
                kept[most:-most] = b" [cut] "

    thread = threading.Thread(target=collect, daemon=True)
    thread.start()
    try:
        yield writer
    finally:
        os.write(writer, end)
        thread.join()
        os.close(writer)
        os.close(reader)


def _ending(reply: Reply, code: int) -> Reply:
    if code in NORMAL_EXITS:
        return reply
    how = f"exited with code {code:#x}" if code > 255 else f"exited with code {code}"
    with suppress(ValueError):  # a shell passes on a signal as 128 plus its number
        how = f"was killed by {signal.Signals(-code if code < 0 else code - 128).name}"
    lines = reply.complaint.splitlines()
    crashed = not 0 < code <= 255 or "killed" in how or any(map(STACK_FRAME.match, lines))
    if said := _cause(lines):
        how += f": {said}"
    elif reply.printed.strip():
        how += f" after printing {quote(reply.printed)}"
    return reply._replace(failure=f"the command {how}.", crashed=crashed)


def _cause(lines: list[str]) -> str:
    """The lines of an error output that say what went wrong, and where."""
    frames = [line for line in lines if STACK_FRAME.match(line) and "java.base/" not in line]
    unindented = [line for line in lines if line[:1].strip()]
    causes = [line for line in unindented if CAUSE.search(line)]
    chosen = [causes[0], causes[-1]] if causes else [line for line in lines if line.strip()][-2:]
    if frames:  # Python gives the innermost frame last, and the others give it first
        chosen.append(frames[-1] if "File" in frames[0].split() else frames[0])
    return " / ".join(dict.fromkeys(line.strip()[:160] for line in chosen))
