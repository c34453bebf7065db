"""Replace and delete graphs. An image's graph changes whole or not at all."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from kgctl.inflections import Inflections
from kgctl.records import SceneGraph, normalise
from kgctl.store.database import Database, Transaction, run
from kgctl.store.images import LockedImages, StoredGraph
from kgctl.store.reading import IndexEntry, batches, parse_graph
from kgctl.store.schema import LABELS_READ, record
from kgctl.store.sources import dependents, parse_sources

OriginNodes = dict[tuple[str, str, str, str], str]
"""The node of each input object, by its source, graph key, id and label."""


class Update(msgspec.Struct, frozen=True, array_like=True):
    """A graph to store. A part that its file cannot hold is kept from the stored graph."""

    graph: SceneGraph
    keep_objects: bool = False
    keep_captions: bool = False
    inputs_digest: str | None = None

    def weight(self) -> int:
        return len(self.graph.objects) + len(self.graph.relations) + len(self.graph.captions)


def digest(content: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(content), digest_size=16).hexdigest()


class GraphWriter:
    """Writes one source's graphs. Several threads, and several processes, may write at once."""

    def __init__(self, database: Database, source: str, inflections: Inflections) -> None:
        self._database = database
        self._source = source
        self._lemma = cache(inflections.predicate_lemma)
        self._known_labels: dict[str, str] = {}

    def write(self, updates: Sequence[Update]) -> Counter[str]:
        """Store a batch in one transaction, and count its graphs as added, replaced or unchanged."""
        objects = [item for update in updates for item in update.graph.objects]
        labels = {item.label for item in objects} | {label for item in objects for label in item.other_labels}
        if new := {label: normalise(label) for label in labels if label not in self._known_labels}:
            # Terms go first, in a transaction of their own, because parallel writers meet on them.
            self._database.write("terms_create", terms=sorted(set(new.values())))
            if not self._known_labels:
                record(self._database, LABELS_READ, "no")
            self._known_labels.update(new)
        return self._database.transact(lambda transaction: self._replace(transaction, updates), write=True)

    def _replace(self, transaction: Transaction, updates: Sequence[Update]) -> Counter[str]:
        images = LockedImages(transaction, (key for update in updates for key in update.graph.image_keys))
        stored = {graph.key: graph for graph in images.graphs if graph.source == self._source}
        changed = []
        for update in self._with_kept_parts(transaction, updates, stored):
            old, content = stored.get(update.graph.image), digest(update.graph)
            if old is None or (old.digest, old.inputs_digest) != (content, update.inputs_digest):
                changed.append((update, content))
        replaced = {stored[update.graph.image].node for update, _ in changed if update.graph.image in stored}
        if changed:
            added_keys = [update.graph.image_keys for update, _ in changed]
            _make_room(transaction, self._source, images, replaced, added_keys)
            self._create(transaction, changed, images)
        return Counter(
            added=len(changed) - len(replaced), replaced=len(replaced), unchanged=len(updates) - len(changed)
        )

    def _with_kept_parts(
        self, transaction: Transaction, updates: Sequence[Update], stored: dict[str, StoredGraph]
    ) -> list[Update]:
        partial = [
            u.graph.image for u in updates if (u.keep_objects or u.keep_captions) and u.graph.image in stored
        ]
        rows = run(transaction, "graphs_read", source=self._source, keys=partial)[0][0] if partial else []
        old = {graph.image: graph for graph in map(parse_graph, rows)}
        return [_overlay(u, old[u.graph.image]) if u.graph.image in old else u for u in updates]

    def _create(
        self, transaction: Transaction, changed: list[tuple[Update, str]], images: LockedImages
    ) -> None:
        origins = self._origin_nodes(transaction, [update.graph for update, _ in changed], images)
        terms: dict[str, int] = {}
        rows = [self._row(update, content, terms, origins) for update, content in changed]
        texts = [normalise(label) for label in terms]
        run(transaction, "graphs_create", source=self._source, terms=texts, graphs=rows)

    def _origin_nodes(
        self, transaction: Transaction, graphs: list[SceneGraph], images: LockedImages
    ) -> OriginNodes:
        wanted = {
            (origin.source, origin.image or graph.image)
            for graph in graphs
            for item in graph.objects
            for origin in item.merged_from
        }
        nodes = [g.node for g in images.graphs if (g.source, g.key) in wanted and g.source != self._source]
        rows = run(transaction, "graphs_object_nodes", graphs=nodes)[0][0] if nodes else []
        return {
            (source, key, id_, label): node for source, key, objects in rows for id_, label, node in objects
        }

    def _row(
        self, update: Update, content: str, terms: dict[str, int], origins: OriginNodes
    ) -> dict[str, Any]:
        graph = update.graph
        position = {item.id: index for index, item in enumerate(graph.objects)}
        # Lists, because the driver packs a tuple several times more slowly. An empty one goes as null.
        return {
            "properties": {
                "source": self._source,
                "key": graph.image,
                "same_as": [*graph.same_as],
                "path": graph.path,
                "width": graph.width,
                "height": graph.height,
                "digest": content,
                "inputs_digest": update.inputs_digest,
                "object_count": len(graph.objects),
                "relation_count": len(graph.relations),
                "attribute_count": sum([len(item.attributes) for item in graph.objects]),
                "caption_count": len(graph.captions),
            },
            "captions": [*graph.captions],
            "objects": [
                [
                    index,
                    terms.setdefault(item.label, len(terms)),
                    item.id,
                    item.label,
                    [*item.box],
                    item.score,
                    [*item.attributes] or None,
                    [*item.synsets] or None,
                    [*item.other_labels] or None,
                    msgspec.json.encode(item.merged_from).decode() if item.merged_from else None,
                    sorted({origin.source for origin in item.merged_from}) if item.merged_from else None,
                ]
                for index, item in enumerate(graph.objects)
            ],
            "other_terms": [
                [index, terms.setdefault(label, len(terms))]
                for index, item in enumerate(graph.objects)
                for label in item.other_labels
            ],
            "relations": [
                [
                    index,
                    position[relation.subject],
                    position[relation.object],
                    relation.predicate,
                    self._lemma(relation.predicate),
                    relation.score,
                    [*relation.other_predicates] or None,
                    [*relation.sources] or None,
                ]
                for index, relation in enumerate(graph.relations)
            ],
            "origins": [
                [index, node, origin.iou, origin.reason]
                for index, item in enumerate(graph.objects)
                for origin in item.merged_from
                if (
                    node := origins.get((origin.source, origin.image or graph.image, origin.id, origin.label))
                )
            ],
        }


