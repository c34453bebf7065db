"""Vectors on SceneGraph and Caption nodes, and the Neo4j indexes over them.

Beside each vector is a stamp: the model's fingerprint and the graph's digest. A node whose stamp is missing
or differs is embedded again before a search, and is never returned by one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from kgctl import cypher
from kgctl.store.database import Database, Row

Label = Literal["SceneGraph", "Caption"]

_FEWEST_CANDIDATES = 1000  # the index is approximate: it misses less when it is asked for more


@dataclass(frozen=True)
class VectorSpace:
    """One source's vectors. Its own `words` and the latest trained `model` each have a slot."""

    database: Database
    source: str
    slot: str
    fingerprint: str = ""

    def index_name(self, label: Label) -> str:
        return f"kgctl/{self.source}/{self.slot}" + ("/captions" if label == "Caption" else "")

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

    def ensure_index(self, label: Label, width: int) -> None:
        index = self.index_name(label)
        widths = [row["width"] for row in self.database.read("search_index_width", index=index)]
        if widths != [width]:
            if widths:
                self.database.write("search_index_drop", index=index)
            text = cypher.load("search_index_create")
            text = text.replace(":SceneGraph", f":{label}").replace("vector_property", self._property)
            self.database.execute(text, {"index": index, "width": width}, write=True)
        self.database.write("search_index_await", index=index)

    def nearest(self, label: Label, vector: list[float], limit: int) -> list[Row]:
        return self.database.read(
            "search_captions" if label == "Caption" else "search_graphs",
            index=self.index_name(label),
            vector=vector,
            limit=limit,
            candidates=max(_FEWEST_CANDIDATES, 2 * limit),
            **self._parameters,
        )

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
        database.write("search_index_drop", index=space.index_name("SceneGraph"))
        database.write("search_index_drop", index=space.index_name("Caption"))
        space.forget_stray_captions()
