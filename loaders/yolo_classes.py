"""The class names of a YOLO dataset: Ultralytics' YAML file, or Darknet's and labelImg's list."""

from collections.abc import Iterable
from math import prod
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import open_text
from kgctl.loaders.reading import Reading, convert, matches, numbered

YAML = ("*.yaml", "*.yml")
NAME_LISTS = ("classes.txt", "*.names", "*.labels")
LEVELS_UP = 2  # from labels/train, or train/labels, to the dataset's own folder


class Classes(NamedTuple):
    names: dict[int, str]
    keypoint_values: int = 0
    """How many numbers follow the box in a pose dataset."""


class _Dataset(Struct):
    names: list[str] | dict[int, str]
    kpt_shape: tuple[int, int] = (0, 0)


def find_classes(folder: Path, reading: Reading) -> Classes:
    """The names that the user gave, else the nearest at or above a folder of labels."""
    places: list[Iterable[Path]] = [reading.paths]
    places += (sorted(place.glob("[!.]*")) for place in (folder, *folder.parents[:LEVELS_UP]))
    for files in places:
        found = [(file, classes) for file in files if (classes := _read(file))]
        if rival := next((file for file, classes in found if classes.names != found[0][1].names), None):
            raise InputError(f"{found[0][0]} and {rival} name the classes differently; give just one of them")
        if found:
            return max((classes for _, classes in found), key=lambda classes: classes.keypoint_values)
    raise InputError(f"{folder}: found no class names; give the data.yaml or classes.txt that has them too")


def _read(path: Path) -> Classes | None:
    if not matches(path, YAML + NAME_LISTS) or path.is_dir():
        return None
    with open_text(path) as stream:
        text = stream.read()
    if matches(path, YAML):
        return _parse_yaml(text, path)
    return Classes(numbered([line.strip() for line in text.splitlines() if line.strip()]))


def _parse_yaml(text: str, path: Path) -> Classes | None:
    import yaml

    try:
        # The base loader makes only text, lists and maps, so a class named "no" or "007" stays so.
        content = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: broken YAML ({' '.join(str(error).split())[:200]})") from error
    if not isinstance(content, dict) or "names" not in content:
        return None
    dataset = convert(content, _Dataset, str(path))
    names = dataset.names
    return Classes(names if isinstance(names, dict) else numbered(names), prod(dataset.kpt_shape))
