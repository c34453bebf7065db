"""Align stored sources into a new one, redoing only the images whose inputs have changed."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import chain
from threading import Lock
from typing import NamedTuple, TypeVar

from kgctl.align.frames import find_frames
from kgctl.align.lexicon import Lexicon
from kgctl.align.merge import Merger
from kgctl.align.options import AlignOptions
from kgctl.align.sheets import Sourced
from kgctl.errors import DatabaseError, InputError
from kgctl.knowledge import ensure_wordnet, read_inflections
from kgctl.progress import Progress
from kgctl.records import SceneGraph, normalise
from kgctl.store.database import Database, overlapped
from kgctl.store.dropping import DROP, drop_source
from kgctl.store.images import group_keys
from kgctl.store.reading import IndexEntry, batches, read_batch, read_index, select_images
from kgctl.store.sources import Source, check_name, dependents, read_sources, writing
from kgctl.store.writing import GraphWriter, Update, delete_graphs, digest

Item = TypeVar("Item")

# Raise this when a change to the rules should make `align` redo stored images.
RULES_VERSION = 1


@dataclass(frozen=True)
class AlignReport:
    """What an alignment holds. What it says of labels covers only the shared images that were redone."""

    name: str
    images: int
    shared_images: int
    redone_images: int
    unknown_size: list[str]
    """Shared images whose graphs were left apart because a size is unknown."""
    other_aspect: list[str]
    """Shared images whose graphs were left apart because their aspect ratios differ."""
    input_objects: int
    objects: int
    relations: int
    labels: int
    unknown_labels: list[str]
    merged_labels: list[tuple[str, str, int]]
    refused_labels: list[tuple[str, str, int]]


class Inputs(NamedTuple):
    """The stored graphs of one picture, in the order of the sources."""

    entries: list[tuple[str, IndexEntry]]
    digest: str

    def is_shared(self) -> bool:
        return self.entries[0][0] != self.entries[-1][0]

    def weight(self) -> int:
        return sum(entry.weight() for _, entry in self.entries)


def align(
    database: Database,
    sources: Sequence[str],
    name: str,
    options: AlignOptions,
    images: Iterable[str | int] | None,
    progress: Progress,
) -> AlignReport:
    stored = read_sources(database)
    _check_inputs(sources, options)
    _check_target(name, sources, stored)
    pictures = _pictures(database, sources, stored, options, images)
    shared = [picture for picture in pictures if picture.is_shared()]
    progress.say(f"{' and '.join(sources)} share {len(shared):,} of {len(pictures):,} images.")
    if not shared:
        raise InputError(_hint(pictures))
    merger = _merger(database, options, progress)
    if name in stored and DROP in stored[name].unfinished:
        drop_source(database, stored[name], progress)

    with writing(database, name, "its alignment", {"command": "align", **asdict(options)}, sources):
        redone, held = _bring_up_to_date(database, name, pictures, merger, progress)

    names = merger.names()
    apart = [picture for picture in shared if _frame_count(picture) > 1]
    return AlignReport(
        name=name,
        images=len(pictures),
        shared_images=len(shared),
        redone_images=redone,
        unknown_size=[picture.entries[0][1].key for picture in apart if not _is_sized(picture)],
        other_aspect=[picture.entries[0][1].key for picture in apart if _is_sized(picture)],
        input_objects=sum(entry.objects for picture in pictures for _, entry in picture.entries),
        objects=held["objects"],
        relations=held["relations"],
        labels=len({normalise(label) for label, _ in names}),
        unknown_labels=sorted({normalise(name[0]) for name in names if not merger.rule.knows(name)}),
        merged_labels=_commonest(merger.merged_labels),
        refused_labels=_commonest(merger.refused_labels),
    )


def _bring_up_to_date(
    database: Database, name: str, pictures: list[Inputs], merger: Merger, progress: Progress
) -> tuple[int, Counter[str]]:
    """Return how many pictures were redone, and the objects and relations that the alignment then holds."""
    todo = {picture.digest: picture for picture in pictures}
    wanted, outdated, held = set(todo), {}, Counter[str]()
    for entry in read_index(database, name):
        if entry.inputs_digest in wanted:
            todo.pop(entry.inputs_digest, None)
            held.update(objects=entry.objects, relations=entry.relations)
        else:
            outdated[entry.key] = entry
    writer = GraphWriter(database, name, merger.inflections)

    def write(updates: list[Update]) -> list[Update]:
        writer.write(updates)
        return updates

    updates = _updates(database, merger, progress.track(todo.values(), "Aligning", "images", len(todo)))
    for update in chain.from_iterable(overlapped(write, updates)):
        outdated.pop(update.graph.image, None)
        held.update(objects=len(update.graph.objects), relations=len(update.graph.relations))
    delete_graphs(database, name, outdated.values())
    return len(todo), held


class RecordMerger:
    """Merges records in memory. What it learns of their labels serves later calls with the same options."""

    def __init__(self, database: Database, options: AlignOptions, progress: Progress) -> None:
        self.options = options
        self._merger = _merger(database, options, progress)
        self._lock = Lock()

    def merge(self, sources: Mapping[str, Iterable[SceneGraph]]) -> list[SceneGraph]:
        _check_inputs(list(sources), self.options)
        graphs = [(source, graph) for source, given in sources.items() for graph in given]
        pictures = _by_picture(graphs, [g.image for _, g in graphs], [g.image_keys for _, g in graphs])
        pieces = batches(pictures, lambda picture: sum([len(graph.objects) for _, graph in picture]))
        with self._lock, _collector_paused():
            return [graph for piece in pieces for outputs in self._merger.merge(piece) for graph in outputs]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Merging makes many records and no cycles. Each sweep for cycles would walk all the caller holds."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _merger(database: Database, options: AlignOptions, progress: Progress) -> Merger:
    if options.rule != "none":
        ensure_wordnet(database, progress)
    return Merger(Lexicon(database, read_inflections(database, progress)), options)


def _check_inputs(sources: Sequence[str], options: AlignOptions) -> None:
    if len(sources) < 2 or len(set(sources)) < len(sources):
        raise InputError("give two or more different sources to align")
    if options.prefer is not None and options.prefer not in sources:
        raise InputError(f"the preferred source {options.prefer!r} is not among {', '.join(sources)}")


def _check_target(name: str, sources: Sequence[str], stored: Mapping[str, Source]) -> None:
    check_name(name)
    if name in stored and not stored[name].inputs:
        raise InputError(f"source {name!r} holds ingested graphs; choose another name, or drop it first")
    if {name, *dependents(stored, [name])} & set(sources):
        raise InputError(f"{name!r} cannot be built from itself; choose another name")


def _pictures(
    database: Database,
    sources: Sequence[str],
    stored: Mapping[str, Source],
    options: AlignOptions,
    images: Iterable[str | int] | None,
) -> list[Inputs]:
    entries = [(source, entry) for source in sources for entry in read_index(database, source)]
    if images is not None:
        chosen = select_images(database, images, [entry for _, entry in entries])
        entries = [(source, entry) for source, entry in entries if entry.image in chosen]
    # Earlier alignments only repeat links, and may be repeating one that has since been corrected.
    trusted = [source.name for source in stored.values() if source.name in sources or not source.inputs]
    links = [tuple(keys) for keys in database.read("graphs_links", sources=trusted)[0][0]]
    pictures = _by_picture(entries, [entry.key for _, entry in entries], links)
    recipe = digest([RULES_VERSION, options])
    return [Inputs(own, digest([recipe, [(s, entry.digest) for s, entry in own]])) for own in pictures]


def _by_picture(items: Sequence[Item], keys: Sequence[str], links: list[tuple[str, ...]]) -> list[list[Item]]:
    """Group items, each under its key, in the order of the pictures' names."""
    groups = group_keys([*links, *((key,) for key in keys)])
    picture_of = {key: name for name, group in groups.items() for key in group}
    pictures: dict[str, list[Item]] = {name: [] for name in groups}
    for item, key in zip(items, keys, strict=True):
        pictures[picture_of[key]].append(item)
    return [picture for picture in pictures.values() if picture]


