"""Print rows as a table, JSON or CSV, keeping users' text as text."""

import csv
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click
import msgspec

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def print_rows(
    rows: Sequence[Mapping[str, Any]],
    format: str = "table",
    columns: Sequence[str] | None = None,
    decimals: int | None = None,
) -> None:
    """`decimals` rounds the table only; JSON and CSV are exact."""
    columns = list(columns or (rows[0] if rows else ()))
    if format == "json":
        click.echo(_json(list(rows)))
    elif format == "csv" and columns:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_csv_cell, columns))
        writer.writerows([_csv_cell(row[column]) for column in columns] for row in rows)
    elif columns:
        click.echo("\n".join(_table(rows, columns, decimals)))


def print_skipped(skipped: Mapping[str, int]) -> None:
    click.echo("Skipped:" if skipped else "Skipped nothing.")
    for cause, count in skipped.items():
        click.echo(f"  {count:,} {printable(cause)}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Escape what a terminal would act on."""
    return CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], text)


def _table(rows: Sequence[Mapping[str, Any]], columns: list[str], decimals: int | None) -> list[str]:
    laid_out = []
    for column in columns:
        values = [row[column] for row in rows]
        cells = [_table_cell(value, decimals) for value in (column, *values)]
        width = max(map(len, cells))
        numeric = bool(values) and all(type(value) in (int, float) or value is None for value in values)
        cells.insert(1, "-" * width)
        laid_out.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return ["  ".join(line).rstrip() for line in zip(*laid_out, strict=True)]


def _table_cell(value: Any, decimals: int | None) -> str:
    if isinstance(value, float) and decimals is not None:
        return f"{value:.{decimals}f}"
    return printable(value if isinstance(value, str) else _json(value))


def _csv_cell(value: Any) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such text as a formula.
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return "" if value is None else _json(value)


def _json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
