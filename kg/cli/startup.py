"""Settings that make a command's own process quick. The Python API leaves its host's alone."""

import gc
import sys
from importlib import import_module

UNUSED_BY_COMMANDS = ("pandas", "pyarrow")


def tune_process() -> None:
    gc.set_threshold(100_000)  # batches hold many small lists and no cycles, so frequent sweeps are wasted
    # The driver imports these where they are installed, which doubles the time of a short command.
    hidden = [name for name in UNUSED_BY_COMMANDS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]
