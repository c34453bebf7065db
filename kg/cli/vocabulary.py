"""The options and the report of `kgctl export --vocabulary`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from kgctl.cli.options import PATH
from kgctl.cli.output import printable

if TYPE_CHECKING:
    from kgctl.vocabulary import Outcome

EXAMPLES = 8

vocabulary_option = click.option(
    "--vocabulary",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Map labels and predicates into these classes, and drop the rest. Repeatable.",
)
report_option = click.option(
    "--report", type=PATH, metavar="FILE", help="With --vocabulary, write what became of each label as JSON."
)


def print_report(report: Sequence[Outcome]) -> None:
    for kind in ("objects", "attributes", "relations"):
        kept: Counter[str] = Counter()
        dropped: Counter[str] = Counter()
        for row in report:
            if row.kind == kind:
                (kept if row.name else dropped)[row.how] += row.times
        if not kept and not dropped:
            continue
        lines = [
            f"Kept {kept.total():,} of {kept.total() + dropped.total():,} {kind}. {_listed(kept)}".rstrip()
        ]
        if dropped:
            lines.append(f"  Dropped: {_listed(dropped)}")
        if lost := Counter(
            {row.text: row.times for row in report if (row.kind, row.how) == (kind, "no class")}
        ):
            lines.append(f"  Commonest with no class: {_listed(lost)}")
        click.echo("\n".join(map(printable, lines)), err=True)


def write_report(report: Sequence[Outcome], path: Path) -> None:
    from kgctl.loaders.files import replacing

    with replacing(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode([row._asdict() for row in report])) + b"\n")


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common(EXAMPLES))
