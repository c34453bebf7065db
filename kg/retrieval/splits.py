"""Read graphs together with their images' captions, whichever source stored those."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.models.retrieval.dataset import Split
from kgctl.records import SceneGraph
from kgctl.store.reading import read_graphs, select_images

if TYPE_CHECKING:
    from kgctl.api import Images, KnowledgeGraph
    from kgctl.models.retrieval.dgl_graphs import DglGraphs

Captions = dict[str, list[str]]
"""By the key of their Image."""


def captioned_images(kg: KnowledgeGraph, sources: Sequence[str], images: Images) -> Captions:
    """The listed images that have a caption, and a graph in any of `sources`."""
    entries = [entry for source in sources for entry in kg.index(source)]
    listed = None if images is None else [images] if isinstance(images, str) else [*images]
    chosen = {e.image for e in entries} if listed is None else select_images(kg.database, listed, entries)
    captions = _read_captions(kg, chosen)
    if not captions:
        raise InputError(f"none of these images of {', '.join(sources)} has a caption; ingest some first")
    if (asked := len(set(listed or chosen))) > len(captions):
        kg.progress.say(f"Using {len(captions):,} of {asked:,} images; the rest lack a graph or a caption.")
    return captions


def read_split(kg: KnowledgeGraph, source: str, captions: Captions) -> Split:
    """An image that the source lacks gets an empty graph, so that sources are ranked on equal galleries."""
    owner = {image: number for number, image in enumerate(captions)}
    entries = {entry.key: entry for entry in kg.index(source) if entry.image in owner}
    graphs = [*read_graphs(kg.database, source, entries.values())]
    images = [entries[graph.image].image for graph in graphs]
    lacking = sorted(owner.keys() - set(images))
    return Split(
        graphs + [SceneGraph(image) for image in lacking],
        [owner[image] for image in images + lacking],
        [text for texts in captions.values() for text in texts],
        [owner[image] for image, texts in captions.items() for _ in texts],
    )


def read_dgl_graphs(kg: KnowledgeGraph, source: str, images: Images) -> DglGraphs:
    from kgctl.models.retrieval.dgl_graphs import to_dgl

    entries = kg.index(source, images)
    image_of = {entry.key: entry.image for entry in entries}
    captions = _read_captions(kg, set(image_of.values()))
    tracked = kg.progress.track(entries, "Exporting", "images", len(entries))
    return to_dgl(
        replace(graph, captions=tuple(captions.get(image_of[graph.image], ())))
        for graph in read_graphs(kg.database, source, tracked)
    )


def _read_captions(kg: KnowledgeGraph, images: Iterable[str]) -> Captions:
    rows = kg.database.read("retrieval_captions", images=list(images))
    return {image: sorted(texts) for image, texts in sorted(map(tuple, rows))}
