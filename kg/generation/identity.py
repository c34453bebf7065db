"""Know a photograph by its content, and name it by as little of its path as tells it from every other."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from kgctl.loaders.photo_folder import content_key
from kgctl.loaders.reading import bare_id
from kgctl.progress import Progress
from kgctl.records import MAX_TEXT_LENGTH
from kgctl.store.database import Database, overlapped
from kgctl.store.images import StoredGraph

_LOOKUP_BATCH = 5000
_CONTENT_PREFIX = "sha256:"


class Photo(NamedTuple):
    """One picture, in one or more identical files."""

    paths: tuple[Path, ...]
    names: tuple[str, ...]
    content: str
    stored: tuple[StoredGraph, ...]
    """The graphs, of any source, that its keys find."""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.names, self.content)

    def graph_in(self, source: str) -> StoredGraph | None:
        """The graph that `source` made from these very bytes."""
        return next((g for g in self.stored if g.source == source and self.content in _keys(g)), None)


def listed_only(
    paths: Sequence[Path], images: Sequence[str], ids: str | None, skipped: dict[str, str]
) -> list[Path]:
    """The files that an `--images` list names by key, bare id or path. Other names go in `skipped`."""
    by_name: dict[str, list[Path]] = {}
    for path in paths:
        for name in {
            *_path_endings(path),
            str(path),
            path.stem,
            bare_id(path.name),
            *_possible_names(path, ids),
        }:
            by_name.setdefault(name, []).append(path)
    skipped.update((name, "listed, but not among the photographs") for name in images if name not in by_name)
    wanted = {path for name in images for path in by_name.get(name, [])}
    return [path for path in paths if path in wanted]


def identify(
    database: Database,
    paths: Sequence[Path],
    ids: str | None,
    ignored_sources: Collection[str],
    skipped: dict[str, str],
    progress: Progress,
) -> list[Photo]:
    copies = _group_by_content(paths, skipped, progress)
    claims: dict[str, list[str]] = {}
    for content, files in copies.items():
        for name in {name for path in files for name in _possible_names(path, ids)}:
            claims.setdefault(name, []).append(content)
    stored = _stored_graphs(database, [*copies, *claims], ignored_sources)

    def choose_name(path: Path, content: str) -> str | None:
        if ids:  # the user vouches for these, so they may also name another copy of the photograph
            (key,) = _possible_names(path, ids)
            if claims[key][0] == content:
                return key
            skipped[str(path)] = f"{copies[claims[key][0]][0]} is also {key}"
            return None
        free = [name for name in _path_endings(path) if _is_free(content, claims[name], stored.get(name, []))]
        # The longest name that the database knows links the photograph to its annotations.
        return next((name for name in reversed(free) if name in stored), free[0] if free else None)

    photos = []
    for content, files in copies.items():
        names = tuple(dict.fromkeys(filter(None, (choose_name(path, content) for path in files))))
        graphs = {graph.node: graph for key in (content, *names) for graph in stored.get(key, [])}
        if names or not ids:
            photos.append(Photo(tuple(files), names, content, tuple(graphs.values())))
    return photos


def _is_free(content: str, claimants: list[str], graphs: list[StoredGraph]) -> bool:
    """Whether a name can go to `content`, given the files that could have it and the graphs that it finds."""
    owners = {key for graph in graphs for key in _keys(graph) if key.startswith(_CONTENT_PREFIX)}
    return content in owners if owners else claimants == [content]


def _group_by_content(
    paths: Sequence[Path], skipped: dict[str, str], progress: Progress
) -> dict[str, list[Path]]:
    def read(path: Path) -> tuple[Path, str | None]:
        try:
            return path, content_key(path.read_bytes())
        except OSError as error:
            skipped[str(path)] = str(error.strerror)
            return path, None

    copies: dict[str, list[Path]] = {}
    for path, content in progress.track(overlapped(read, paths), "Recognising", "files", len(paths)):
        if content:
            copies.setdefault(content, []).append(path)
    return copies


def _stored_graphs(
    database: Database, keys: list[str], ignored: Collection[str]
) -> dict[str, list[StoredGraph]]:
    """For each key that some graph uses, all the graphs of its Image."""
    found = {}
    for start in range(0, len(keys), _LOOKUP_BATCH):
        for *_, stored in database.read("images_read", keys=keys[start : start + _LOOKUP_BATCH])[0][0]:
            graphs = [graph for graph in map(StoredGraph._make, stored) if graph.source not in ignored]
            found.update({key: graphs for graph in graphs for key in _keys(graph)})
    return found


def _keys(graph: StoredGraph) -> tuple[str, ...]:
    return (graph.key, *graph.same_as)


def _possible_names(path: Path, ids: str | None) -> list[str]:
    return [f"{ids}:{bare_id(path.name)}"] if ids else _path_endings(path)


def _path_endings(path: Path) -> list[str]:
    """`1.jpg`, `trip/1.jpg`, `photos/trip/1.jpg` and so on."""
    endings = ("/".join(path.parts[-depth:]) for depth in range(1, len(path.parts)))
    return [ending for ending in endings if len(ending) <= MAX_TEXT_LENGTH]
