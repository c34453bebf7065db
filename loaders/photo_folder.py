"""Find the photograph behind an annotation, for `ingest --photos` and for formats that have no sizes."""

import hashlib
import unicodedata
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.records import Box, SceneGraph

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
EXIF_ORIENTATION = 0x0112
QUARTER_TURNS = (5, 6, 7, 8)
MAX_FRACTION = 2
"""A box from 0 to 1 may overrun its picture, but not by this much."""
CONTENT_PREFIX = "sha256:"


def content_key(content: bytes) -> str:
    """The image key that follows a photograph through any move or rename."""
    return f"{CONTENT_PREFIX}{hashlib.sha256(content).hexdigest()}"


def photo_stem(name: str) -> str:
    """A photograph's name without its folders, from any system, and without its suffix."""
    path = PurePosixPath(name.replace("\\", "/"))
    return path.stem if path.suffix.lower() in PHOTO_SUFFIXES else path.name


def folded(name: str) -> str:
    """File names match whatever their letter case, and however macOS or Windows stored their accents."""
    return unicodedata.normalize("NFC", name).lower()


class PhotoFolder:
    """The photographs under a folder, by file name."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder")
        self._by_stem: dict[str, list[Path]] = {}
        for path in sorted(folder.resolve().rglob("*")):
            if path.suffix.lower() in PHOTO_SUFFIXES:
                self._by_stem.setdefault(folded(path.stem), []).append(path)

    def attach(self, graph: SceneGraph, skipped: Counter[str]) -> SceneGraph:
        paths = self.find(graph.path or graph.image.rpartition(":")[2])
        if len(paths) == 1:
            return attach(graph, paths[0], skipped)
        skipped["photograph with an ambiguous name" if paths else "photograph not found"] += 1
        return graph

    def find(self, name: str) -> list[Path]:
        """The photographs with the stem of `name` whose paths end most like it."""
        wanted = PurePosixPath(folded(name).replace("\\", "/")).parts
        paths = self._by_stem.get(folded(photo_stem(name)), [])
        for length in range(1, len(wanted) + 1):
            paths = [p for p in paths if Path(folded(str(p))).parts[-length:] == wanted[-length:]] or paths
        return paths


class Measure(NamedTuple):
    size: tuple[int, int]
    """The width and height that a viewer shows."""
    turned: bool
    """Whether a viewer turns or mirrors the stored pixels."""


def measure(path: Path) -> Measure | None:
    """Read a photograph's header. None means that it is missing, or no picture."""
    from PIL import Image

    try:
        with Image.open(path) as photo:
            orientation = photo.getexif().get(EXIF_ORIENTATION) or 1
            size = (photo.height, photo.width) if orientation in QUARTER_TURNS else photo.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Measure(size, orientation != 1)


def attach(graph: SceneGraph, path: Path, skipped: Counter[str]) -> SceneGraph:
    """Give a graph its photograph's path and content key, and its pixels if the annotation has none."""
    if graph.path == str(path) and any(key.startswith(CONTENT_PREFIX) for key in graph.same_as):
        return graph
    try:
        key = content_key(path.read_bytes())
    except OSError:
        skipped["unreadable photograph"] += 1
        return graph
    if graph.size in (None, (1, 1)):
        if not (found := measure(path)):
            skipped["unreadable photograph"] += 1
            return graph
        width, height = found.size
        if graph.size:
            if any(max(item.box) > MAX_FRACTION for item in graph.objects):
                return graph  # these are pixels, for which the graph is about to be refused
            objects = tuple(replace(item, box=scaled(item.box, width, height)) for item in graph.objects)
            graph = replace(graph, objects=objects)
        graph = replace(graph, width=width, height=height)
    return replace(graph, path=str(path), same_as=(*graph.same_as, key))


def scaled(box: Box, across: float, down: float) -> Box:
    """Scale into pixels, to a hundredth of one, which hides the rounding in files of 0..1 boxes."""
    x1, y1, x2, y2 = box
    return (round(x1 * across, 2), round(y1 * down, 2), round(x2 * across, 2), round(y2 * down, 2))
