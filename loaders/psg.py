"""OpenPSG's `psg.json`: a box for each panoptic segment, and relations between them by position."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.coco import names_coco_image
from kgctl.loaders.files import json_items
from kgctl.loaders.published_names import COCO_STUFF, COCO_THINGS, PSG_PREDICATES
from kgctl.loaders.reading import Found, Id, Reading, convert, corners, name_of, numbered
from kgctl.loaders.signs import signs_of
from kgctl.records import Box, Relation, SceneGraph, SceneObject

SIGNS = frozenset({"data.item.annotations", "thing_classes", "predicate_classes", "segments_info relations"})
BOOKKEEPING = re.compile(r"(-(other|merged|stuff))+$")
CORNERS, CORNER_AND_SIZE = 0, 1  # Detectron2's box modes


class _Annotation(Struct, gc=False):
    bbox: Box
    category_id: int
    bbox_mode: int = CORNERS


class _Segment(Struct, gc=False):
    iscrowd: bool | None = None


class _Record(Struct):
    image_id: Id
    file_name: str
    annotations: list[_Annotation]
    relations: list[tuple[int, int, int]] | None = None
    segments_info: list[_Segment] | None = None
    coco_image_id: Id | None = None
    width: int | None = None
    height: int | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """A file that is one bare record has no names, and takes the published ones."""
    if "annotations" in signs_of(path):
        prefix, labels, predicates = "", numbered(COCO_THINGS + COCO_STUFF), numbered(PSG_PREDICATES)
    else:
        labels = numbered([*_names(path, "thing_classes"), *_names(path, "stuff_classes")])
        prefix, predicates = "data.item", numbered(_names(path, "predicate_classes"))
    for place, item in json_items(path, prefix, "record"):
        record = convert(item, _Record, place)
        relations = tuple(
            Relation(str(subject), name_of(predicate, predicates, "predicate", place), str(object_))
            for subject, object_, predicate in record.relations or ()
        )
        keys = _keys(record, reading.ids)
        objects = tuple(_objects(record, labels, place))
        yield Found(
            place,
            SceneGraph(
                keys[0], keys[1:], record.width, record.height, record.file_name, (), objects, relations
            ),
        )


def _names(path: Path, key: str) -> Sequence[str]:
    return [convert(name, str, place) for place, name in json_items(path, f"{key}.item", key)]


def _keys(record: _Record, ids: str | None) -> tuple[str, ...]:
    name = record.file_name.replace("\\", "/")
    own = (f"{ids}:{record.image_id}",) if ids else ()
    if record.coco_image_id is not None and names_coco_image(name, record.coco_image_id):
        coco = (f"coco:{int(record.coco_image_id)}", name.rpartition("/")[2])
        return coco if ids == "coco" else own + coco
    return own or (name,)


def _objects(record: _Record, labels: Mapping[int, str], place: str) -> Iterator[SceneObject]:
    crowds = {position for position, segment in enumerate(record.segments_info or ()) if segment.iscrowd}
    for position, item in enumerate(record.annotations):
        if item.bbox_mode not in (CORNERS, CORNER_AND_SIZE):
            raise InputError(f"{place}: bbox_mode {item.bbox_mode} is neither 0 (corners) nor 1 (x, y, w, h)")
        box = item.bbox if item.bbox_mode == CORNERS else corners(*item.bbox)
        label = BOOKKEEPING.sub("", name_of(item.category_id, labels, "category", place))
        yield SceneObject(str(position), label, box, None, ("crowd",) if position in crowds else ())
