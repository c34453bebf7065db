"""Visual Genome v1.2 and v1.4: `scene_graphs.json`, or any of `objects`, `relationships` and `attributes`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.loaders.files import json_items
from kgctl.loaders.reading import Found, Id, Reading, convert, corners
from kgctl.loaders.spool import Spool
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset(
    {
        "item.image_id item.objects",
        "item.image_id item.relationships",
        "item.attributes.item.object_id",
        "item.objects.item.x",
    }
)
IMAGE_DATA = "image_data.json"
COMPANIONS = (IMAGE_DATA,)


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
    merged_object_ids: tuple[Id, ...] | None = None


class _Relationship(Struct, gc=False):
    """`scene_graphs.json` names the ends by id, and `relationships.json` holds them whole."""

    predicate: str
    subject_id: Id | None = None
    object_id: Id | None = None
    subject: _Object | None = None
    object: _Object | None = None
    score: float | None = None


class Image(Struct, gc=False):
    image_id: Id
    width: int | None = None
    height: int | None = None
    coco_id: Id | None = None


class _Record(Image):
    """One image in any of the files. kgctl's exports also carry the image's size, keys and captions."""

    objects: list[_Object] | None = None
    relationships: list[_Relationship] | None = None
    attributes: list[_Object] | None = None
    image_keys: tuple[str, ...] | None = None
    path: str | None = None
    captions: tuple[str, ...] | None = None


class _Part(Struct, array_like=True):
    place: str
    record: _Record

    def kind(self) -> tuple[bool, ...]:
        record = self.record
        return tuple(part is None for part in (record.objects, record.relationships, record.attributes))


def read(paths: Sequence[Path], reading: Reading) -> Iterator[Found]:
    """Files that hold different parts are joined by image, on disk."""
    sheets = dict.fromkeys(file for path in paths for file in reading.companions(path, IMAGE_DATA))
    images = {str(image.image_id): image for sheet in sheets for image in read_image_data(sheet)}
    for parts in _by_image(sorted(paths)):
        records = [part.record for part in parts]
        first = records[0]
        if not (sheets or first.width or first.image_keys):
            reading.skipped["image sizes and COCO links (no image_data.json)"] = 1
        # A file that kgctl wrote has its own sizes, and may have renumbered the images.
        image = first if first.image_keys else images.get(str(first.image_id), first)
        graph = _graph(records, image, parts[0].place, reading.ids)
        yield Found(parts[0].place, graph, holds_captions=bool(first.captions))


def read_image_data(path: Path) -> Iterator[Image]:
    return (convert(item, Image, place) for place, item in json_items(path, "item", "record"))


def image_keys(image: Image, ids: str | None) -> tuple[str, ...]:
    own = f"{ids or 'vg'}:{image.image_id}"
    return (own, f"coco:{image.coco_id}") if image.coco_id not in (None, "") else (own,)


def _by_image(paths: Sequence[Path]) -> Iterator[list[_Part]]:
    parts = (_part(item, place) for path in paths for place, item in json_items(path, "item", "record"))
    if len(paths) == 1:
        yield from ([part] for part in parts)
        return
    with closing(Spool(_Part, ((str(part.record.image_id), part) for part in parts))) as spool:
        for group in spool.groups():
            if len({part.kind() for part in group}) == len(group):
                yield group
            else:  # rival accounts of one image, which the ingest compares
                yield from ([part] for part in group)


def _part(item: object, place: str) -> _Part:
    part = _Part(place, convert(item, _Record, place))
    if all(part.kind()):
        raise InputError(f"{place}: it has no objects, relationships or attributes")
    return part


def _graph(records: list[_Record], image: Image, place: str, ids: str | None) -> SceneGraph:
    first = records[0]
    keys = (not ids and first.image_keys) or image_keys(image, ids)
    links = [link for record in records for link in record.relationships or ()]
    listed, *others = [record.objects for record in records if record.objects] or [[]]
    mentioned = [
        *(item for listing in others for item in listing),
        *(item for record in records for item in record.attributes or ()),
        *(end for link in links for end in (link.subject, link.object) if end),
    ]
    objects, current = _join(listed, mentioned)

    def end_id(end: _Object | None, id_: Id | None) -> str:
        if end is None and id_ is None:
            raise InputError(f"{place}: a relationship needs subject_id and object_id, or subject and object")
        text = str(end.object_id if end else id_)
        return current.get(text, text)

    relations = tuple(
        Relation(
            end_id(link.subject, link.subject_id),
            link.predicate,
            end_id(link.object, link.object_id),
            link.score,
        )
        for link in links
    )
    captions = first.captions or ()
    return SceneGraph(keys[0], keys[1:], image.width, image.height, first.path, captions, objects, relations)


def _join(
    listed: list[_Object], mentioned: Iterable[_Object]
) -> tuple[tuple[SceneObject, ...], dict[str, str]]:
    """An id's first account gives its box and names, and later ones add attributes.

    Also returns the id that v1.4 gave to each object that it merged away.
    """
    objects = list(map(_object, listed))
    position = {item.id: index for index, item in reversed(list(enumerate(objects)))}
    current = {
        str(old): str(item.object_id)
        for item in listed
        for old in item.merged_object_ids or ()
        if str(old) not in position
    }
    for item in mentioned:
        id_ = str(item.object_id)
        index = position.setdefault(current.get(id_, id_), len(objects))
        if index == len(objects):
            objects.append(_object(item))
        elif item.attributes:
            objects[index] = replace(objects[index], attributes=objects[index].attributes + item.attributes)
    return tuple(objects), current


def _object(item: _Object) -> SceneObject:
    label, *others = [name for name in item.names or (item.name or "",) if name.strip()] or [""]
    box = corners(item.x, item.y, item.w, item.h)
    return SceneObject(
        str(item.object_id), label, box, item.score, item.attributes or (), item.synsets or (), tuple(others)
    )
