"""What the readers of scene-graph files share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from kgctl.errors import InputError
from kgctl.loaders.files import plain_name
from kgctl.loaders.photo_folder import PhotoFolder, photo_stem
from kgctl.records import Box, SceneGraph

Shape = TypeVar("Shape")

Id = int | str
"""Files give ids as numbers or as text. Records hold them as text."""

COCO_STEM = re.compile(r"(?:COCO_[a-z]+\d{4}_)?(\d{12})", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """One run of the readers: the files and options that it was given, and what it left out, by cause."""

    paths: tuple[Path, ...] = ()
    ids: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    photos: PhotoFolder | None = None

    def companions(self, path: Path, *patterns: str) -> list[Path]:
        """The files so named that lie beside `path`. Those that the user gave win, wherever they lie."""
        beside = [file for file in sorted(path.parent.glob("*")) if matches(file, patterns)]
        given = [file for file in self.paths if matches(file, patterns) and not file.is_dir()]
        return [file for file in given if file.parent == path.parent] or given or beside

    def companion(self, path: Path, pattern: str, holds: str) -> Path:
        """The one file that `path` cannot be read without."""
        files = self.companions(path, pattern)
        if not files:
            raise InputError(f"{path}: its {holds} are in {pattern}, which must be beside it or given too")
        if len(set(map(plain_name, files))) > 1:
            raise InputError(f"{path}: {files[0].name} or {files[1].name}? Give the one with its {holds} too")
        return files[0]

    def key_of_file(self, name: str) -> str:
        """A photograph's key is its file name, or with `--ids` the id that the name spells."""
        return f"{self.ids}:{bare_id(name)}" if self.ids else name


def bare_id(name: str) -> str:
    """The id that a photograph's file name spells: `20.jpg` and `000000000020.jpg` are both 20."""
    stem = photo_stem(name)
    padded = COCO_STEM.fullmatch(stem)
    return str(int(padded[1])) if padded else stem


class Found(msgspec.Struct, frozen=True, array_like=True):
    """A graph, its place in its file, and which parts that kind of file can hold."""

    place: str
    graph: SceneGraph
    holds_objects: bool = True
    holds_captions: bool = False


def matches(path: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(plain_name(path), pattern) for pattern in patterns)


def convert(item: Any, shape: type[Shape], place: str) -> Shape:
    """Check parsed JSON against `shape`. Numbers that were saved as text are accepted."""
    try:
        return msgspec.convert(item, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}") from error


def numbered(names: Sequence[str]) -> dict[int, str]:
    return dict(enumerate(names))


def name_of(number: int, names: Mapping[int, str], noun: str, place: str) -> str:
    """Look a class number up. A miss says where the numbers start, since that is the usual mistake."""
    if number not in names:
        known = f"the names are numbered {min(names)} to {max(names)}" if names else "no names are listed"
        raise InputError(f"{place}: {noun} {number} has no name; {known}")
    return names[number]


def attribute_names(settings: Mapping[str, object]) -> tuple[str, ...]:
    """Labelling tools save attributes as settings: a ticked box gives its name, and a choice its value."""
    names = []
    for name, value in settings.items():
        text = str(value).strip()
        if text.lower() == "true":
            names.append(name)
        elif isinstance(value, str) and text.lower() != "false" and any(map(str.isalpha, text)):
            names.append(text)
    return tuple(names)


def corners(x: float, y: float, width: float, height: float) -> Box:
    # Rounding removes the sum's binary noise, as in 214.15 + 348.26.
    right, bottom = x + width, y + height
    return (x, y, round(right, 9) if right % 1 else right, round(bottom, 9) if bottom % 1 else bottom)


def corner_and_size(box: Box) -> tuple[float, float, float, float]:
    """The inverse of `corners`. Whole numbers lose their `.0`, for programs that slice pictures with them."""
    values = (box[0], box[1], round(box[2] - box[0], 9), round(box[3] - box[1], 9))
    x, y, width, height = (value if value % 1 else int(value) for value in values)
    return x, y, width, height
