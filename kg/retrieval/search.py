"""Find images for a sentence, and captions for an image, by vectors stored in Neo4j."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from kgctl.errors import InputError
from kgctl.retrieval.retrievers import load_retriever
from kgctl.retrieval.vectors import VectorSpace
from kgctl.store.reading import batches, find_images, read_batch
from kgctl.store.sources import read_sources

if TYPE_CHECKING:
    from kgctl.api import KnowledgeGraph, PathLike
    from kgctl.models.retrieval.retriever import Retriever

MAX_LIMIT = 10_000
_MATCHES = 3


class ImageHit(NamedTuple):
    image: str
    score: float
    source: str
    matches: list[str]
    """The graph's triples, or its objects that are in none, that are nearest to the query."""
    path: str | None


class CaptionHit(NamedTuple):
    caption: str
    score: float
    image: str
    """The image that the caption was written for."""


def search_images(
    kg: KnowledgeGraph, text: str, source: str | None, limit: int, model: PathLike | None
) -> list[ImageHit]:
    _check_limit(limit)
    sources = _sources(kg, source)
    retriever, vector = _embed_query(text, model)
    found = [
        (row, name)
        for name in sources
        for row in _index_graphs(kg, name, retriever, len(vector)).nearest_graphs(vector, limit)
    ]
    best: dict[str, tuple[str, str, float]] = {}
    for row, name in sorted(found, key=lambda pair: (-pair[0]["score"], pair[0]["key"])):
        best.setdefault(row["image"], (name, row["key"], row["score"]))
    ranked = [*best.values()][:limit]
    graphs = {
        (name, graph.image): graph
        for name in sources
        for graph in read_batch(kg.database, name, [key for owner, key, _ in ranked if owner == name])
    }
    hits = [(name, graphs[name, key], score) for name, key, score in ranked if (name, key) in graphs]

    from kgctl.models.retrieval.words import best_phrases

    matches = best_phrases(retriever.text, text, [graph for _, graph, _ in hits], _MATCHES)
    return [
        ImageHit(graph.image, score, name, phrases, graph.path)
        for (name, graph, score), phrases in zip(hits, matches, strict=True)
    ]


def search_captions(
    kg: KnowledgeGraph, image: str, source: str | None, limit: int, model: PathLike | None
) -> list[CaptionHit]:
    _check_limit(limit)
    indexes = {name: kg.index(name) for name in _sources(kg, source)}
    photograph = find_images(kg.database, [image], [e for own in indexes.values() for e in own]).get(image)
    keys = {name: own for name in indexes if (own := [e.key for e in indexes[name] if e.image == photograph])}
    if not keys:
        raise InputError(f"there is no image {image!r} in {' or '.join(indexes)}")
    retriever = load_retriever(model)
    rows = []
    for name, own in keys.items():
        vectors = [v for v in retriever.embed_graphs(read_batch(kg.database, name, own)).tolist() if any(v)]
        if vectors:
            space = _index_captions(kg, name, retriever)
            rows += [row for vector in vectors for row in space.nearest_captions(vector, limit)]
    if not rows:
        raise InputError(f"the graph of {image} is empty, or no image of {' or '.join(keys)} has a caption")
    best: dict[tuple[str, str], CaptionHit] = {}
    for row in sorted(rows, key=lambda row: (-row["score"], row["key"], row["caption"])):
        best.setdefault((row["image"], row["caption"]), CaptionHit(row["caption"], row["score"], row["key"]))
    return [*best.values()][:limit]


def search_parameters(
    kg: KnowledgeGraph, text: str, source: str | None, model: PathLike | None
) -> dict[str, Any]:
    name, *others = _sources(kg, source)
    if others:
        raise InputError(f"each source has its own index; choose one of {', '.join([name, *others])}")
    retriever, vector = _embed_query(text, model)
    space = _index_graphs(kg, name, retriever, len(vector))
    space.await_index()
    return {"index": space.index_name, "vector": vector}


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"the limit must be from 1 to {MAX_LIMIT:,}")


def _sources(kg: KnowledgeGraph, source: str | None) -> list[str]:
    """`source`, or else every source that no alignment has taken in."""
    if source is not None:
        return [kg.source(source).name]
    sources = read_sources(kg.database)
    if not sources:
        raise InputError(
            "there is nothing to search yet; try `kgctl demo`, `kgctl ingest` or `kgctl generate`"
        )
    # A stale alignment may lack what its inputs now hold, so it does not stand in for them.
    aligned = {name for each in sources.values() if each.state == "complete" for name in each.inputs}
    return [kg.source(name).name for name in sources if name not in aligned]


def _embed_query(text: str, model: PathLike | None) -> tuple[Retriever, list[float]]:
    if not text.strip():
        raise InputError("the query is empty; say what the image shows")
    if text.encode(errors="ignore").decode() != text:
        raise InputError("the query is not valid UTF-8")
    retriever = load_retriever(model)
    return retriever, retriever.embed_texts([text])[0].tolist()


def _index_graphs(kg: KnowledgeGraph, source: str, retriever: Retriever, width: int) -> VectorSpace:
    space = VectorSpace(kg.database, source, retriever.slot, retriever.fingerprint)
    if pending := space.unembedded_graphs():
        tracked = kg.progress.track(pending, f"Indexing {source}", "images", len(pending))
        for batch in batches(tracked, lambda row: row["weight"]):
            node_of = {row["key"]: (row["node"], row["digest"]) for row in batch}
            if graphs := read_batch(kg.database, source, [*node_of]):
                space.store([node_of[g.image] for g in graphs], retriever.embed_graphs(graphs).tolist())
    space.ensure_index(width)
    return space


def _index_captions(kg: KnowledgeGraph, source: str, retriever: Retriever) -> VectorSpace:
    space = VectorSpace(kg.database, source, retriever.slot, retriever.fingerprint)
    if pending := space.unembedded_captions():
        tracked = kg.progress.track(pending, f"Indexing {source}", "captions", len(pending))
        for batch in batches(tracked, lambda _: 0):
            vectors = retriever.embed_texts([row["text"] for row in batch]).tolist()
            space.store([(row["node"], row["text"]) for row in batch], vectors)
    return space
