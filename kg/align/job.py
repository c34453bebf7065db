"""Align stored sources into a new one, redoing only the images whose inputs have changed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import NamedTuple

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
from kgctl.store.images import group_keys
from kgctl.store.reading import IndexEntry, batches, read_batch, read_index, select_images
from kgctl.store.sources import check_name, dependents, read_sources, writing
from kgctl.store.writing import GraphWriter, Update, delete_graphs, digest

# Raise this when a change to the rules should make `align` redo stored images.
RULES_VERSION = 1


@dataclass(frozen=True)
class AlignReport:
    """What an alignment holds. The counts of label pairs cover only the images that were redone."""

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

    image: str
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
    _check_names(database, sources, name, options)
    pictures = _pictures(database, sources, options, images)
    shared = [picture for picture in pictures if picture.is_shared()]
    progress.say(f"{' and '.join(sources)} share {len(shared):,} of {len(pictures):,} images.")
    if not shared:
        raise InputError(_hint(pictures))
    merger = _merger(database, options, progress)
    names = []
    if options.rule != "none":
        names = [
            (label, tuple(synsets)) for label, synsets in database.read("source_labels", sources=sources)
        ]
        merger.rule.prepare(names)

    made_by = {"command": "align", **asdict(options)}
    with writing(database, name, "its alignment", made_by, sources):
        before = read_index(database, name)
        wanted = {picture.image: picture.digest for picture in pictures}
        outdated = {entry.image for entry in before if entry.inputs_digest != wanted.get(entry.image)}
        current = {entry.image for entry in before} - outdated
        todo = [picture for picture in pictures if picture.image not in current]
        writer = GraphWriter(database, name, merger.inflections)
        updates = _updates(database, merger, progress.track(todo, "Aligning", "images", len(todo)))
        for _ in overlapped(writer.write, updates):
            pass
        after = read_index(database, name)
        delete_graphs(
            database, name, [entry for entry in after if entry.inputs_digest != wanted.get(entry.image, "")]
        )

    kept = [entry for entry in after if entry.inputs_digest == wanted.get(entry.image, "")]
    apart = [picture for picture in shared if _frame_count(picture) > 1]
    return AlignReport(
        name=name,
        images=len(pictures),
        shared_images=len(shared),
        redone_images=len(todo),
        unknown_size=[picture.entries[0][1].key for picture in apart if not _is_sized(picture)],
        other_aspect=[picture.entries[0][1].key for picture in apart if _is_sized(picture)],
        input_objects=sum(entry.objects for picture in pictures for _, entry in picture.entries),
        objects=sum(entry.objects for entry in kept),
        relations=sum(entry.relations for entry in kept),
        labels=len({normalise(label) for label, _ in names}),
        unknown_labels=sorted({normalise(name[0]) for name in names if not merger.rule.knows(name)}),
        merged_labels=_commonest(merger.merged_labels),
        refused_labels=_commonest(merger.refused_labels),
    )


def merge_records(
    database: Database, sources: Mapping[str, Iterable[SceneGraph]], options: AlignOptions, progress: Progress
) -> list[SceneGraph]:
    _check_inputs(list(sources), options)
    graphs = [(source, graph) for source, given in sources.items() for graph in given]
    groups = group_keys([graph.image_keys for _, graph in graphs])
    image_of = {key: image for image, keys in groups.items() for key in keys}
    pictures: dict[str, list[Sourced]] = {image: [] for image in groups}
    for sourced in graphs:
        pictures[image_of[sourced[1].image]].append(sourced)
    merger = _merger(database, options, progress)
    pieces = batches(pictures.values(), lambda picture: sum(len(graph.objects) for _, graph in picture))
    return [graph for piece in pieces for outputs in merger.merge(piece) for graph in outputs]


def _merger(database: Database, options: AlignOptions, progress: Progress) -> Merger:
    if options.rule != "none":
        ensure_wordnet(database, progress)
    return Merger(Lexicon(database, read_inflections(database, progress)), options)


def _check_inputs(sources: Sequence[str], options: AlignOptions) -> None:
    if len(sources) < 2 or len(set(sources)) < len(sources):
        raise InputError("give two or more different sources to align")
    if options.prefer is not None and options.prefer not in sources:
        raise InputError(f"the preferred source {options.prefer!r} is not among {', '.join(sources)}")


def _check_names(database: Database, sources: Sequence[str], name: str, options: AlignOptions) -> None:
    check_name(name)
    _check_inputs(sources, options)
    stored = read_sources(database)
    if name in stored and not stored[name].inputs:
        raise InputError(f"source {name!r} holds ingested graphs; choose another name, or drop it first")
    if {name, *dependents(stored, [name])} & set(sources):
        raise InputError(f"{name!r} cannot be built from itself; choose another name")


def _pictures(
    database: Database, sources: Sequence[str], options: AlignOptions, images: Iterable[str | int] | None
) -> list[Inputs]:
    entries = [(source, entry) for source in sources for entry in read_index(database, source)]
    by_image: dict[str, list[tuple[str, IndexEntry]]] = {}
    for source, entry in entries:
        by_image.setdefault(entry.image, []).append((source, entry))
    chosen = by_image.keys() if images is None else select_images(database, images, [e for _, e in entries])
    recipe = digest([RULES_VERSION, options])
    return [
        Inputs(image, by_image[image], digest([recipe, [(s, entry.digest) for s, entry in by_image[image]]]))
        for image in sorted(chosen)
    ]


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
