"""The scene-graph formats that can be read, and how a file's format is recognised."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import ijson

from kgctl.errors import InputError
from kgctl.loaders import coco, msdn, native, visual_genome, vrd
from kgctl.loaders.files import as_bytes, open_text
from kgctl.loaders.reading import Found, Reading

MAX_NESTING = 32


class Format(NamedTuple):
    read: Callable[[Path, Reading], Iterator[Found]]
    signs: frozenset[str]
    """Paths of JSON keys, any one of which marks a file as this format. `*` stands for any key."""


FORMATS = {
    "native": Format(native.read, native.SIGNS),
    "vg": Format(visual_genome.read, visual_genome.SIGNS),
    "coco": Format(coco.read, coco.SIGNS),
    "msdn": Format(msdn.read, msdn.SIGNS),
    "vrd": Format(vrd.read, vrd.SIGNS),
}


def read(path: Path, format: str | None, reading: Reading) -> Iterator[Found]:
    name = (format or detect(path)).lower()
    if name not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name].read(path, reading)


def detect(path: Path) -> str:
    """Name a file's format by its first telling key."""
    format_of = {sign: name for name, format in FORMATS.items() for sign in format.signs}
    with open_text(path) as stream, suppress(ijson.JSONError):
        # A small buffer, because the parser reports a fault in its buffer before the keys ahead of it.
        for prefix, event, value in ijson.parse(as_bytes(stream), buf_size=16):
            if event == "map_key":
                key = f"{prefix}.{value}" if prefix else value
                if name := next((name for sign, name in format_of.items() if fnmatchcase(key, sign)), None):
                    return name
            if prefix.count(".") > MAX_NESTING or (prefix in ("", "item") and event == "end_map"):
                break
    raise InputError(f"{path}: this file is empty, broken, or in none of these formats: {', '.join(FORMATS)}")
