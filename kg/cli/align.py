"""`kgctl align` and `kgctl eval alignment`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import kgctl
from kgctl.align.options import DEFAULT_IOU, RULES
from kgctl.cli.options import PATH, format_option, images_option
from kgctl.cli.output import counted, print_rows, printable

if TYPE_CHECKING:
    from kgctl.align.job import AlignReport

EXAMPLES = 5


@click.command()
@click.argument("sources", metavar="SOURCE SOURCE...", nargs=-1, required=True)
@click.option("--name", required=True, metavar="NAME", help="The source to write.")
@click.option(
    "--rule",
    type=click.Choice(RULES, case_sensitive=False),
    default="default",
    help="paper is Algorithm 1 of the ESA paper; none is the plain union.",
)
@click.option("--iou", default=DEFAULT_IOU, show_default=True, help="Boxes must overlap by more than this.")
@click.option("--min-score", type=float, metavar="S", help="Leave out objects and relations scored below S.")
@click.option("--prefer", metavar="SOURCE", help="Merged objects take this source's label and box.")
@click.option("--overrides", type=PATH, metavar="FILE", help="Corrections: same, different or synset lines.")
@images_option
def align(
    sources: tuple[str, ...],
    name: str,
    rule: str,
    iou: float,
    min_score: float | None,
    prefer: str | None,
    overrides: Path | None,
    images: list[str] | None,
) -> None:
    """Merge sources into one integrated graph per image.

    \b
    Example:
      kgctl align vg coco --name merged
    """
    with kgctl.connect() as kg:
        print_aligned(
            kg.align(
                sources,
                name,
                rule=rule,
                iou=iou,
                min_score=min_score,
                prefer=prefer,
                overrides=overrides,
                images=images,
            )
        )


@click.command("alignment")
@click.argument("name")
@click.option("--pairs", type=PATH, required=True, metavar="FILE", help="A table of judged pairs of objects.")
@images_option
@format_option
def evaluate_alignment(name: str, pairs: Path, images: list[str] | None, format: str) -> None:
    """Score an alignment against pairs of objects judged same or different.

    \b
    Example:
      kgctl eval alignment merged --pairs pairs.tsv
    """
    with kgctl.connect() as kg:
        print_rows([asdict(kg.evaluate_alignment(name, pairs, images=images))], format, decimals=4)


def print_aligned(report: "AlignReport") -> None:
    lines = [
        f"{report.name}: {counted(report.images, 'image')}, {report.shared_images:,} shared by the sources "
        f"({report.redone_images:,} written, {report.images - report.redone_images:,} up to date).",
        f"{counted(report.input_objects, 'object')} became {report.objects:,}, "
        f"with {counted(report.relations, 'relation')}.",
    ]
    for images, cause in (
        (report.unknown_size, "a size is unknown"),
        (report.other_aspect, "aspect ratios differ"),
    ):
        if images:
            lines.append(f"Left unmerged because {cause}: {counted(len(images), 'image')} ({_some(images)}).")
    for pairs, title in (
        (report.merged_labels, "Merged"),
        (report.refused_labels, "Overlapping but kept apart"),
    ):
        if pairs:
            lines.append(f"{title}: {_some([f'{a}/{b} {count:,}' for a, b, count in pairs])}.")
    if report.labels:
        lacking = f"; it lacks {_some(report.unknown_labels)}" if report.unknown_labels else ""
        known = report.labels - len(report.unknown_labels)
        lines.append(f"WordNet knows {known:,} of {report.labels:,} labels{lacking}.")
    click.echo("\n".join(map(printable, lines)))


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - EXAMPLES:,} more" if len(items) > EXAMPLES else ""
    return ", ".join(items[:EXAMPLES]) + more
