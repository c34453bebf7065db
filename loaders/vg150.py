"""VG150's `VG-SGG.h5`: arrays of boxes and relations, with the names and the images in files beside it."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from msgspec import Struct

from kgctl.errors import InputError
from kgctl.loaders.files import open_bytes, plain_name, read_json
from kgctl.loaders.photo_folder import scaled
from kgctl.loaders.reading import Found, Reading, name_of
from kgctl.loaders.visual_genome import IMAGE_DATA, Image, image_keys, read_image_data
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset({"<hdf5>"})
NAMES = "*dicts*.json"
COMPANIONS = (NAMES, IMAGE_DATA)
CORRUPT_IMAGES = frozenset({"1592", "1722", "4616", "4617"})
LONG_SIDES = (1024, 512)
PER_IMAGE = ("img_to_first_box", "img_to_last_box", "img_to_first_rel", "img_to_last_rel")


class _Names(Struct):
    idx_to_label: dict[int, str]
    idx_to_predicate: dict[int, str]
    idx_to_attribute: dict[int, str] = {}


class _Arrays(Struct):
    """NumPy arrays, with a row for each image, box or relation."""

    spans: Any
    long_side: int
    boxes: Any
    labels: Any
    attributes: Any
    pairs: Any
    predicates: Any


def read(path: Path, reading: Reading) -> Iterator[Found]:
    names = read_json(_names_file(path, reading), _Names)
    arrays = _load(path)
    images = _images(reading.companion(path, IMAGE_DATA, "image ids and sizes"), len(arrays.spans))
    for row, (image, span) in enumerate(zip(images, arrays.spans.tolist(), strict=True)):
        place = f"{path}, row {row}"
        boxes = _rows(span[0], span[1], len(arrays.boxes), place)
        links = _rows(span[2], span[3], len(arrays.pairs), place)
        if not (image.width and image.height):
            reading.skipped["image whose size image_data.json lacks"] += 1
            continue
        scale = max(image.width, image.height) / arrays.long_side
        columns = (arrays.boxes, arrays.labels, arrays.attributes)
        objects = tuple(
            SceneObject(
                str(position),
                name_of(label, names.idx_to_label, "label", place),
                scaled((x - w / 2, y - h / 2, x + w / 2, y + h / 2), scale, scale),
                None,
                tuple(name_of(n, names.idx_to_attribute, "attribute", place) for n in attributes if n),
            )
            for position, ((x, y, w, h), label, attributes) in enumerate(
                zip(*(column[boxes].tolist() for column in columns), strict=True)
            )
        )
        relations = tuple(
            Relation(
                str(subject - boxes.start),
                name_of(predicate, names.idx_to_predicate, "predicate", place),
                str(object_ - boxes.start),
            )
            for (subject, object_), predicate in zip(
                arrays.pairs[links].tolist(), arrays.predicates[links].tolist(), strict=True
            )
        )
        keys = image_keys(image, reading.ids)
        yield Found(
            place, SceneGraph(keys[0], keys[1:], image.width, image.height, None, (), objects, relations)
        )


def _names_file(path: Path, reading: Reading) -> Path:
    """`VG-SGG-with-attri.h5` goes with `VG-SGG-dicts-with-attri.json`, where there are several."""
    stem = Path(plain_name(path)).stem
    for file in reading.companions(path, NAMES):
        if plain_name(file).replace("-dicts", "") == f"{stem}.json":
            return file
    return reading.companion(path, NAMES, "class names")


def _images(path: Path, count: int) -> list[Image]:
    """The file has no ids: its rows follow `image_data.json`, less four photographs that do not open."""
    listed = list(read_image_data(path))
    sound = [image for image in listed if str(image.image_id) not in CORRUPT_IMAGES]
    if count not in (len(listed), len(sound)):
        raise InputError(
            f"{path}: it lists {len(sound):,} images, but the .h5 file has {count:,}; "
            "they are matched by position, so give the one that the .h5 file was made from"
        )
    return listed if count == len(listed) else sound


def _rows(first: int, last: int, count: int, place: str) -> slice:
    if first < 0:
        return slice(0, 0)
    if not first <= last + 1 <= count:
        raise InputError(f"{place}: it points to rows {first} to {last}, but there are only {count:,}")
    return slice(first, last + 1)


def _load(path: Path) -> _Arrays:
    import h5py

    with open_bytes(path) as stream, ExitStack() as stack:
        if path.suffix.lower() == ".gz":  # HDF5 jumps about, which gzip does very slowly
            unpacked = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(stream, unpacked)
            stream = unpacked
        try:
            return _arrays(stack.enter_context(h5py.File(stream)))
        except (OSError, KeyError, ValueError, TypeError) as error:
            raise InputError(f"{path}: this is cut off, or not laid out like VG-SGG.h5 ({error})") from error


def _arrays(file: Any) -> _Arrays:
    import numpy as np

    long_side = next((side for side in LONG_SIDES if f"boxes_{side}" in file), LONG_SIDES[0])
    labels = file["labels"][()].astype(int).reshape(-1)
    predicates = file["predicates"][()].astype(int).reshape(-1)
    has_attributes = "attributes" in file and file["attributes"].size
    return _Arrays(
        np.stack([file[name][()].astype(int).reshape(-1) for name in PER_IMAGE], axis=1),
        long_side,
        file[f"boxes_{long_side}"][()].reshape(len(labels), 4),
        labels,
        file["attributes"][()].reshape(len(labels), -1) if has_attributes else np.zeros((len(labels), 0)),
        file["relationships"][()].astype(int).reshape(len(predicates), 2),
        predicates,
    )
