"""YOLO: a text file of 0..1 boxes for each picture, with the class names in `data.yaml` or `classes.txt`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kgctl.errors import InputError
from kgctl.loaders.files import open_text, plain_name
from kgctl.loaders.photo_folder import PHOTO_SUFFIXES, attach, folded
from kgctl.loaders.reading import Found, Reading, matches, name_of
from kgctl.loaders.signs import signs_of
from kgctl.loaders.yolo_classes import NAME_LISTS, YAML, Classes, find_classes
from kgctl.records import Box, SceneGraph, SceneObject

SIGNS = frozenset({"<numbers>", "<yaml>"})
COMPANIONS = NAME_LISTS
NOT_LABELS = (
    *NAME_LISTS,
    "readme*",
    "license*",
    "notes.txt",
    "train.txt",
    "val.txt",
    "valid.txt",
    "test.txt",
)
MAX_OVERRUN = 0.5


class _Picture(NamedTuple):
    folder: Path
    name: str
    labels: Path | None
    photo: Path | None


def label_folders(files: Iterable[Path]) -> list[Path]:
    """The folders in which one of `files` starts with a row of numbers."""
    by_folder = groupby(filter(_may_be_labels, files), key=lambda file: file.parent)
    return [folder for folder, own in by_folder if any("<numbers>" in signs_of(file) for file in own)]


def read(paths: Sequence[Path], reading: Reading) -> Iterator[Found]:
    """`paths` are label files or folders of them. A `data.yaml` alone stands for all under its folder."""
    targets = [path for path in paths if not matches(path, YAML)]
    if not targets:
        targets = label_folders(sorted(file for path in paths for file in path.parent.rglob("[!.]*")))
        if not targets:
            raise InputError(f"{paths[0]}: there are no labels under its folder; give their folder too")
    pictures = list(_pictures(targets, reading))
    classes = {folder: find_classes(folder, reading) for folder in dict.fromkeys(p.folder for p in pictures)}
    uses = Counter(picture.name for picture in pictures)
    root = os.path.commonpath(classes) if classes else ""
    for folder, name, labels, photo in pictures:
        if uses[name] > 1:  # train/1.jpg is not val/1.jpg
            name = "/".join([*(part for part in folder.relative_to(root).parts if part != "labels"), name])
        objects = tuple(_objects(labels, classes[folder])) if labels else ()
        graph = SceneGraph(reading.key_of_file(name), (), 1, 1, objects=objects)
        if photo:
            graph = attach(graph, photo, reading.skipped)
        elif not reading.photos:
            reading.skipped["size and file name of a picture that was not found (give --photos)"] += 1
        yield Found(str(labels or photo), graph)


def _may_be_labels(path: Path) -> bool:
    return (
        plain_name(path).endswith(".txt") and not path.name.startswith(".") and not matches(path, NOT_LABELS)
    )


def _stem(labels: Path) -> str:
    return Path(labels.stem if labels.suffix.lower() == ".gz" else labels.name).stem


def _pictures(targets: Sequence[Path], reading: Reading) -> Iterator[_Picture]:
    photos_of: dict[Path, dict[str, Path]] = {}
    for target in dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in targets):
        folder = target if target.is_dir() else target.parent
        if folder not in photos_of:
            photos_of[folder] = _photos(folder)
        unlabelled = dict(photos_of[folder]) if target == folder else {}
        for labels in sorted(filter(_may_be_labels, folder.iterdir())) if target == folder else [target]:
            stem = _stem(labels)
            unlabelled.pop(folded(stem), None)
            photo = photos_of[folder].get(folded(stem))
            if not photo and reading.photos and len(found := reading.photos.find(stem)) == 1:
                photo = found[0]
            yield _Picture(folder, photo.name if photo else stem, labels, photo)
        # A picture in which there is nothing has no label file.
        yield from (_Picture(folder, photo.name, None, photo) for photo in unlabelled.values())


def _photos(folder: Path) -> dict[str, Path]:
    """The pictures beside the labels, or where the last `labels` of their path reads `images`."""
    before, found, after = f"{folder.as_posix()}/".rpartition("/labels/")
    places = (folder, Path(f"{before}/images/{after}")) if found else (folder,)
    files = (file for place in places for file in sorted(place.resolve().glob("[!.]*")))
    return {folded(file.stem): file for file in files if file.suffix.lower() in PHOTO_SUFFIXES}


def _objects(path: Path, classes: Classes) -> Iterator[SceneObject]:
    with open_text(path) as stream:
        rows = [(number, line.split()) for number, line in enumerate(stream, 1) if not line.isspace()]
    for position, (number, cells) in enumerate(rows):
        place = f"{path}, line {number}"
        try:
            class_number, *values = (float(cell.replace(",", ".")) for cell in cells)
        except ValueError:
            raise InputError(f"{place}: expected numbers between spaces, as in 0 0.5 0.5 0.2 0.1") from None
        if not class_number.is_integer():
            raise InputError(f"{place}: the class is {cells[0][:40]}, not a whole number")
        box, score = _box(values, classes.keypoint_values, place)
        yield SceneObject(
            str(position), name_of(int(class_number), classes.names, "class", place), box, score
        )


def _box(values: list[float], keypoint_values: int, place: str) -> tuple[Box, float | None]:
    """A row is a box, a box with keypoints, or an outline. A prediction ends with its score."""
    if len(values) < 4:
        raise InputError(f"{place}: expected a class, then centre x, centre y, width and height")
    if len(values) - 4 in (0, 1, keypoint_values, keypoint_values + 1):
        length = 4 if len(values) < 6 else 4 + keypoint_values
        x, y, width, height = values[:4]
        x1, y1, x2, y2 = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        measured = values[:4]
    else:
        length = len(values) // 2 * 2
        across, down = values[:length:2], values[1:length:2]
        x1, y1, x2, y2 = min(across), min(down), max(across), max(down)
        measured = values
    if not all(-MAX_OVERRUN <= value <= 1 + MAX_OVERRUN for value in measured):
        raise InputError(
            f"{place}: YOLO's numbers run from 0 to 1; divide pixels by the picture's size, "
            "or put kpt_shape in data.yaml if these are keypoints"
        )
    score = values[length] if len(values) > length else None
    if score is not None and not 0 <= score <= 1:
        raise InputError(f"{place}: the last number, {score:g}, is not a score from 0 to 1")
    return (round(x1, 9), round(y1, 9), round(x2, 9), round(y2, 9)), score
