"""Find the photograph behind an annotation, for `ingest --photos`."""

import hashlib
from collections import Counter
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.records import SceneGraph

PHOTO_SUFFIXES = frozenset(
    {".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
EXIF_ORIENTATION = 0x0112
QUARTER_TURNS = (5, 6, 7, 8)


def content_key(content: bytes) -> str:
    """The image key that follows a photograph through any move or rename."""
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class PhotoFolder:
    """The photographs under a folder, by file name."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder")
        self._by_stem: dict[str, list[Path]] = {}
        for path in sorted(folder.resolve().rglob("*")):
            if path.suffix.lower() in PHOTO_SUFFIXES:
                self._by_stem.setdefault(path.stem.lower(), []).append(path)

    def attach(self, graph: SceneGraph, skipped: Counter[str]) -> SceneGraph:
        """Give a graph its photograph's path and content key, and its size if the annotation has none."""
        paths = self._matches(graph)
        if len(paths) != 1:
            skipped["photograph with an ambiguous name" if paths else "photograph not found"] += 1
            return graph
        try:
            width, height = graph.size or _upright_size(paths[0])
            same_as = (*graph.same_as, content_key(paths[0].read_bytes()))
        except OSError:
            skipped["unreadable photograph"] += 1
            return graph
        return replace(graph, path=str(paths[0]), same_as=same_as, width=width, height=height)

    def _matches(self, graph: SceneGraph) -> list[Path]:
        name = PurePosixPath((graph.path or graph.image.rpartition(":")[2]).replace("\\", "/").lower())
        stem = name.stem if name.suffix in PHOTO_SUFFIXES else name.name
        paths = self._by_stem.get(stem, [])
        exact = [
            path for path in paths if path.as_posix().lower().endswith(f"/{name.as_posix().lstrip('/')}")
        ]
        return exact or paths


def _upright_size(path: Path) -> tuple[int, int]:
    from PIL import Image

    with Image.open(path) as photo:
        turned = photo.getexif().get(EXIF_ORIENTATION) in QUARTER_TURNS
        return (photo.height, photo.width) if turned else photo.size
