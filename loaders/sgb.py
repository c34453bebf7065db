"""Scene-Graph-Benchmark's `custom_prediction.json`, whose boxes are in the pixels of a resized photograph."""

from collections.abc import Iterator, Mapping
from heapq import nlargest
from pathlib import Path, PurePosixPath

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import json_pairs, read_json
from kgctl.loaders.photo_folder import attach, measure, scaled
from kgctl.loaders.reading import Found, Reading, convert, name_of, numbered
from kgctl.records import Box, Relation, SceneGraph, SceneObject

SIGNS = frozenset({"*.bbox *.bbox_labels"})
INFO = "*data_info.json"
COMPANIONS = (INFO,)
SHORT_SIDE, MAX_LONG_SIDE = 600, 1000
KEPT_RELATIONS = 100  # the most that any Recall@K counts


class _Info(Struct):
    idx_to_files: list[str]
    ind_to_classes: list[str]
    ind_to_predicates: list[str]


class _Prediction(Struct):
    bbox: list[Box]
    bbox_labels: list[int]
    bbox_scores: list[float]
    rel_pairs: list[tuple[int, int]]
    rel_labels: list[int]
    rel_scores: list[float]

    def __post_init__(self) -> None:
        if not len(self.bbox) == len(self.bbox_labels) == len(self.bbox_scores):
            raise ValueError("bbox, bbox_labels and bbox_scores differ in length")
        if not len(self.rel_pairs) == len(self.rel_labels) == len(self.rel_scores):
            raise ValueError("rel_pairs, rel_labels and rel_scores differ in length")


def read(path: Path, reading: Reading) -> Iterator[Found]:
    info = read_json(reading.companion(path, INFO, "class and file names"), _Info)
    files = numbered(info.idx_to_files)
    # Entry 0 of both lists is the background, which no prediction may name.
    labels = dict(enumerate(info.ind_to_classes[1:], 1))
    predicates = dict(enumerate(info.ind_to_predicates[1:], 1))
    for place, position, item in json_pairs(path, "image"):
        prediction = convert(item, _Prediction, place)
        name = PurePosixPath(name_of(convert(position, int, place), files, "image", place).replace("\\", "/"))
        photo = _photograph(name, path.parent, reading)
        if not photo or not (found := measure(photo)):
            raise InputError(
                f"{place}: its boxes are in a resized copy of {name.name!r}, whose size is recorded nowhere; "
                "give the folder with that photograph as --photos"
            )
        if found.turned:
            reading.skipped["photograph that the model saw unrotated (it has an EXIF orientation)"] += 1
            continue
        objects = tuple(_objects(prediction, labels, found.size, place))
        relations = _best_relations(prediction, predicates, place)
        reading.skipped[f"relation below its image's best {KEPT_RELATIONS}"] += len(
            prediction.rel_pairs
        ) - len(relations)
        graph = SceneGraph(reading.key_of_file(name.name), (), *found.size, None, (), objects, relations)
        yield Found(place, attach(graph, photo, reading.skipped))


def resized(width: int, height: int) -> tuple[int, int]:
    """The size at which the model sees a photograph, with the shipped configuration."""
    short, long = sorted((width, height))
    new_short = (
        SHORT_SIDE if long / short * SHORT_SIDE <= MAX_LONG_SIDE else round(MAX_LONG_SIDE * short / long)
    )
    new_long = int(new_short * long / short)
    return (new_short, new_long) if width < height else (new_long, new_short)


def _photograph(name: PurePosixPath, folder: Path, reading: Reading) -> Path | None:
    if reading.photos:
        paths = reading.photos.find(str(name))
        return paths[0] if len(paths) == 1 else None
    return next((path.resolve() for path in (folder / name, folder / name.name) if path.is_file()), None)


def _objects(
    prediction: _Prediction, labels: Mapping[int, str], size: tuple[int, int], place: str
) -> Iterator[SceneObject]:
    width, height = resized(*size)
    rows = zip(prediction.bbox, prediction.bbox_labels, prediction.bbox_scores, strict=True)
    for position, (box, label, score) in enumerate(rows):
        if box[2] > width + 1 or box[3] > height + 1:
            raise InputError(
                f"{place}: box {list(box)} overruns {width} by {height}, so the model resized to other than "
                f"{SHORT_SIDE} and {MAX_LONG_SIDE}, or saw another photograph"
            )
        box = scaled(box, size[0] / width, size[1] / height)
        yield SceneObject(str(position), name_of(label, labels, "label", place), box, score)


def _best_relations(
    prediction: _Prediction, predicates: Mapping[int, str], place: str
) -> tuple[Relation, ...]:
    """The file scores every pair. Rank them by subject, predicate and object together."""
    scores = dict(enumerate(prediction.bbox_scores))
    rows = zip(prediction.rel_pairs, prediction.rel_labels, prediction.rel_scores, strict=True)
    best = nlargest(
        KEPT_RELATIONS, rows, key=lambda row: scores.get(row[0][0], 0) * row[2] * scores.get(row[0][1], 0)
    )
    return tuple(
        Relation(str(subject), name_of(label, predicates, "predicate", place), str(object_), score)
        for (subject, object_), label, score in best
    )
