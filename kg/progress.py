"""Progress and notes, on standard error so that standard output holds only data."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """Reports what a long job is doing, unless it is `quiet`."""

    quiet: bool = False

    def say(self, message: str) -> None:
        if not self.quiet:
            print(message, file=sys.stderr)

    def track(self, items: Iterable[Item], task: str, unit: str, total: int | None = None) -> Iterator[Item]:
        """Yield `items` under a progress bar; a log file gets one plain line instead."""
        if self.quiet or not sys.stderr.isatty():
            self.say(f"{task}..." if total is None else f"{task}: {total:,} {unit}...")
            return iter(items)
        from tqdm import tqdm

        return iter(tqdm(items, desc=task, unit=f" {unit}", total=total, leave=False))

    def warn(self, message: str) -> None:
        """Say something that bears on the result, even when quiet."""
        print(f"Warning: {message}", file=sys.stderr)
