"""A table of object pairs from two sources, each judged `same` or `different`."""

import re
from pathlib import Path
from typing import NamedTuple

from kgctl.errors import InputError
from kgctl.loaders.tables import column_name, read_table

VERDICTS = {"same": True, "different": False}
WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")  # as pandas writes an id in a column with gaps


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
    rows = read_table(path, re.compile(r"verdict.*_id|[_ ]id.*verdict", re.IGNORECASE))
    header = [column_name(cell) for cell in next(rows, ("", ()))[1]]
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
    for place, row in rows:
        if len(row) <= max(verdict, *images, *ids, *labels) or row[verdict].lower() not in VERDICTS:
            raise InputError(f"{place}: expected {len(header)} columns and a verdict of same or different")
        names = tuple(row[index] for index in labels) if len(labels) == 2 else ()
        image, first_id, second_id = (WHOLE_NUMBER.sub(r"\1", row[index]) for index in (*images, *ids))
        pairs.append(JudgedPair(image, (first_id, second_id), names, VERDICTS[row[verdict].lower()]))
    if not pairs:
        raise InputError(f"{path}: there are no pairs below the header")
    return JudgedPairs((first, second), pairs)
