"""Open Images' relationship tables (`*-vrd.csv`): a triple a row, with boxes from 0 to 1."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.reading import Found, Reading
from kgctl.loaders.spool import Spool
from kgctl.loaders.tables import column_name, read_table
from kgctl.loaders.triples import TripleEnds
from kgctl.records import Box, Relation, SceneGraph

SIGNS = frozenset({"column:imageid column:labelname1"})
NAMES = ("*class*.csv", "*attribute*.csv")
COMPANIONS = (*NAMES, "*relationship*.csv")
TEXTS = ("ImageID", "LabelName1", "RelationshipLabel", "LabelName2")
SIDES = tuple(f"{side}{end}" for end in "12" for side in ("XMin", "YMin", "XMax", "YMax"))
HEADER = re.compile(r"label[ _]?name[ _]?1", re.IGNORECASE)
LABEL_ID = re.compile(r"/[mgj]/")
ROUNDED_ID = re.compile(r"\d([.,]\d+)?E[+-]\d+")


class _Triple(Struct, array_like=True, gc=False):
    place: str
    image: str
    subject: str
    predicate: str
    object: str
    subject_box: Box
    object_box: Box


def read(path: Path, reading: Reading) -> Iterator[Found]:
    """An image's rows need not be together, so they are grouped on disk. An `is` row is an attribute."""
    names = {
        row[0]: row[1].removeprefix("(made of)")
        for file in reading.companions(path, *NAMES)
        if file != path
        for _, row in read_table(file, LABEL_ID)
        if len(row) > 1 and not LABEL_ID.match(row[1])
    }
    with closing(Spool(_Triple, ((triple.image, triple) for triple in _triples(path, names)))) as spool:
        for triples in spool.groups():
            ends = TripleEnds()
            relations = []
            for triple in triples:
                subject = ends.id_of(triple.subject, triple.subject_box)
                if triple.predicate.lower() == "is":
                    ends.attributes[subject].append(triple.object)
                else:
                    object_ = ends.id_of(triple.object, triple.object_box)
                    relations.append(Relation(subject, triple.predicate.replace("_", " "), object_))
            key = f"{reading.ids or 'openimages'}:{triples[0].image}"
            yield Found(triples[0].place, SceneGraph(key, (), 1, 1, None, (), ends.objects(), (*relations,)))


def _triples(path: Path, names: Mapping[str, str]) -> Iterator[_Triple]:
    rows = read_table(path, HEADER)
    header = [column_name(cell).replace("_", "") for cell in next(rows, ("", ()))[1]]
    if missing := [name for name in TEXTS + SIDES if header.count(name.lower()) != 1]:
        raise InputError(f"{path}: the header needs one column each for {', '.join(missing)}")
    columns = [header.index(name.lower()) for name in TEXTS + SIDES]
    for place, row in rows:
        if len(row) <= max(columns) or any(row[len(header) :]):
            raise InputError(f"{place}: expected {len(header)} columns, as in the header")
        image, subject, predicate, object_, *sides = (row[column] for column in columns)
        if not (image and subject and predicate and object_):
            raise InputError(f"{place}: each row needs {', '.join(TEXTS)}")
        if ROUNDED_ID.fullmatch(image):
            raise InputError(
                f"{place}: {image!r} is no ImageID; in a spreadsheet, import that column as text"
            )
        x1, y1, x2, y2, x3, y3, x4, y4 = (_fraction(*cell, place) for cell in zip(SIDES, sides, strict=True))
        subject, object_ = _name(subject, names, place), _name(object_, names, place)
        yield _Triple(place, image, subject, predicate, object_, (x1, y1, x2, y2), (x3, y3, x4, y4))


def _fraction(column: str, text: str, place: str) -> float:
    try:
        return float(text.replace(",", "."))  # below 1, a comma can only be a decimal mark
    except ValueError:
        raise InputError(f"{place}: {column} is {text[:40]!r}, not a number from 0 to 1") from None


def _name(label: str, names: Mapping[str, str], place: str) -> str:
    if label.startswith("/") and label not in names:
        raise InputError(
            f"{place}: {label[:40]!r} has no name; put the class and attribute descriptions beside this file"
        )
    return names.get(label, label)
