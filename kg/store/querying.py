"""Run users' Cypher, and give its results as plain Python values."""

from collections.abc import Mapping
from typing import Any

from neo4j.graph import Node, Path, Relationship

from kgctl.store.database import Database


class Rows(list[dict[str, Any]]):
    """A list of rows keyed by column, that also knows its `columns` and what the query `changed`."""

    columns: list[str]
    changed: dict[str, int]


def run_query(database: Database, text: str, parameters: Mapping[str, Any], *, write: bool) -> Rows:
    records, summary, columns = database.execute(text, parameters, write=write)
    rows = Rows(dict(zip(columns, map(_plain, record), strict=True)) for record in records)
    rows.columns = columns
    rows.changed = {name: count for name, count in vars(summary.counters).items() if name[0] != "_" and count}
    return rows


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "iso_format"):  # dates, times and durations
        return value.iso_format()
    if isinstance(value, list | tuple | bytes | bytearray):
        return [_plain(item) for item in value]
    if isinstance(value, Relationship):
        return {"type": value.type, **_plain(dict(value))}
    if isinstance(value, Node | dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return [_plain(value.start_node), *(_plain(part) for step in steps for part in step)]
    return str(value)
