"""A scene graph as a py2neo `Subgraph`, for code that already uses py2neo. Nothing else imports py2neo."""

from typing import Any

import msgspec
from py2neo import Node, Relationship, Subgraph

from kgctl import cypher
from kgctl.records import SceneGraph


class _ParallelSubgraph(Subgraph):  # type: ignore[misc]
    def __db_create__(self, tx: Any) -> None:
        """py2neo merges parallel relationships of one type, which would lose all predicates but one."""
        tx.create(Subgraph(self.nodes, [link for link in self.relationships if not _relates(link)]))
        links = [link for link in self.relationships if _relates(link) and link.graph is None]
        rows = [[link.start_node.identity, dict(link), link.end_node.identity] for link in links]
        for position, identity in tx.run(cypher.load("py2neo_relations"), rows=rows):
            links[position].graph, links[position].identity = tx.graph, identity


def to_subgraph(graph: SceneGraph) -> Subgraph:
    """A `SceneGraph` node with `HAS_OBJECT` to each `Object`, and a `RELATES` for each relation."""
    root = Node("SceneGraph", key=graph.image, **_properties(graph, "image", "objects", "relations"))
    nodes = {item.id: Node("Object", **_properties(item, "merged_from")) for item in graph.objects}
    for item in graph.objects:
        if item.merged_from:  # a property cannot hold maps
            nodes[item.id]["merged_from"] = msgspec.json.encode(item.merged_from).decode()
    links = [Relationship(root, "HAS_OBJECT", node) for node in nodes.values()]
    links += (
        Relationship(
            nodes[link.subject], "RELATES", nodes[link.object], **_properties(link, "subject", "object")
        )
        for link in graph.relations
    )
    return _ParallelSubgraph([root, *nodes.values()], links)


def _properties(record: msgspec.Struct, *left_out: str) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in msgspec.structs.asdict(record).items()
        if name not in left_out and value not in (None, ())
    }


def _relates(link: Any) -> bool:
    return type(link).__name__ == "RELATES"
