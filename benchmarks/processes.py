"""What a `passerby` command costs."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

PASSERBY = Path(sys.executable).with_name("passerby")


class Cost(NamedTuple):
    seconds: float
    cores: float
    """Busy, on average."""
    peaks_mb: np.ndarray
    """The peak so far, at each twentieth of a second, worker processes included."""


def cost_of(*arguments: object, stdout: Path = Path(os.devnull)) -> Cost:
    """Memory is polled, because the peak that `wait4` reports starts from this process's own."""
    # An installed package has its byte code.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before, start, history = os.times(), time.perf_counter(), []
    with stdout.open("w") as file:
        command = [PASSERBY, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stdout=file, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(OSError, IndexError):  # one has just ended
            history.append(_memory_mb(process.pid))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"failed: passerby {' '.join(map(str, arguments))}")
    seconds, after = time.perf_counter() - start, os.times()
    busy_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, busy_s / seconds, np.maximum.accumulate(history))


def _memory_mb(pid: int) -> float:
    """A process's peak; or what it holds now with its workers, whose libraries it shares, if that is more."""

    def field(pid: object, name: str) -> float:
        return int(Path(f"/proc/{pid}/status").read_text().split(f"{name}:")[1].split()[0]) * 1024 / 1e6

    workers = [
        each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()
    ]
    return max(field(pid, "VmHWM"), field(pid, "VmRSS") + sum(field(each, "RssAnon") for each in workers))
