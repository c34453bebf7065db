"""`kgctl find`."""

from pathlib import Path

import click

import kgctl
from kgctl.cli.options import format_option
from kgctl.cli.output import counted, print_rows, printable
from kgctl.cli.seeing import gallery_option

COLUMNS = ("image", "source", "path", "matches")
TABLE_MATCHES = 3


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option(
    "--source", "sources", multiple=True, metavar="NAME", help="Search only this source. Repeatable."
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N images, by key.")
@click.option("--cypher", is_flag=True, help="Print the query that ran, in place of its rows.")
@format_option
@gallery_option
def find(
    words: tuple[str, ...],
    sources: tuple[str, ...],
    limit: int | None,
    cypher: bool,
    format: str,
    output: Path | None,
) -> None:
    """Find images by meaning. Labels widen down WordNet, and predicates match across inflection.

    Words before a noun are attributes, * is any thing or predicate, and a repeated noun is one object.

    \b
    Example:
      kgctl find "person riding animal"
      kgctl find "man riding brown horse, man wearing *" --source merged
    """
    with kgctl.connect() as kg:
        hits = kg.find(" ".join(words), sources, limit=limit)
        if output:
            kg.gallery(hits, output, " ".join(words))
    if cypher:
        click.echo(f"{hits.cypher};")
    elif format != "table":
        print_rows([{column: getattr(hit, column) for column in COLUMNS} for hit in hits], format, COLUMNS)
    else:
        print_rows([{"image": h.image, "source": h.source, "matches": _shortened(h.matches)} for h in hits])
    for line in (f"{counted(len(hits), 'image')} for {hits.read_as}.", *hits.notes):
        click.echo(printable(line), err=True)


def _shortened(matches: list[str]) -> str:
    more = len(matches) - TABLE_MATCHES
    return "; ".join(matches[:TABLE_MATCHES]) + (f"; {more:,} more" if more > 0 else "")
