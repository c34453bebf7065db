"""kgctl's own file: JSON Lines, one image a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.loaders.files import json_items, open_text
from kgctl.loaders.reading import Found, Reading, convert
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset({"image", "same_as", "objects", "item.image item.objects", "item.image item.captions"})
MAX_LINE_LENGTH = 2**25

_FIELDS: dict[type, frozenset[str]] = {
    kind: frozenset(kind.__struct_fields__) for kind in (SceneGraph, SceneObject, Relation)
}


def read(path: Path, reading: Reading) -> Iterator[Found]:
    for place, record in _records(path):
        yield Found(place, parse(record, place, reading), holds_captions=True)


def _records(path: Path) -> Iterator[tuple[str, Any]]:
    """The lines of a file, or the elements of the one array that `json.dump` makes of them."""
    with open_text(path) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_LENGTH + 1), ""), 1):
            place = f"{path}, line {number}"
            if number == 1 and line.lstrip().startswith("["):
                yield from json_items(path, "item", "record")
                return
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(f"{place}: the line is longer than {MAX_LINE_LENGTH:,} characters")
            if not line.isspace():
                yield place, _decode(line, place)


def write(graphs: Iterable[SceneGraph], stream: IO[bytes]) -> None:
    for graph in graphs:
        stream.write(msgspec.json.encode(graph) + b"\n")


def _decode(line: str, place: str) -> Any:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError) as error:
        if re.search(r"[:,\[]\s*-?(NaN|Infinity)\s*[,}\]]", line):
            raise InputError(f"{place}: NaN and Infinity are not allowed") from error
        raise InputError(f"{place}: expected one image's JSON object on one line ({error})") from error


def parse(record: Any, place: str, reading: Reading) -> SceneGraph:
    """Make a graph of one line's parsed JSON."""
    _prepare(record, SceneGraph, ("image",), reading)
    for position, item in enumerate(_list(record, "objects")):
        if _prepare(item, SceneObject, ("id",), reading):
            item.setdefault("id", str(position))
    for item in _list(record, "relations"):
        _prepare(item, Relation, ("subject", "object"), reading)
    graph = convert(record, SceneGraph, place)
    if reading.ids and ":" not in graph.image:
        return replace(graph, image=reading.key_of_file(graph.image))
    return graph


def _prepare(item: Any, kind: type, id_fields: tuple[str, ...], reading: Reading) -> bool:
    """Drop nulls, make ids text and count unknown fields. `convert` refuses what is no object."""
    if not isinstance(item, dict):
        return False
    if not item.keys() <= _FIELDS[kind]:
        reading.skipped.update(f"unknown field {name[:40]!r}" for name in item.keys() - _FIELDS[kind])
    if None in item.values():
        for name in [name for name, value in item.items() if value is None]:
            del item[name]
    for name in id_fields:
        id_ = item.get(name)
        if type(id_) is int or (type(id_) is float and id_.is_integer()):
            item[name] = str(int(id_))
    return True


def _list(record: Any, name: str) -> Sequence[Any]:
    items = record.get(name) if isinstance(record, dict) else None
    return items if isinstance(items, list | tuple) else []
