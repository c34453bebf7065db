"""COCO's instances and captions files, and people's own files of that shape."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import json_items
from kgctl.loaders.reading import Found, Id, Reading, convert, corners
from kgctl.loaders.spool import Spool
from kgctl.records import Box, SceneGraph, SceneObject

SIGNS = frozenset({"images", "annotations", "categories"})
COCO_FILE_NAME = re.compile(r"(?:^|/)(?:COCO_[a-z]+\d{4}_)?(\d{12})\.\w+$", re.IGNORECASE)


class _Image(Struct, gc=False):
    id: Id
    file_name: str | None = None
    width: int | None = None
    height: int | None = None


class _Category(Struct):
    id: Id
    name: str


class _Annotation(Struct, gc=False):
    image_id: Id
    id: Id | None = None
    category_id: Id | None = None
    bbox: Box | None = None
    score: float | None = None
    iscrowd: bool | None = None
    caption: str | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """Annotations come in any order, so they are grouped by image on disk."""
    labels = _labels(path)
    kinds: Counter[str] = Counter()

    def annotations() -> Iterator[tuple[str, _Annotation]]:
        for place, item in json_items(path, "annotations.item", "annotation"):
            annotation = convert(item, _Annotation, place)
            kinds[_kind(annotation, labels, place)] += 1
            yield str(annotation.image_id), annotation

    seen: set[str] = set()
    with closing(Spool(_Annotation, annotations())) as spool:
        unclaimed = kinds.total()
        for place, item in json_items(path, "images.item", "image"):
            image = convert(item, _Image, place)
            if str(image.id) in seen:
                raise InputError(f"{place}: image id {image.id} is used twice")
            seen.add(str(image.id))
            own = spool.get(str(image.id))
            unclaimed -= len(own)
            graph = _graph(image, own, labels, _keys(image, reading.ids, place))
            yield Found(place, graph, "box" in kinds or bool(labels and not kinds), "caption" in kinds)
    reading.skipped["annotation of an unlisted image"] += unclaimed


def _labels(path: Path) -> dict[str, str]:
    labels: dict[str, str] = {}
    for place, item in json_items(path, "categories.item", "category"):
        category = convert(item, _Category, place)
        if labels.setdefault(str(category.id), category.name) != category.name:
            raise InputError(f"{place}: category id {category.id} is used twice")
    return labels


def _kind(annotation: _Annotation, labels: dict[str, str], place: str) -> str:
    if annotation.bbox is None:
        if annotation.caption is None:
            raise InputError(f"{place}: it has neither a bbox nor a caption")
        return "caption"
    if str(annotation.category_id) not in labels:
        raise InputError(f"{place}: category_id {annotation.category_id} is not among the file's categories")
    return "box"


def _keys(image: _Image, ids: str | None, place: str) -> tuple[str, ...]:
    """People number their own files from 1, so an id is COCO's only where the file name shows it."""
    if ids:
        return (f"{ids}:{image.id}",)
    if not image.file_name:
        raise InputError(f"{place}: it has no file_name; say whose ids these are, as in --ids coco")
    name = image.file_name.replace("\\", "/")
    match = COCO_FILE_NAME.search(name)
    if match and match[1] == str(image.id).zfill(12):
        return (f"coco:{int(match[1])}", name.rpartition("/")[2])
    return (name,)


def _graph(
    image: _Image, own: list[_Annotation], labels: dict[str, str], keys: tuple[str, ...]
) -> SceneGraph:
    objects = tuple(
        SceneObject(
            str(position if annotation.id is None else annotation.id),
            labels[str(annotation.category_id)],
            corners(*annotation.bbox),
            annotation.score,
            ("crowd",) if annotation.iscrowd else (),
        )
        for position, annotation in enumerate(own)
        if annotation.bbox is not None
    )
    captions = tuple(annotation.caption for annotation in own if annotation.caption is not None)
    return SceneGraph(keys[0], keys[1:], image.width, image.height, image.file_name, captions, objects)