def delete_graphs(database: Database, source: str, entries: Iterable[IndexEntry]) -> None:
    """Delete graphs, a batch to a transaction, along with the Images that only they depict."""

    def delete(transaction: Transaction) -> None:
        images = LockedImages(transaction, keys)
        nodes = {graph.node for graph in images.graphs if graph.source == source and graph.key in keys}
        _make_room(transaction, source, images, nodes, [])

    for batch in batches(entries, IndexEntry.weight):
        keys = {entry.key for entry in batch}
        database.transact(delete, write=True)


def _make_room(
    transaction: Transaction, source: str, images: LockedImages, old: set[str], new: list[tuple[str, ...]]
) -> None:
    """Delete the `old` graph nodes, fit the Images to the `new` graphs' keys, and mark what goes stale."""
    sources = parse_sources(run(transaction, "sources_read"))
    if old:
        direct = [other.name for other in sources.values() if source in other.inputs]
        run(transaction, "graphs_delete", graphs=list(old), dependents=direct)
    regrouped = images.relink(old, new)
    if stale := dependents(sources, {source, *regrouped}) - {source}:
        run(transaction, "sources_outdate", names=sorted(stale))


def _overlay(update: Update, old: SceneGraph) -> Update:
    new = update.graph
    if update.keep_objects:
        return Update(
            replace(old, captions=new.captions, same_as=tuple(dict.fromkeys(old.same_as + new.same_as)))
        )
    return Update(replace(new, captions=old.captions))
