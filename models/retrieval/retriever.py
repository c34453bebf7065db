"""What search and evaluation ask of a model."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from kgctl.models.retrieval.text_cache import CachedText
from kgctl.records import SceneGraph


class Retriever(Protocol):
    """Ranks by the inner product of unit vectors. A graph of which it can say nothing gets zeros."""

    fingerprint: str
    """Differs between any two retrievers whose vectors differ."""
    slot: str
    """`words` or `model`: a source keeps one set of vectors in each."""
    training_images: frozenset[str]
    text: CachedText

    def embed_graphs(self, graphs: Sequence[SceneGraph]) -> Tensor: ...

    def embed_texts(self, texts: Sequence[str]) -> Tensor: ...
