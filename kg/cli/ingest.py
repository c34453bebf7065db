"""`kgctl ingest`: scene-graph files and knowledge bases."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import kgctl
from kgctl.cli.options import PATH
from kgctl.cli.output import counted, print_skipped

if TYPE_CHECKING:
    from kgctl.ingest import IngestReport


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--source", metavar="NAME", help="The name to store the graphs under.")
@click.option("--format", metavar="F", help="native, vg or coco. By default it is detected.")
@click.option("--ids", metavar="DATASET", help="The file's image ids are this dataset's, such as vg or coco.")
@click.option("--photos", type=PATH, metavar="DIR", help="A folder that holds the photographs.")
def ingest(
    paths: tuple[str, ...], source: str | None, format: str | None, ids: str | None, photos: Path | None
) -> None:
    """Store scene-graph files, WordNet or ConceptNet. Running it again changes nothing.

    \b
    Examples:
      kgctl ingest scene_graphs.json --source vg
      kgctl ingest instances.json captions.json --source coco
      kgctl ingest wordnet [PATH]
      kgctl ingest conceptnet assertions.csv.gz
    """
    kind, *files = paths
    if kind in ("wordnet", "conceptnet"):
        if source or format or ids or photos:
            raise click.UsageError(f"ingest {kind} takes no options.")
        _ingest_knowledge(kind, files)
        return
    if source is None:
        raise click.UsageError("Missing option '--source'.")
    if absent := next((path for path in paths if not Path(path).exists()), None):
        raise kgctl.InputError(f"{absent}: there is no such file")  # before waiting for a server
    with kgctl.connect() as kg:
        print_ingested(kg.ingest(paths, source, format=format, ids=ids, photos=photos))


def print_ingested(report: "IngestReport") -> None:
    parts = zip(
        (report.objects, report.relations, report.captions), ("object", "relation", "caption"), strict=True
    )
    changes = f"{report.added:,} added, {report.replaced:,} replaced, {report.unchanged:,} unchanged"
    contents = ", ".join(counted(*part) for part in parts)
    click.echo(f"{report.source}: {counted(report.images, 'image')} ({changes}) with {contents}.")
    print_skipped(report.skipped)


def _ingest_knowledge(kind: str, files: list[str]) -> None:
    if len(files) > 1 or (kind == "conceptnet" and not files):
        raise click.UsageError(f"ingest {kind} takes one file.")
    with kgctl.connect() as kg:
        report = kg.ingest_wordnet(*files) if kind == "wordnet" else kg.ingest_conceptnet(*files)
    click.echo(f"{kind}: {', '.join(f'{count:,} {noun}' for noun, count in report.stored.items())}.")
    print_skipped(report.skipped)
