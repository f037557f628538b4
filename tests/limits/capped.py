"""Runs a command under a cap on its memory, and says what it cost."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

CAP = 1 << 30


@dataclass
class Outcome:
    status: int
    said: str
    cpu_seconds: float
    peak_mb: float


def run_capped(command: list[str], folder: Path) -> Outcome:
    with subprocess.Popen(
        ["prlimit", f"--as={CAP}", *command],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as child:
        assert child.stdout is not None
        said = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return Outcome(child.returncode, said, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
