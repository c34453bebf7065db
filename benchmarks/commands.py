"""Time kgctl as a user runs it."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import psutil

POLL_SECONDS = 0.05


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The client's peak resident memory."""


def cost(*arguments: str | Path) -> Cost:
    """Run one command in the benchmark's home."""
    peak = 0

    def watch() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            while process.returncode is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(POLL_SECONDS)

    start = time.perf_counter()
    process = psutil.Popen([sys.executable, "-m", "kgctl", *arguments], stdout=sys.stderr)
    Thread(target=watch, daemon=True).start()
    process.communicate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, list(arguments))
    return Cost(time.perf_counter() - start, peak / 1e6)


def seconds(*arguments: str | Path) -> float:
    return cost(*arguments).seconds
