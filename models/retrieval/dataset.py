"""A split of captioned graphs, and the scoring of a retriever on it."""

from typing import NamedTuple

import torch
from torch import Tensor

from kgctl.models.retrieval.metrics import Recalls, recalls
from kgctl.models.retrieval.retriever import Retriever
from kgctl.records import SceneGraph


class Split(NamedTuple):
    """Graphs and captions, each with the number of its photograph, which may have several of both."""

    graphs: list[SceneGraph]
    graph_owners: list[int]
    captions: list[str]
    caption_owners: list[int]

    def score(self, images: Tensor, captions: Tensor) -> Recalls:
        return recalls(images, torch.tensor(self.graph_owners), captions, torch.tensor(self.caption_owners))

    def evaluate(self, retriever: Retriever) -> Recalls:
        return self.score(retriever.embed_graphs(self.graphs), retriever.embed_texts(self.captions))

    def count_among(self, keys: frozenset[str]) -> int:
        """How many of the photographs go by one of `keys`."""
        pairs = zip(self.graphs, self.graph_owners, strict=True)
        return len({owner for graph, owner in pairs if not keys.isdisjoint(graph.image_keys)})
