"""Vectors on SceneGraph and Caption nodes, and the Neo4j index over the graphs'.

Beside each vector is a stamp: the model's fingerprint and the graph's digest. A node whose stamp is missing
or differs is embedded again before a search, and is never returned by one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kgctl import cypher
from kgctl.store.database import Database, Row


@dataclass(frozen=True)
class VectorSpace:
    """One source's vectors. Its own `words` and the latest trained `model` each have a slot."""

    database: Database
    source: str
    slot: str
    fingerprint: str = ""

    @property
    def index_name(self) -> str:
        return f"kgctl/{self.source}/{self.slot}"

    def unembedded_graphs(self) -> list[Row]:
        return self.database.read("search_unembedded_graphs", **self._parameters)

    def unembedded_captions(self) -> list[Row]:
        return self.database.read("search_unembedded_captions", **self._parameters)

    def store(self, nodes: Sequence[tuple[str, str]], vectors: Sequence[list[float]]) -> None:
        """`nodes` holds each one's element id, and the digest or caption that its vector was made from."""
        rows = [
            {"node": node, "content": content, "vector": vector if any(vector) else None}
            for (node, content), vector in zip(nodes, vectors, strict=True)
        ]
        self.database.write("search_store_vectors", rows=rows, **self._parameters)

    def ensure_index(self, width: int) -> None:
        widths = [row["width"] for row in self.database.read("search_index_width", index=self.index_name)]
        if widths != [width]:
            if widths:
                self.drop_index()
            text = cypher.load("search_index_create").replace("vector_property", self._property)
            self.database.execute(text, {"index": self.index_name, "width": width}, write=True)

    def await_index(self) -> None:
        self.database.write("search_index_await", index=self.index_name)

    def drop_index(self) -> None:
        self.database.write("search_index_drop", index=self.index_name)

    def nearest_graphs(self, vector: list[float], limit: int) -> list[Row]:
        return self.database.read("search_graphs", vector=vector, limit=limit, **self._parameters)

    def nearest_captions(self, vector: list[float], limit: int) -> list[Row]:
        return self.database.read("search_captions", vector=vector, limit=limit, **self._parameters)

    def forget_stray_captions(self) -> None:
        """Take the vectors off captions whose images the source no longer has."""
        while self.database.write("search_forget_captions", **self._parameters)[0]["forgotten"]:
            pass

    @property
    def _property(self) -> str:
        # A hash, because the name goes into the text of a query.
        return f"{self.slot}_vector_{hashlib.sha256(self.source.encode()).hexdigest()[:12]}"

    @property
    def _parameters(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "fingerprint": self.fingerprint,
            "property": self._property,
            "stamp": f"{self._property}_stamp",
        }


def drop_vectors(database: Database, source: str) -> None:
    """Remove what search leaves behind when the graphs of `source` are gone."""
    for space in (VectorSpace(database, source, "words"), VectorSpace(database, source, "model")):
        space.drop_index()
        space.forget_stray_captions()
