"""VG-MSDN, the cleansed Visual Genome of Li et al.: `train.json` and `test.json`."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from kgctl.loaders.files import json_items
from kgctl.loaders.reading import Found, Id, Reading, convert
from kgctl.records import Box, Relation, SceneGraph, SceneObject

SIGNS = frozenset({"item.objects.item.class", "item.relationships.item.sub_id"})


class _Object(Struct):
    label: str = field(name="class")
    box: Box
    """The far corner is the last pixel inside the box."""


class _Relationship(Struct):
    sub_id: int
    obj_id: int
    predicate: str


class _Image(Struct):
    id: Id
    objects: list[_Object]
    relationships: list[_Relationship] = []
    path: str | None = None
    width: int | None = None
    height: int | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """Ids are Visual Genome's. Region phrases describe parts of a picture, so they are not captions."""
    for place, item in json_items(path, "item", "image"):
        image = convert(item, _Image, place)
        objects = tuple(
            SceneObject(str(position), thing.label.replace("_", " "), _with_last_pixel(*thing.box))
            for position, thing in enumerate(image.objects)
        )
        relations = tuple(
            Relation(str(link.sub_id), link.predicate.replace("_", " "), str(link.obj_id))
            for link in image.relationships
        )
        key = f"{reading.ids or 'vg'}:{image.id}"
        yield Found(place, SceneGraph(key, (), image.width, image.height, image.path, (), objects, relations))


def _with_last_pixel(x1: float, y1: float, x2: float, y2: float) -> Box:
    return (x1, y1, x2 + 1, y2 + 1)
