"""Lists of object, attribute and predicate names, as plain text or as datasets publish them."""

import json
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import open_text
from kgctl.records import MAX_TEXT_LENGTH, normalise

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
            raise InputError(f"{path}: it holds no names")
        if any(len(name) > MAX_TEXT_LENGTH for _, found in lists for name in found):
            raise InputError(f"{path}: a name is longer than {MAX_TEXT_LENGTH:,} characters")
        for kind, found in lists:
            names[kind] += found
    return Vocabulary(**{kind: tuple(dict.fromkeys(found)) for kind, found in names.items()})


def _read_lists(path: Path) -> dict[str, list[str]]:
    with open_text(path) as stream:
        text = stream.read()
    if path.suffix.lower() != ".json":
        return {_kind(path): _cleaned(line.split(",")[0] for line in text.splitlines())}
    try:
        content = json.loads(text)
    except ValueError as error:
        raise InputError(f"{path}: broken JSON ({error})") from error
    if isinstance(content, dict) and _VG_SGG_KEYS["objects"] in content:
        return {kind: _json_names(content.get(key, []), path) for kind, key in _VG_SGG_KEYS.items()}
    return {_kind(path): _json_names(content, path)}


def _json_names(content: object, path: Path) -> list[str]:
    if isinstance(content, dict) and all(isinstance(index, int) for index in content.values()):
        return _cleaned(sorted(content, key=content.__getitem__))
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        return _cleaned(content)
    raise InputError(f"{path}: expected a list of names, or a map from name to index")


def _kind(path: Path) -> str:
    name = path.name.lower()
    if "attribute" in name:
        return "attributes"
    return "predicates" if "predicate" in name or "relation" in name else "objects"


def _cleaned(names: Iterable[str]) -> list[str]:
    return [name for text in names if text.strip() != "__background__" and (name := normalise(text))]
