"""What search and evaluation ask of a model."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from kgctl.records import SceneGraph


class Retriever(Protocol):
    """Ranks by the inner product of unit vectors. A graph of which it can say nothing gets zeros."""

    fingerprint: str
    """Differs between any two retrievers whose vectors differ."""

    def embed_graphs(self, graphs: Sequence[SceneGraph]) -> Tensor: ...

    def embed_texts(self, texts: Sequence[str]) -> Tensor: ...
