"""Read stored graphs back as records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from kgctl.errors import InputError
from kgctl.records import Origin, Relation, SceneGraph, SceneObject
from kgctl.store.database import Database, overlapped

Item = TypeVar("Item")

BATCH_WEIGHT = 3500  # larger transactions outlive the server's young heap, and its collector then dominates
GRAPH_WEIGHT = 4  # its own nodes and edges cost about as much as this many objects

_origins = msgspec.json.Decoder(tuple[Origin, ...])


class IndexEntry(NamedTuple):
    """A stored graph without its contents. `image` is the key of its Image, which sources share."""

    key: str
    image: str
    digest: str
    path: str | None
    width: int | None
    height: int | None
    objects: int
    relations: int
    inputs_digest: str | None

    def weight(self) -> int:
        return self.objects + self.relations


def batches(items: Iterable[Item], weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Cut graphs into batches of about equal work, whether they are sparse or crowded."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += GRAPH_WEIGHT + weight(item)
        if total >= BATCH_WEIGHT:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def read_index(database: Database, source: str) -> list[IndexEntry]:
    return sorted(IndexEntry(*row) for row in database.read("graphs_index", source=source)[0][0])


def find_images(
    database: Database, names: Iterable[str | int], among: Sequence[IndexEntry]
) -> dict[str, str]:
    """Map each of `names`, a key or a bare id, to the key of its Image. Unknown names are left out.

    A bare id takes the prefix (`vg:`, `coco:`) of the dataset in which the list finds most images,
    because VG's 42 is not COCO's 42. The prefixes of `among` go first.
    """
    names = [str(name) for name in names]
    wanted = {entry.image for entry in among}

    def look_up(prefix: str, ids: list[str]) -> dict[str, str]:
        rows = database.read("images_find", keys=[prefix + name for name in ids])
        return {key.removeprefix(prefix): image for key, image in rows if image in wanted}

    found = look_up("", names)
    if bare := [name for name in names if name not in found and ":" not in name]:
        own = dict.fromkeys(entry.key.partition(":")[0] + ":" for entry in among if ":" in entry.key)
        options = {prefix: look_up(prefix, bare) for prefix in dict.fromkeys([*own, "vg:", "coco:"])}
        best = max(options, key=lambda prefix: len(options[prefix]))
        for prefix in own:
            if options[prefix].keys() == options[best].keys() and options[prefix] != options[best]:
                raise InputError(
                    f"id {next(iter(options[best]))} could be {best} or {prefix}; give full keys"
                )
        found |= options[best]
    return found


def select_images(database: Database, names: Iterable[str | int], among: Sequence[IndexEntry]) -> set[str]:
    """The Images of `among` that an `--images` list names."""
    if isinstance(names, str):
        names = [names]
    images = set(find_images(database, names, among).values())
    if not images:
        example = f" (its keys look like {among[0].key!r})" if among else ""
        raise InputError(f"none of the listed images is in the source{example}")
    return images


def read_graphs(database: Database, source: str, entries: Iterable[IndexEntry]) -> Iterator[SceneGraph]:
    """Stream graphs in the order of `entries`."""
    keys = ([entry.key for entry in batch] for batch in batches(entries, IndexEntry.weight))
    for graphs in overlapped(lambda batch: read_batch(database, source, batch), keys):
        yield from graphs


def read_batch(database: Database, source: str, keys: list[str]) -> list[SceneGraph]:
    return [parse_graph(row) for row in database.read("graphs_read", source=source, keys=keys)[0][0]]


def parse_graph(row: list[Any]) -> SceneGraph:
    key, same_as, width, height, path, captions, objects, relations = row
    return SceneGraph(
        key,
        tuple(same_as),
        width,
        height,
        path,
        tuple(text for _, text in sorted(captions)),
        tuple(
            SceneObject(
                id_,
                label,
                tuple(box),
                score,
                tuple(attributes),
                tuple(synsets),
                tuple(other_labels),
                _origins.decode(origins) if origins else (),
            )
            for _, id_, label, box, score, attributes, synsets, other_labels, origins in sorted(objects)
        ),
        tuple(
            Relation(subject, predicate, object_, score, tuple(others), tuple(sources))
            for _, subject, predicate, object_, score, others, sources in sorted(relations)
        ),
    )
