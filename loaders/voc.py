"""One XML file an image: Pascal VOC, and bottom-up and VrR-VG, which add ids, attributes and relations."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kgctl.errors import InputError
from kgctl.loaders.files import open_bytes
from kgctl.loaders.photo_folder import PHOTO_SUFFIXES, photo_stem
from kgctl.loaders.reading import Found, Reading, attribute_names
from kgctl.loaders.visual_genome import Image, image_keys
from kgctl.records import Relation, SceneGraph, SceneObject

SIGNS = frozenset({"<annotation>"})


def read(path: Path, reading: Reading) -> Iterator[Found]:
    root = _parse(path)
    name = _text(root, "filename").replace("\\", "/")
    if Path(name).suffix.lower() not in PHOTO_SUFFIXES:  # labelling tools leave out the name, or its suffix
        stem = name or Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem
        beside = (f"{stem}{suffix}" for suffix in sorted(PHOTO_SUFFIXES))
        name = next((file for file in beside if (path.parent / file).is_file()), f"{stem}.jpg")
    width, height = (_side(root, f"size/{side}", str(path)) for side in ("width", "height"))
    objects = tuple(
        _object(element, position, f"{path}, object {position + 1}")
        for position, element in enumerate(root.iterfind("object"))
    )
    reading.skipped["part of an object"] += len(root.findall("object/part"))
    relations = tuple(
        Relation(_text(element, "subject_id"), _text(element, "predicate"), _text(element, "object_id"))
        for element in root.iterfind("relation")
    )
    keys = _keys(root, name, reading)
    yield Found(str(path), SceneGraph(keys[0], keys[1:], width, height, name, (), objects, relations))


def _parse(path: Path) -> Element:
    with open_bytes(path) as stream:
        try:
            root = ElementTree.fromstring(stream.read().lstrip(b" \t\r\n"))
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise InputError(f"{path}: broken XML ({error})") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise InputError(f"{path}: the root element is <{root.tag[:40]}>, where Pascal VOC has <annotation>")
    return root


def _keys(root: Element, name: str, reading: Reading) -> tuple[str, ...]:
    """Only the files made from Visual Genome give objects ids, and they are named by its image ids."""
    from_vg = "visual genome" in _text(root, "source/database").lower() or _text(root, "object/object_id")
    image_id = photo_stem(name)
    if not (from_vg and image_id.isdecimal()):
        return (reading.key_of_file(name),)
    coco_id = _text(root, "source/coco_id")
    return image_keys(Image(image_id, coco_id=coco_id if coco_id.isdecimal() else None), reading.ids)


def _object(element: Element, position: int, place: str) -> SceneObject:
    x1, y1, x2, y2 = (_number(element, f"bndbox/{side}", place) for side in ("xmin", "ymin", "xmax", "ymax"))
    attributes = [attribute.text or "" for attribute in element.findall("attribute")]
    attributes += attribute_names(
        {
            _text(setting, "name"): _text(setting, "value")
            for settings in element.findall("attributes")
            for setting in settings
        }
    )
    if _text(element, "difficult").lower() in ("1", "true"):
        attributes.append("difficult")
    id_ = _text(element, "object_id") or str(position)
    return SceneObject(id_, _text(element, "name"), (x1, y1, x2, y2), None, tuple(attributes))


def _side(root: Element, tag: str, place: str) -> int | None:
    if not _text(root, tag):
        return None
    if not (side := _number(root, tag, place)).is_integer():
        raise InputError(f"{place}: {tag} is {side}, not a whole number")
    return int(side)


def _number(element: Element, tag: str, place: str) -> float:
    try:
        return float(text := _text(element, tag))
    except ValueError:
        problem = f"is {text[:40]!r}, not a number such as 48 or 48.5" if text else "is missing"
        raise InputError(f"{place}: {tag} {problem}") from None


def _text(element: Element, tag: str) -> str:
    """The text at `child` or `child/grandchild`. ElementTree's own paths are several times slower."""
    child, _, name = tag.rpartition("/")
    parent = element.find(child) if child else element
    return "" if parent is None else parent.findtext(name, "").strip()
