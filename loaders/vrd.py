"""Lu et al.'s Visual Relationship Detection dataset: triples by file name, with no object ids."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import open_text
from kgctl.loaders.reading import Found, Reading, convert
from kgctl.records import Box, Relation, SceneGraph, SceneObject

Shape = TypeVar("Shape")

SIGNS = frozenset({"*.item.subject.category", "*.item.object.category"})


class _End(Struct):
    category: int
    bbox: Box
    """`(y1, y2, x1, x2)`."""


class _Triple(Struct):
    subject: _End
    predicate: int
    object: _End


class _Size(Struct):
    width: int | None = None
    height: int | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """The lists of names must lie beside `path`; the files of sizes may."""
    labels, predicates = (
        _load(path.with_name(name), list[str]) for name in ("objects.json", "predicates.json")
    )
    sizes: dict[str, _Size] = {}
    for metadata in sorted(path.parent.glob("*image_metadata.json")):
        sizes |= _load(metadata, dict[str, _Size])
    for name, items in _load(path, dict[str, object]).items():
        place = f"{path}, image {name}"
        objects, relations = _contents(convert(items, list[_Triple], place), labels, predicates, place)
        size = sizes.get(name, _Size())
        key = f"{reading.ids}:{Path(name).stem}" if reading.ids else name
        yield Found(place, SceneGraph(key, (), size.width, size.height, name, (), objects, relations))


def _contents(
    triples: list[_Triple], labels: list[str], predicates: list[str], place: str
) -> tuple[tuple[SceneObject, ...], tuple[Relation, ...]]:
    """Ends with the same label and exactly the same box are one object."""
    ids: dict[tuple[str, Box], str] = {}

    def name(names: list[str], number: int, what: str) -> str:
        if not 0 <= number < len(names):
            raise InputError(
                f"{place}: {what} {number} is not among the {len(names)} listed, which count from 0"
            )
        return names[number]

    def object_id(end: _End) -> str:
        y1, y2, x1, x2 = end.bbox
        return ids.setdefault((name(labels, end.category, "category"), (x1, y1, x2, y2)), str(len(ids)))

    relations = tuple(
        Relation(
            object_id(triple.subject),
            name(predicates, triple.predicate, "predicate"),
            object_id(triple.object),
        )
        for triple in triples
    )
    return tuple(SceneObject(id_, label, box) for (label, box), id_ in ids.items()), relations


def _load(path: Path, shape: type[Shape]) -> Shape:
    with open_text(path) as stream:
        try:
            return msgspec.json.decode(stream.read(), type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from error
