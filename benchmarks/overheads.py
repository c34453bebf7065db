"""What kgctl adds to work that no tool can avoid: importing the driver, and decompressing ConceptNet."""

import gzip
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.commands import seconds

FOREIGN_ROWS = 3_000_000


def run(data: Path, home: Path) -> dict[str, float]:
    seconds("db", "start")
    imports = _least(partial(subprocess.run, [sys.executable, "-c", "import click, neo4j"], check=True), 9)
    return {
        "imports_seconds": imports,
        "help_over_imports": _least(partial(seconds, "--help"), 9) / imports,
        "query_over_imports": _least(partial(seconds, "query", "RETURN 1"), 9) / imports,
    } | _conceptnet(data / "conceptnet", home)


def _conceptnet(folder: Path, scratch: Path) -> dict[str, float]:
    """The same few English rows, alone and with many real rows in other languages after them."""
    rows = (folder / "testbuild_assertions.csv").read_bytes().splitlines(keepends=True)
    english = [row for row in rows if row.count(b"\t/c/en/") == 2]
    foreign = [row for row in rows if row not in english]
    chance = random.Random(0)
    alone, mixed = scratch / "alone.csv.gz", scratch / "mixed.csv.gz"
    alone.write_bytes(gzip.compress(b"".join(english)))
    with gzip.open(mixed, "wb", compresslevel=6) as stream:
        stream.writelines(english)
        for number in range(FOREIGN_ROWS):
            # Random letters keep the copies from compressing far better than the dump does.
            row = foreign[number * len(foreign) // FOREIGN_ROWS]
            stream.write(row.replace(b"]\t", b"%s]\t" % chance.randbytes(8).hex().encode(), 1))

    def decompress() -> None:
        with gzip.open(mixed) as stream:
            while stream.read(2**20):
                pass

    with_foreign, without = (_least(partial(seconds, "ingest", "conceptnet", f), 3) for f in (mixed, alone))
    floor = _least(decompress, 3)
    return {
        "decompression_seconds": floor,
        "foreign_rows_over_decompression": (with_foreign - without) / floor,
    }


def _least(work: Callable[[], object], runs: int) -> float:
    def timed() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(timed() for _ in range(runs))
