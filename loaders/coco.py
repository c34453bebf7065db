"""COCO's instances and captions, LVIS, COCO with `rel_annotations`, and people's own files of that shape."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import json_items, mentions
from kgctl.loaders.photo_folder import photo_stem
from kgctl.loaders.reading import COCO_STEM, Found, Id, Reading, attribute_names, convert, corners
from kgctl.loaders.spool import Spool
from kgctl.records import Box, Relation, SceneGraph, SceneObject

SIGNS = frozenset({"images", "annotations", "categories", "rel_annotations"})


class Image(Struct, gc=False):
    id: Id
    file_name: str | None = None
    width: int | None = None
    height: int | None = None
    coco_url: str | None = None
    # Only in files that kgctl wrote:
    image_keys: tuple[str, ...] | None = None
    captions: Any = None


class Category(Struct):
    id: Id
    name: str
    synset: str | None = None


class Annotation(Struct, gc=False):
    image_id: Id
    id: Id | None = None
    category_id: Id | None = None
    bbox: Box | None = None
    score: float | None = None
    iscrowd: bool | None = None
    caption: str | None = None
    attributes: list[Id] | dict[str, Any] | None = None
    synsets: tuple[str, ...] | None = None
    other_labels: tuple[str, ...] | None = None


class _Link(Struct, gc=False):
    image_id: Id
    subject_id: Id
    predicate_id: Id
    object_id: Id
    score: float | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """Annotations come in any order, so they are grouped by image on disk."""
    categories = read_categories(path)
    kinds: Counter[str] = Counter()
    annotations = read_annotations(path, "annotations.item", categories, kinds)
    with (
        closing(Spool(Annotation, annotations)) as own_annotations,
        closing(Spool(Relation, _relations(path, kinds))) as own_relations,
    ):
        holds_objects = bool(kinds["box"] or (categories and not kinds["caption"]))
        unclaimed = kinds.total()
        for place, image in read_images(path):
            own, relations = own_annotations.get(str(image.id)), own_relations.get(str(image.id))
            unclaimed -= len(own) + len(relations)
            graph = make_graph(image, own, relations, categories, reading.ids, place)
            yield Found(place, graph, holds_objects, "caption" in kinds or bool(graph.captions))
    reading.skipped["annotation of an unlisted image"] += unclaimed


def read_images(path: Path) -> Iterator[tuple[str, Image]]:
    seen: set[str] = set()
    for place, item in json_items(path, "images.item", "image"):
        image = convert(item, Image, place)
        if str(image.id) in seen:
            raise InputError(f"{place}: image id {image.id} is used twice")
        seen.add(str(image.id))
        yield place, image


def read_categories(path: Path, key: str = "categories") -> dict[str, Category]:
    categories: dict[str, Category] = {}
    for place, item in json_items(path, f"{key}.item", "category"):
        category = convert(item, Category, place)
        if categories.setdefault(str(category.id), category).name != category.name:
            raise InputError(f"{place}: category id {category.id} is used twice")
    return categories


def read_annotations(
    path: Path, prefix: str, categories: Mapping[str, Category], kinds: Counter[str]
) -> Iterator[tuple[str, Annotation]]:
    """Each annotation under its image's id. `kinds` counts the boxes and the captions."""
    for place, item in json_items(path, prefix, "annotation"):
        annotation = convert(item, Annotation, place)
        if annotation.bbox is not None:
            _category(annotation.category_id, categories, "category_id", place)
        elif annotation.caption is None:
            raise InputError(f"{place}: it has neither a bbox nor a caption")
        kinds["caption" if annotation.bbox is None else "box"] += 1
        yield str(annotation.image_id), annotation


def make_graph(
    image: Image,
    own: Sequence[Annotation],
    relations: Sequence[Relation],
    categories: Mapping[str, Category],
    ids: str | None,
    place: str,
) -> SceneGraph:
    objects = tuple(
        _object(annotation, position, annotation.bbox, categories[str(annotation.category_id)])
        for position, annotation in enumerate(own)
        if annotation.bbox is not None
    )
    captions = tuple(annotation.caption for annotation in own if annotation.caption is not None)
    if image.image_keys and image.captions:
        captions += convert(image.captions, tuple[str, ...], place)
    # LVIS has no file names, only addresses that end in COCO's folder and file name.
    name = image.file_name or "/".join((image.coco_url or "").split("/")[-2:]) or None
    key, *same_as = _keys(image, name, ids, place)
    return SceneGraph(key, tuple(same_as), image.width, image.height, name, captions, objects, (*relations,))


def names_coco_image(name: str, id_: Id) -> bool:
    """People number their own files from 1, so an id is COCO's only where the file name shows it."""
    match = COCO_STEM.fullmatch(photo_stem(name))
    return bool(match and match[1] == str(id_).zfill(12))


def _keys(image: Image, name: str | None, ids: str | None, place: str) -> tuple[str, ...]:
    if ids:
        return (f"{ids}:{image.id}",)
    if image.image_keys:
        return image.image_keys
    if not name:
        raise InputError(f"{place}: it has no file_name; say whose ids these are, as in --ids coco")
    name = name.replace("\\", "/")
    if names_coco_image(name, image.id):
        return (f"coco:{int(image.id)}", name.rpartition("/")[2])
    return (name,)


def _object(annotation: Annotation, position: int, bbox: Box, category: Category) -> SceneObject:
    given = annotation.attributes or ()
    attributes = attribute_names(given) if isinstance(given, dict) else tuple(map(str, given))
    return SceneObject(
        str(position if annotation.id is None else annotation.id),
        category.name,
        corners(*bbox),
        annotation.score,
        (*attributes, "crowd") if annotation.iscrowd else attributes,
        annotation.synsets or ((category.synset,) if category.synset else ()),
        annotation.other_labels or (),
    )


def _relations(path: Path, kinds: Counter[str]) -> Iterator[tuple[str, Relation]]:
    if not mentions(path, b'"rel_annotations"'):  # far quicker than two more passes of the parser
        return
    predicates = read_categories(path, "rel_categories")
    for place, item in json_items(path, "rel_annotations.item", "relation"):
        link = convert(item, _Link, place)
        predicate = _category(link.predicate_id, predicates, "predicate_id", place).name
        kinds["relation"] += 1
        yield str(link.image_id), Relation(str(link.subject_id), predicate, str(link.object_id), link.score)


def _category(id_: Id | None, categories: Mapping[str, Category], field: str, place: str) -> Category:
    if str(id_) not in categories:
        ids = sorted(categories, key=lambda text: (len(text), text))
        known = f"whose ids run from {ids[0]} to {ids[-1]}" if ids else "of which there are none"
        raise InputError(f"{place}: {field} {id_} is not among the categories, {known}")
    return categories[str(id_)]
