"""Time kgctl as a user runs it."""

import subprocess
import sys
import time
from pathlib import Path


def seconds(*arguments: str | Path) -> float:
    """Run one command in the benchmark's home, and return its wall time."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "kgctl", *arguments], check=True, stdout=sys.stderr)
    return time.perf_counter() - start
