"""Visual Genome's `scene_graphs.json`, with sizes and COCO ids from `image_data.json`."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import json_items
from kgctl.loaders.reading import Found, Id, Reading, convert, corners
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset({"item.image_id", "item.relationships.item.subject", "item.relationships.item.subject_id"})
IMAGE_DATA_NAMES = ("image_data.json", "image_data.json.gz")


class _Object(Struct, gc=False):
    object_id: Id
    x: float
    y: float
    w: float
    h: float
    names: tuple[str, ...] | None = None
    name: str | None = None
    synsets: tuple[str, ...] | None = None
    attributes: tuple[str, ...] | None = None
    score: float | None = None


class _Relationship(Struct, gc=False):
    subject_id: Id
    predicate: str
    object_id: Id
    score: float | None = None


class _Graph(Struct):
    image_id: Id
    objects: list[_Object]
    relationships: list[_Relationship] | None = None


class _Image(Struct, gc=False):
    image_id: Id
    width: int | None = None
    height: int | None = None
    coco_id: Id | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    if path.name.lower() in IMAGE_DATA_NAMES:
        if len(reading.paths) == 1:
            raise InputError(f"{path}: this file holds only sizes; ingest the scene_graphs.json beside it")
        return
    images = _image_data(path, reading)
    for place, item in json_items(path, "item", "record"):
        record = convert(item, _Graph, place)
        image = images.get(str(record.image_id)) or _Image(record.image_id)
        graph = SceneGraph(
            f"{reading.ids or 'vg'}:{record.image_id}",
            () if image.coco_id is None else (f"coco:{image.coco_id}",),
            image.width,
            image.height,
            objects=tuple(map(_object, record.objects)),
            relations=tuple(
                Relation(str(link.subject_id), link.predicate, str(link.object_id), link.score)
                for link in record.relationships or ()
            ),
        )
        yield Found(place, graph)


def _object(item: _Object) -> SceneObject:
    names = [name for name in item.names or (item.name or "",) if name.strip()] or [""]
    box = corners(item.x, item.y, item.w, item.h)
    return SceneObject(
        str(item.object_id),
        names[0],
        box,
        item.score,
        item.attributes or (),
        item.synsets or (),
        tuple(names[1:]),
    )


def _image_data(path: Path, reading: Reading) -> dict[str, _Image]:
    candidates = (*reading.paths, *sorted(path.parent.iterdir()))
    file = next((file for file in candidates if file.name.lower() in IMAGE_DATA_NAMES), None)
    if file is None:
        reading.skipped["image sizes and COCO links (no image_data.json)"] += 1
        return {}
    images = (convert(item, _Image, place) for place, item in json_items(file, "item", "record"))
    return {str(image.image_id): image for image in images}
