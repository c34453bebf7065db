"""The scene-graph formats that can be read, and which reader takes each file that the user names."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.loaders import (
    coco,
    coco_results,
    gqa,
    msdn,
    native,
    open_images,
    psg,
    sgb,
    vg150,
    visual_genome,
    voc,
    vrd,
    yolo,
)
from kgctl.loaders.files import json_items, open_bytes, plain_name
from kgctl.loaders.photo_folder import PHOTO_SUFFIXES
from kgctl.loaders.reading import Found, Reading, matches
from kgctl.loaders.signs import HEAD_LENGTH, shows, signs_of


class Format(NamedTuple):
    """A format whose files are read one by one."""

    read: Callable[[Path, Reading], Iterator[Found]]
    signs: frozenset[str]
    """Any one of these marks a file as this format; see `signs.shows`."""
    companions: tuple[str, ...] = ()
    """The names of the files that go with it, such as its class names."""


class JointFormat(NamedTuple):
    """A format whose files make sense only together, so that its reader takes them all at once."""

    read: Callable[[Sequence[Path], Reading], Iterator[Found]]
    signs: frozenset[str]
    companions: tuple[str, ...] = ()


# Where a file shows the signs of two formats, the first wins.
FORMATS: dict[str, Format | JointFormat] = {
    "psg": Format(psg.read, psg.SIGNS),
    "native": Format(native.read, native.SIGNS),
    "msdn": Format(msdn.read, msdn.SIGNS),
    "vg": JointFormat(visual_genome.read, visual_genome.SIGNS, visual_genome.COMPANIONS),
    "coco": Format(coco.read, coco.SIGNS),
    "vrd": Format(vrd.read, vrd.SIGNS, vrd.COMPANIONS),
    "coco-results": JointFormat(coco_results.read, coco_results.SIGNS),
    "gqa": Format(gqa.read, gqa.SIGNS),
    "vg150": Format(vg150.read, vg150.SIGNS, vg150.COMPANIONS),
    "sgb": Format(sgb.read, sgb.SIGNS, sgb.COMPANIONS),
    "open-images": Format(open_images.read, open_images.SIGNS, open_images.COMPANIONS),
    "voc": Format(voc.read, voc.SIGNS),
    "yolo": JointFormat(yolo.read, yolo.SIGNS, yolo.COMPANIONS),
}
ALIASES = {"lvis": "coco", "vrr-vg": "voc", "bottom-up": "voc"}
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".h5", ".hdf5")
FILE_AN_IMAGE = ("voc", "yolo")
MAX_NAMED_STRAYS = 5

Groups = dict[str, list[Path]]


def read_all(reading: Reading, format: str | None = None) -> Iterator[Found]:
    """The graphs in the files and folders of `reading`, with their photographs if it has those."""
    for name, paths in _sort(reading, format and _known(format)).items():
        chosen = FORMATS[name]
        if isinstance(chosen, JointFormat):
            found = chosen.read(paths, reading)
        else:
            found = (item for path in paths for item in chosen.read(path, reading))
        for item in found:
            photos = reading.photos
            yield replace(item, graph=photos.attach(item.graph, reading.skipped)) if photos else item


def detect(path: Path) -> str | None:
    """Name a file's format, if it has one."""
    seen = signs_of(path)
    return next((name for name, format in FORMATS.items() if shows(seen, format.signs)), None)


def _known(format: str) -> str:
    name = format.lower().replace("_", "-")
    name = ALIASES.get(name, name)
    if name not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    return name


def _sort(reading: Reading, format: str | None) -> Groups:
    groups: Groups = {}
    strays = []
    for path in reading.paths:
        if path.is_dir():
            for name, paths in _folder(path, format, reading).items():
                groups.setdefault(name, []).extend(paths)
        elif not path.exists():
            raise InputError(f"{path}: there is no such file")
        elif format and not matches(path, FORMATS[format].companions):
            groups.setdefault(format, []).append(path)
        elif detected := detect(path):
            groups.setdefault(detected, []).append(path)
        else:
            strays.append(path)
    if strays := _unexplained(strays, groups):
        raise InputError(f"{strays[0]}: {_why_not(strays[0])}")
    if "coco-results" in groups:  # the annotations that results answer give them names and sizes
        groups["coco-results"] += groups.pop("coco", [])
    return {name: list(dict.fromkeys(paths)) for name, paths in groups.items()}


def _folder(folder: Path, format: str | None, reading: Reading) -> Groups:
    """The annotations nearest the top of a folder, and all below too where each image has its own file."""
    found: list[Path] = []
    strays: list[Path] = []
    for files in _levels(folder):
        groups, unknown = _recognise(files, format)
        strays += unknown
        if len(groups) > 1:
            raise InputError(
                f"{folder}: it holds {' and '.join(groups)} files; choose with --format, or name the files"
            )
        if groups:
            format, paths = groups.popitem()
            found += paths
            if format not in FILE_AN_IMAGE:
                break
    if not (format and found):
        reason = f"; {strays[0].name}: {_why_not(strays[0])}" if strays and not format else ""
        raise InputError(f"{folder}: found no {format or 'scene-graph'} files here{reason}")
    for number, path in enumerate(_unexplained(strays, [format])):
        name = f" {path.name[:80]!r}" if number < MAX_NAMED_STRAYS else ""
        reading.skipped[f"file{name} in no known format"] += 1
    return {format: found}


def _levels(folder: Path) -> Iterator[list[Path]]:
    """A folder's own files, then its subfolders', and so on, without photographs or hidden files."""
    level, seen = [folder], {folder.resolve()}
    while level:
        children = [child for parent in level for child in sorted(parent.glob("[!.]*"))]
        children = [child for child in children if child.suffix.lower() not in PHOTO_SUFFIXES]
        yield [child for child in children if child.is_file()]
        level = [child for child in children if child.is_dir() and child.resolve() not in seen]
        seen.update(child.resolve() for child in level)


def _recognise(files: list[Path], format: str | None) -> tuple[Groups, list[Path]]:
    groups: Groups = {}
    strays = []
    for path in files:
        if plain_name(path).endswith(DATA_SUFFIXES):
            if name := detect(path):
                groups.setdefault(name, []).append(path)
            else:
                strays.append(path)
    if folders := yolo.label_folders(files):
        groups["yolo"] = folders
    return {name: paths for name, paths in groups.items() if format in (None, name)}, strays


def _unexplained(strays: list[Path], formats: Iterable[str]) -> list[Path]:
    companions = [pattern for name in formats for pattern in FORMATS[name].companions]
    return [path for path in strays if not matches(path, companions)]


def _why_not(path: Path) -> str:
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return "this is a photograph, not annotations; `kgctl generate` makes a graph of it"
    if plain_name(path).endswith((".zip", ".tar", ".tgz", ".7z")):
        return "this is an archive; unpack it first"
    with open_bytes(path) as stream:
        if not stream.read(HEAD_LENGTH).removeprefix(BOM_UTF8).strip():
            return "this file is empty"
    if plain_name(path).endswith(".json"):
        list(json_items(path, "no such key", "record"))  # raises if the JSON is broken
    if owners := [name for name, format in FORMATS.items() if matches(path, format.companions)]:
        return (
            f"found no annotations; a file of this name holds only sizes or names for {' or '.join(owners)} "
            "files, so ingest the annotations beside it"
        )
    return f"this file is broken, or in none of these formats: {', '.join(FORMATS)}"
