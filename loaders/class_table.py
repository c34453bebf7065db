"""A vocabulary together with its class indices and aliases, for data that models are trained on."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import asdict

from kgctl.errors import InputError
from kgctl.loaders.files import open_text
from kgctl.loaders.vocabulary import read_vocabulary
from kgctl.records import normalise

CROWD = "crowd"
"""The attribute that stands for COCO's `iscrowd`. It is a flag, which no vocabulary takes away."""
VG_SGG_KEYS = {"objects": "label_to_idx", "attributes": "attribute_to_idx", "predicates": "predicate_to_idx"}


@dataclass
class Classes:
    """The classes of objects, of attributes or of predicates."""

    index: dict[str, int] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)


@dataclass
class ClassTable:
    objects: Classes = field(default_factory=Classes)
    attributes: Classes = field(default_factory=Classes)
    predicates: Classes = field(default_factory=Classes)


def read_class_table(*paths: str | Path) -> ClassTable:
    """Read what `read_vocabulary` reads. A map keeps its indices, and a list counts from 0.

    A file with "alias" in its name adds no classes: the names on each line go to the class among them.
    """
    table = ClassTable()
    for path in sorted(_files(paths), key=_is_alias_file):
        for kind, names in asdict(read_vocabulary(path)).items():
            if not names:
                continue
            classes: Classes = getattr(table, kind)
            lines = _numbered_lines(path, kind)
            if not _is_alias_file(path):
                _number(classes, set(names), lines, f"{path}: its {kind}")
            for _, line in lines:
                if name := next((name for name in line if name in classes.index), None):
                    for alias in filter(None, line):
                        classes.aliases.setdefault(alias, name)
    if table == ClassTable():
        raise InputError("the vocabulary has aliases but no classes; give the file of classes as well")
    return table


def _number(classes: Classes, names: set[str], lines: list[tuple[int, list[str]]], place: str) -> None:
    index = {line[0]: number for number, line in reversed(lines) if line[0] in names}
    if len(set(index.values())) < len(index):
        raise InputError(f"{place} share an index")
    if classes.index and classes.index != index:
        raise InputError(f"{place} are numbered differently in another file; give only one of the two")
    classes.index = dict(sorted(index.items(), key=lambda item: item[1]))


def _numbered_lines(path: Path, kind: str) -> list[tuple[int, list[str]]]:
    """Each index with its name, followed by any aliases."""
    with open_text(path) as stream:
        if path.suffix.lower() != ".json":
            lines = [[normalise(name) for name in line.split(",")] for line in stream if line.strip()]
            return list(enumerate(lines))
        content = json.load(stream)
    if isinstance(content, dict) and VG_SGG_KEYS["objects"] in content:
        content = content[VG_SGG_KEYS[kind]]
    if isinstance(content, dict):
        return [(number, [normalise(name)]) for name, number in content.items()]
    return [(number, [normalise(name)]) for number, name in enumerate(content)]


def _files(paths: tuple[str | Path, ...]) -> Iterator[Path]:
    for path in map(Path, paths):
        # An empty folder goes on as it is, for `read_vocabulary` to refuse.
        yield from sorted([*path.glob("*.txt"), *path.glob("*.json")]) or [path]


def _is_alias_file(path: Path) -> bool:
    return "alias" in path.name.lower()
