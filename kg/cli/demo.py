"""`kgctl demo`: the main job, on three small made-up sources."""

from importlib.resources import as_file, files
from textwrap import indent

import click

import kgctl
from kgctl import cypher
from kgctl.cli.align import print_aligned
from kgctl.cli.output import counted, print_rows
from kgctl.progress import Progress

SOURCES = ("demo-annotators", "demo-detector", "demo-attributes")
MERGED = "demo-merged"


@click.command()
def demo() -> None:
    """Merge three small sources of the same pictures, and query the result.

    It always uses the local server, and writes only sources named demo-*.

    \b
    Example:
      kgctl demo
    """
    from kgctl.server.local import LocalServer

    with kgctl.connect(LocalServer().home) as kg:
        kg.ensure_wordnet()
        kg.progress = Progress(quiet=True)
        _heading("Three sources describe the same pictures, each in its own words")
        for source in SOURCES:
            with as_file(files("kgctl") / "data" / f"{source}.jsonl") as path:
                report = kg.ingest(path, source)
            click.echo(
                f"{source}: {counted(report.objects, 'object')}, {counted(report.relations, 'relation')}"
            )

        _heading(f"kgctl align {' '.join(SOURCES)} --name {MERGED}")
        print_aligned(kg.align(SOURCES, MERGED))
        _heading("What merged, and why")
        print_rows(kg.query(cypher.load("demo_merges"), {"source": MERGED}), decimals=2)
        _heading("kgctl stats")
        print_rows(kg.stats([*SOURCES, MERGED]), decimals=2)

        _heading("Who rides a brown animal?")
        question = cypher.load("demo_question")
        click.echo(indent(question, "  "))
        for source in (*SOURCES, MERGED):
            rows = kg.query(question, {"source": source})
            click.echo(f"In {source}: {counted(len(rows), 'answer')}")
        click.echo()
        print_rows(rows)
    click.echo("\nNext, try `kgctl ingest --help`. The server runs until `kgctl db stop`.")


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)
