"""What the start of a file shows of its format."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import filter as matching
from itertools import islice
from pathlib import Path
from typing import IO

import ijson

from kgctl.loaders.files import as_bytes, open_bytes, open_text, plain_name

HEAD_LENGTH = 4096
MAX_EVENTS = 20_000
MAX_NESTING = 32
BINARY_SUFFIXES = (".h5", ".hdf5", ".jpg", ".jpeg", ".png", ".zip", ".tar", ".tgz", ".7z")
CLASS_AND_NUMBERS = re.compile(r"\s*\d[\d.e+]*([ \t,;]+[-+\d.,e]+){4}", re.IGNORECASE)


def signs_of(path: Path) -> set[str]:
    """For JSON, its first paths of keys, such as `item.objects`. For the rest, `<hdf5>`, `<annotation>`,
    `<numbers>`, `<yaml>`, or the words of a table's first lines, such as `column:imageid`.
    """
    with open_bytes(path) as raw:
        head = raw.read(HEAD_LENGTH)
    name = plain_name(path)
    if head.startswith(b"\x89HDF"):
        return {"<hdf5>"}
    if name.endswith((".yaml", ".yml")):
        return {"<yaml>"}
    if name.endswith(BINARY_SUFFIXES):
        return set()
    if name.endswith(".xml") and b"<annotations" not in head:  # whatever its encoding, or its state
        return {"<annotation>"}
    with open_text(path) as stream:
        text = stream.read(HEAD_LENGTH).lstrip()
        if text.startswith(("{", "[")):
            stream.seek(0)
            return set(_key_paths(stream))
    if re.search(r"<annotation[\s>]", text):
        return {"<annotation>"}
    if CLASS_AND_NUMBERS.match(text):
        return {"<numbers>"}
    return {f"column:{word}" for word in re.findall(r"\w+", re.sub(r"[ _]", "", text.lower()))}


def shows(seen: Collection[str], signs: Collection[str]) -> bool:
    """Whether any of `signs` is there. `*` stands for any key, and a space joins parts that all must be."""
    return any(
        all(matching(seen, part) if "*" in part else part in seen for part in sign.split()) for sign in signs
    )


def _key_paths(stream: IO[str]) -> Iterator[str]:
    with suppress(ijson.JSONError):
        # A small buffer, because the parser reports a fault in its buffer before the keys ahead of it.
        for prefix, event, value in islice(ijson.parse(as_bytes(stream), buf_size=16), MAX_EVENTS):
            if prefix.count(".") > MAX_NESTING:
                return
            if event == "map_key":
                yield f"{prefix}.{value}" if prefix else value
            elif event == "end_map" and prefix in ("", "item"):
                return
