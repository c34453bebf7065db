"""`kgctl sources`, `stats`, `export` and `drop`."""

from pathlib import Path

import click

import kgctl
from kgctl.cli.options import PATH, format_option, images_option
from kgctl.cli.output import counted, print_rows
from kgctl.cli.vocabulary import print_report, report_option, vocabulary_option, write_report
from kgctl.exporting import EXPORTERS, choose_format


@click.command()
@format_option
def sources(format: str) -> None:
    """List the stored sources, and whether each is complete, incomplete or stale.

    \b
    Example:
      kgctl sources --format json
    """
    with kgctl.connect() as kg:
        rows = kg.sources()
    print_rows(rows, format)
    if not rows:
        click.echo("There are no sources yet; try `kgctl demo` or `kgctl ingest`.", err=True)


@click.command()
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@format_option
def stats(names: tuple[str, ...], format: str) -> None:
    """Objects, relations and attributes per image, as in Table 1 of the ESA paper.

    \b
    Example:
      kgctl stats vg coco merged
    """
    with kgctl.connect() as kg:
        print_rows(kg.stats(names), format, decimals=2)


@click.command()
@click.argument("name")
@click.option(
    "-o", "--output", type=PATH, required=True, metavar="FILE", help="The file to write; .gz compresses."
)
@click.option(
    "--format",
    type=click.Choice(list(EXPORTERS), case_sensitive=False),
    help="By default the one that FILE's suffix names, else native.",
)
@images_option
@vocabulary_option
@report_option
def export(
    name: str,
    output: Path,
    format: str | None,
    images: list[str] | None,
    vocabulary: tuple[Path, ...],
    report: Path | None,
) -> None:
    """Write a source to a file.

    \b
    Examples:
      kgctl export merged -o merged.jsonl
      kgctl export merged -o instances.json --format coco
      kgctl export merged -o vg150.jsonl --vocabulary VG-SGG-dicts.json
    """
    if report and (not vocabulary or report.resolve() == output.resolve()):
        raise click.UsageError("--report needs --vocabulary, and a file of its own")
    with kgctl.connect() as kg:
        mapper = kg.vocabulary(*vocabulary) if vocabulary else None
        count = kg.export(name, output, format=format, images=images, vocabulary=mapper)
    if mapper:
        print_report(mapper.report)
        if report:
            write_report(mapper.report, report)
    click.echo(f"Wrote {counted(count, 'graph')} to {output} ({choose_format(output, format)}).", err=True)


@click.command()
@click.argument("name")
def drop(name: str) -> None:
    """Delete a source. Alignments that were built on it stay, marked as stale.

    \b
    Example:
      kgctl drop merged
    """
    with kgctl.connect() as kg:
        click.echo(f"Dropped {name} and its {counted(kg.drop(name), 'graph')}.")
