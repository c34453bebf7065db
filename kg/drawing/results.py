"""Draw the hits of `find` and `search` as a gallery, each cut down to what matched."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.drawing.gallery import Card, write_gallery
from kgctl.find.search import Hit
from kgctl.records import SceneGraph, normalise
from kgctl.store.reading import read_batch

if TYPE_CHECKING:
    from kgctl.api import KnowledgeGraph
    from kgctl.retrieval.search import ImageHit

MOST_CARDS = 48


def draw_hits(kg: KnowledgeGraph, hits: Sequence[Hit | ImageHit], path: Path, title: str) -> None:
    shown = hits[:MOST_CARDS]
    graphs = {
        (source, graph.image): graph
        for source in {hit.source for hit in shown}
        for graph in read_batch(kg.database, source, [hit.image for hit in shown if hit.source == source])
    }
    cards = [_card(graphs[hit.source, hit.image], hit) for hit in shown if (hit.source, hit.image) in graphs]
    more = f" (the first {len(shown)} of {len(hits):,})" if len(shown) < len(hits) else ""
    if missing := write_gallery(cards, path, title + more):
        kg.progress.warn(f"{missing} of the {len(cards)} pictures have no photograph; see `ingest --photos`")


def _card(graph: SceneGraph, hit: Hit | ImageHit) -> Card:
    if isinstance(hit, Hit):
        objects = tuple(item for item in graph.objects if item.id in hit.objects)
        return Card(replace(graph, objects=objects, relations=tuple(hit.relations)), hit.source)
    return Card(_phrased(graph, hit.matches), f"{hit.source}, {hit.score:.3f}")


def _phrased(graph: SceneGraph, phrases: Sequence[str]) -> SceneGraph:
    """The part of a graph that `search` put into these words."""
    name = {item.id: normalise(" ".join((*item.attributes, item.label))) for item in graph.objects}
    relations = tuple(
        r
        for r in graph.relations
        if f"{name[r.subject]} {normalise(r.predicate)} {name[r.object]}" in phrases
    )
    ends = {end for relation in relations for end in (relation.subject, relation.object)}
    objects = tuple(
        item
        for item in graph.objects
        if item.id in ends
        or any(text in phrases for text in (name[item.id], *map(normalise, item.other_labels)))
    )
    return replace(graph, objects=objects, relations=relations)
