"""`kgctl query`."""

import sys
from typing import Any

import click
import msgspec

import kgctl
from kgctl.cli.options import format_option
from kgctl.cli.output import print_rows


def _parameters(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not K=V")
        try:
            parameters[key] = msgspec.json.decode(text)
        except msgspec.DecodeError:
            parameters[key] = text
    return parameters


@click.command()
@click.argument("cypher")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="K=V",
    callback=_parameters,
    help="The value of $K: JSON if V is JSON, else text.",
)
@format_option
@click.option("--write", is_flag=True, help="Allow the query to change the database.")
def query(cypher: str, params: dict[str, Any], format: str, write: bool) -> None:
    """Run Cypher, read-only unless --write is given. CYPHER may be - for standard input.

    \b
    Example:
      kgctl query 'MATCH (o:Object {label: $label}) RETURN count(o)' --param label=dog
    """
    with kgctl.connect() as kg:
        rows = kg.query(sys.stdin.read() if cypher == "-" else cypher, params, write=write)
    print_rows(rows, format, rows.columns)
    for change, count in rows.changed.items():
        click.echo(f"{count:,} {change.replace('_', ' ')}", err=True)
