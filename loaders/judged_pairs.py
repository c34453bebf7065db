"""A table of object pairs from two sources, each judged `same` or `different`."""

import csv
from pathlib import Path
from typing import NamedTuple

from kgctl.errors import InputError
from kgctl.loaders.files import open_text

VERDICTS = {"same": True, "different": False}


class JudgedPair(NamedTuple):
    image: str
    ids: tuple[str, str]
    labels: tuple[str, ...]
    """Both objects' labels, if the table has them."""
    same: bool


class JudgedPairs(NamedTuple):
    sources: tuple[str, str]
    """What the two id columns' names start with: `vg` for `vg_object_id`."""
    pairs: list[JudgedPair]


def read(path: Path) -> JudgedPairs:
    with open_text(path) as stream:
        lines = [(number, line) for number, line in enumerate(stream, 1) if line.strip(" \t\n,;")]
    delimiter = max("\t,;", key=lines[0][1].count) if lines else "\t"
    rows = [
        (number, [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))])
        for number, line in lines
    ]
    header = [name.lower().replace(" ", "_") for name in rows[0][1]] if rows else []
    images = [index for index, name in enumerate(header) if name in ("image", "image_id")]
    ids = [index for index, name in enumerate(header) if name.endswith("_id") and index not in images]
    if len(images) != 1 or len(ids) != 2 or "verdict" not in header:
        raise InputError(f"{path}: the header needs image_id, two columns named SOURCE_id, and verdict")
    first, second = (
        header[i].removesuffix("_id").removesuffix("_object").removesuffix("_annotation") for i in ids
    )
    labels = [header.index(name) for name in (f"{first}_name", f"{second}_name") if name in header]
    verdict = header.index("verdict")
    pairs = []
    for number, row in rows[1:]:
        if len(row) <= max(verdict, *images, *ids, *labels) or row[verdict].lower() not in VERDICTS:
            raise InputError(
                f"{path}, line {number}: expected {len(header)} columns and a verdict of same or different"
            )
        names = tuple(row[index] for index in labels) if len(labels) == 2 else ()
        pairs.append(
            JudgedPair(row[images[0]], (row[ids[0]], row[ids[1]]), names, VERDICTS[row[verdict].lower()])
        )
    if not pairs:
        raise InputError(f"{path}: there are no pairs below the header")
    return JudgedPairs((first, second), pairs)
