"""Files or records in, stored graphs out.

Everything is read and checked before anything is written, so bad input leaves the database as it was.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from kgctl.checking import check_graph
from kgctl.errors import InputError
from kgctl.knowledge import read_inflections
from kgctl.loaders import formats, native
from kgctl.loaders.photo_folder import PhotoFolder
from kgctl.loaders.reading import Found, Reading
from kgctl.loaders.spool import Spool
from kgctl.progress import Progress
from kgctl.records import SceneGraph
from kgctl.store.database import Database, overlapped
from kgctl.store.reading import batches, read_index
from kgctl.store.sources import check_name, read_sources, writing
from kgctl.store.writing import GraphWriter, Update, digest


@dataclass(frozen=True)
class IngestReport:
    """What the input held, what that did to the source's graphs, and what was left out, by cause."""

    source: str
    images: int
    objects: int
    relations: int
    captions: int
    added: int
    replaced: int
    unchanged: int
    skipped: dict[str, int]


def ingest_files(
    database: Database,
    paths: Sequence[Path],
    source: str,
    format: str | None,
    ids: str | None,
    photos: Path | None,
    progress: Progress,
) -> IngestReport:
    folder = PhotoFolder(photos) if photos else None
    reading = Reading(tuple(dict.fromkeys(paths)), ids and ids.strip(" :").lower(), photos=folder)
    found = formats.read_all(reading, format)
    names = sorted(path.name for path in reading.paths)
    made_by = {"command": "ingest", "files": names, "ids": reading.ids}
    job = f"the ingest of {', '.join(names)}"
    report = _store(
        database, progress.track(found, "Reading", "images"), source, job, made_by, reading, progress
    )
    if report is None:
        raise InputError(f"{', '.join(map(str, paths))}: found no images")
    return report


def ingest_records(
    database: Database,
    graphs: Iterable[SceneGraph],
    source: str,
    made_by: Mapping[str, Any],
    progress: Progress,
) -> IngestReport:
    reading = Reading()
    found = (_as_found(graph, f"graph {number}", reading) for number, graph in enumerate(graphs, 1))
    report = _store(database, found, source, "a write from Python", made_by, reading, progress)
    return report or IngestReport(source, 0, 0, 0, 0, 0, 0, 0, {})


def _as_found(graph: SceneGraph, place: str, reading: Reading) -> Found:
    """Check a program's record as a file's would be. NumPy and torch values become plain ones."""
    try:
        record = msgspec.to_builtins(graph, enc_hook=lambda value: value.tolist())
    except AttributeError as error:
        raise InputError(f"{place}: a record cannot hold a {type(error.obj).__name__}") from None
    return Found(place, native.parse(record, place, reading), holds_captions=True)


def _store(
    database: Database,
    found: Iterable[Found],
    source: str,
    job: str,
    made_by: Mapping[str, Any],
    reading: Reading,
    progress: Progress,
) -> IngestReport | None:
    check_name(source)
    if (existing := read_sources(database).get(source)) and existing.inputs:
        raise InputError(f"source {source!r} is an alignment; choose another name, or drop it first")
    checked = (replace(item, graph=check_graph(item.graph, item.place, reading.skipped)) for item in found)
    with closing(Spool(Found, ((item.graph.image, item) for item in checked))) as spool:
        if not (total := len(spool)):
            return None
        for group in spool.groups(at_least=2):
            _combine(group)  # find any conflict before the first write
        stored = {entry.key: entry.digest for entry in read_index(database, source)}
        counts: Counter[str] = Counter()

        def changes() -> Iterator[Update]:
            for update in map(_combine, progress.track(spool.groups(), "Storing", "images", total)):
                graph = update.graph
                counts.update(
                    objects=len(graph.objects), relations=len(graph.relations), captions=len(graph.captions)
                )
                if graph.image in stored and stored[graph.image] == digest(graph):
                    counts["unchanged"] += 1
                else:
                    yield update

        writer = GraphWriter(database, source, read_inflections(database, progress))
        with writing(database, source, job, made_by):
            for outcome in overlapped(writer.write, batches(changes(), Update.weight)):
                counts.update(outcome)
    figures = (
        counts[name] for name in ("objects", "relations", "captions", "added", "replaced", "unchanged")
    )
    objects, relations, captions, added, replaced, unchanged = figures
    skipped = dict(sorted((+reading.skipped).items()))
    return IngestReport(source, total, objects, relations, captions, added, replaced, unchanged, skipped)


def _combine(group: list[Found]) -> Update:
    """One graph from all that the input says under one key, such as COCO's boxes and its captions."""
    main = max(group, key=lambda item: (bool(item.graph.objects), item.holds_objects))
    graph = main.graph
    for item in group:
        other = item.graph
        if other.objects and (other.objects, other.relations, other.size) != (
            graph.objects,
            graph.relations,
            main.graph.size,
        ):
            raise InputError(
                f"{item.place}: image {graph.image!r} has other objects at {main.place}; "
                "give each its own key, or its own source"
            )
        if item is not main:
            graph = replace(
                graph,
                same_as=tuple(dict.fromkeys(graph.same_as + other.same_as)),
                captions=graph.captions
                + tuple(text for text in other.captions if text not in graph.captions),
                path=graph.path or other.path,
            )
    return Update(
        graph,
        keep_objects=not any(item.holds_objects for item in group),
        keep_captions=not any(item.holds_captions for item in group),
    )
