"""The command line. A command parses, makes one library call and prints."""

import errno
import io
import sys
from typing import Any

import click

from kgctl.cli import (
    align,
    db,
    demo,
    find,
    generate,
    ingest,
    kbgan,
    query,
    relations,
    retrieval,
    seeing,
    sources,
)
from kgctl.cli.output import printable
from kgctl.cli.startup import tune_process
from kgctl.errors import KgctlError


class Commands(click.Group):
    """Turns the errors that users can act on into one line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KgctlError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when `head` closes the pipe
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kgctl")
def main() -> None:
    """One queryable graph of what is in a set of images.

    \b
    Example:
      kgctl demo
    """
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe would get the local code page


@main.group("eval")
def evaluate() -> None:
    """Score stored results.

    \b
    Example:
      kgctl eval alignment merged --pairs pairs.tsv
    """


@main.group()
def train() -> None:
    """Train a model on a stored source.

    \b
    Example:
      kgctl train bottom-up --source vg
    """


main.add_command(align.align)
main.add_command(db.db)
main.add_command(demo.demo)
main.add_command(find.find)
main.add_command(generate.generate)
main.add_command(ingest.ingest)
main.add_command(query.query)
main.add_command(seeing.browse)
main.add_command(seeing.show)
main.add_command(retrieval.search)
main.add_command(sources.drop)
main.add_command(sources.export)
main.add_command(sources.sources)
main.add_command(sources.stats)
train.add_command(generate.train_bottom_up)
train.add_command(kbgan.train_kbgan)
train.add_command(relations.train_comptransr)
evaluate.add_command(align.evaluate_alignment)
evaluate.add_command(relations.evaluate_sgg)
evaluate.add_command(retrieval.evaluate_retrieval)
train.add_command(retrieval.train_retrieval)
