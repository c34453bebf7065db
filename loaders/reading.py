"""What the readers of scene-graph files share."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from kgctl.errors import InputError
from kgctl.records import Box, SceneGraph

Shape = TypeVar("Shape")

Id = int | str
"""Files give ids as numbers or as text. Records hold them as text."""


@dataclass(frozen=True)
class Reading:
    """One run of the readers: the files and options that it was given, and what it left out, by cause."""

    paths: tuple[Path, ...] = ()
    ids: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)


class Found(msgspec.Struct, frozen=True, array_like=True):
    """A graph, its place in its file, and which parts that kind of file can hold."""

    place: str
    graph: SceneGraph
    holds_objects: bool = True
    holds_captions: bool = False


def convert(item: Any, shape: type[Shape], place: str) -> Shape:
    """Check parsed JSON against `shape`. Numbers that were saved as text are accepted."""
    try:
        return msgspec.convert(item, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}") from error


def corners(x: float, y: float, width: float, height: float) -> Box:
    # Rounding removes the sum's binary noise, as in 214.15 + 348.26.
    return (x, y, round(x + width, 9), round(y + height, 9))
