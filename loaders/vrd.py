"""Visual Relationship Detection (Lu et al.): triples by file name, with boxes but no object ids."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from kgctl.loaders.files import json_pairs, read_json
from kgctl.loaders.reading import Found, Reading, convert, name_of, numbered
from kgctl.loaders.triples import TripleEnds
from kgctl.records import Box, Relation, SceneGraph

SIGNS = frozenset({"*.item.subject.bbox"})
COMPANIONS = LABELS, PREDICATES, SIZES = ("objects.json", "predicates.json", "*image_metadata.json")


class _End(Struct):
    category: int
    bbox: Box

    def box(self) -> Box:
        y1, y2, x1, x2 = self.bbox
        return x1, y1, x2, y2


class _Triple(Struct):
    subject: _End
    predicate: int
    object: _End


class _Size(Struct):
    width: int | None = None
    height: int | None = None


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """Names come from `objects.json` and `predicates.json`, and sizes from any `*image_metadata.json`."""
    labels = numbered(read_json(reading.companion(path, LABELS, "class names"), list[str]))
    predicates = numbered(read_json(reading.companion(path, PREDICATES, "predicates"), list[str]))
    sizes: dict[str, _Size] = {}
    for metadata in reading.companions(path, SIZES):
        sizes |= read_json(metadata, dict[str, _Size])
    for place, name, items in json_pairs(path, "image"):
        ends = TripleEnds()
        relations = []
        for triple in convert(items, list[_Triple], place):
            subject, object_ = (
                ends.id_of(name_of(end.category, labels, "category", place), end.box())
                for end in (triple.subject, triple.object)
            )
            predicate = name_of(triple.predicate, predicates, "predicate", place)
            relations.append(Relation(subject, predicate, object_))
        size = sizes.get(name, _Size())
        key = reading.key_of_file(name)
        yield Found(
            place, SceneGraph(key, (), size.width, size.height, name, (), ends.objects(), tuple(relations))
        )