def _updates(database: Database, merger: Merger, pictures: Iterable[Inputs]) -> Iterator[list[Update]]:
    def read(batch: list[Inputs]) -> tuple[list[Inputs], list[list[Sourced]]]:
        keys: dict[str, list[str]] = {}
        for source, entry in chain.from_iterable(picture.entries for picture in batch):
            keys.setdefault(source, []).append(entry.key)
        found = {(s, graph.image): graph for s in keys for graph in read_batch(database, s, keys[s])}
        if len(found) < sum(map(len, keys.values())):
            raise DatabaseError("an input lost graphs while it was being aligned; run align again")
        return batch, [
            [(source, found[source, entry.key]) for source, entry in picture.entries] for picture in batch
        ]

    for batch, graphs in overlapped(read, batches(pictures, Inputs.weight)):
        merged = zip(batch, merger.merge(graphs), strict=True)
        yield [
            Update(graph, inputs_digest=picture.digest) for picture, outputs in merged for graph in outputs
        ]


def _frame_count(picture: Inputs) -> int:
    entries = [entry for _, entry in picture.entries]
    sizes = [(entry.width, entry.height) if entry.width and entry.height else None for entry in entries]
    return len(find_frames([entry.key for entry in entries], sizes))


def _is_sized(picture: Inputs) -> bool:
    return all(entry.width for _, entry in picture.entries)


def _hint(pictures: Sequence[Inputs]) -> str:
    examples = {source: entry.key for picture in reversed(pictures) for source, entry in picture.entries}
    keys = ", ".join(f"{source} has {key!r}" for source, key in examples.items())
    return (
        f"these sources share no images ({keys}). If a file uses another dataset's ids, ingest it with "
        "--ids vg or --ids coco; Visual Genome is linked to COCO by its image_data.json"
    )


def _commonest(pairs: Counter[tuple[str, str]]) -> list[tuple[str, str, int]]:
    return sorted(((*pair, count) for pair, count in pairs.items()), key=lambda row: (-row[2], row))
