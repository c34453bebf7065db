"""GQA's `*_sceneGraphs.json`: images and objects keyed by id, with each relation on its subject."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from kgctl.loaders.files import json_pairs
from kgctl.loaders.reading import Found, Id, Reading, convert, corners
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset({"*.objects.*.name *.objects.*.x"})


class _Link(Struct, gc=False):
    name: str
    object: Id


class _Object(Struct):
    name: str
    x: float
    y: float
    w: float
    h: float
    attributes: tuple[str, ...] | None = None
    relations: list[_Link] | None = None


class _Graph(Struct):
    objects: dict[str, _Object]
    width: int | None = None
    height: int | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """GQA's image ids are Visual Genome's."""
    for place, image_id, value in json_pairs(path, "image"):
        record = convert(value, _Graph, place)
        objects = tuple(
            SceneObject(id_, item.name, corners(item.x, item.y, item.w, item.h), None, item.attributes or ())
            for id_, item in record.objects.items()
        )
        relations = tuple(
            Relation(id_, link.name, str(link.object))
            for id_, item in record.objects.items()
            for link in item.relations or ()
        )
        key = f"{reading.ids or 'vg'}:{image_id}"
        yield Found(place, SceneGraph(key, (), record.width, record.height, None, (), objects, relations))
