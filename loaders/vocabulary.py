"""Lists of object, attribute and predicate names, as plain text or as datasets publish them."""

import json
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.records import normalise

_VG_SGG_KEYS = {"objects": "label_to_idx", "attributes": "attribute_to_idx", "predicates": "predicate_to_idx"}


class Vocabulary(Struct, frozen=True):
    """Normalised names without repeats, in their files' order."""

    objects: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    predicates: tuple[str, ...] = ()


def read_vocabulary(*paths: str | Path) -> Vocabulary:
    """Unite the names in some files, or in folders of them.

    A file is `VG-SGG-dicts.json`, a JSON list of names, a JSON map from name to index, or text with
    one name a line, where the aliases that follow a comma are left out. A list holds attributes if
    the file's name says "attribute", predicates if it says "predicate" or "relation", and else objects.
    """
    names: dict[str, list[str]] = {kind: [] for kind in _VG_SGG_KEYS}
    for path in map(Path, paths):
        files = sorted([*path.glob("*.txt"), *path.glob("*.json")]) if path.is_dir() else [path]
        lists = [(kind, found) for file in files for kind, found in _read_lists(file).items()]
        if not any(found for _, found in lists):
            raise InputError(f"{path} holds no names.")
        for kind, found in lists:
            names[kind] += found
    return Vocabulary(**{kind: tuple(dict.fromkeys(found)) for kind, found in names.items()})


def _read_lists(path: Path) -> dict[str, list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() != ".json":
            return {_kind(path): _cleaned(line.split(",")[0] for line in text.splitlines())}
        content = json.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a vocabulary: {error}.") from error
    if isinstance(content, dict) and _VG_SGG_KEYS["objects"] in content:
        return {kind: _json_names(content.get(key, []), path) for kind, key in _VG_SGG_KEYS.items()}
    return {_kind(path): _json_names(content, path)}


def _json_names(content: object, path: Path) -> list[str]:
    if isinstance(content, dict) and all(isinstance(index, int) for index in content.values()):
        return _cleaned(sorted(content, key=content.__getitem__))
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        return _cleaned(content)
    raise InputError(f"{path} is not a vocabulary: expected a list of names, or a map from name to index.")


def _kind(path: Path) -> str:
    name = path.name.lower()
    if "attribute" in name:
        return "attributes"
    return "predicates" if "predicate" in name or "relation" in name else "objects"


def _cleaned(names: Iterable[str]) -> list[str]:
    return [name for text in names if text.strip() != "__background__" and (name := normalise(text))]
