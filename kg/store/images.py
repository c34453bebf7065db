"""Keep one `Image` per photograph: the keys that graphs give together name the same picture."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kgctl.store.database import Transaction, run


class StoredGraph(NamedTuple):
    node: str
    source: str
    key: str
    same_as: list[str]
    digest: str
    inputs_digest: str | None


class StoredImage(NamedTuple):
    node: str
    key: str
    keys: frozenset[str]
    graphs: list[StoredGraph]


class LockedImages:
    """The Images behind some keys. No other writer can change them until the transaction ends."""

    def __init__(self, transaction: Transaction, keys: Iterable[str]) -> None:
        self._transaction = transaction
        self._keys: set[str] = set()
        self._images: list[StoredImage] = []
        unlocked = set(keys)
        while unlocked:
            run(transaction, "images_lock", keys=sorted(unlocked))
            self._keys |= unlocked
            self._images = [
                StoredImage(node, key, frozenset(names), [StoredGraph(*graph) for graph in graphs])
                for node, key, names, graphs in run(transaction, "images_read", keys=list(self._keys))[0][0]
            ]
            unlocked = {key for image in self._images for key in image.keys} - self._keys
        self.graphs = [graph for image in self._images for graph in image.graphs]

    def relink(self, deleted: set[str], added: Sequence[tuple[str, ...]]) -> set[str]:
        """Create, join, part and delete Images to fit the graphs that will remain.

        `deleted` holds the nodes of graphs that are gone, and `added` the keys of each graph to come.
        Returns the sources that now meet other graphs than before.
        """
        kept = [graph for graph in self.graphs if graph.node not in deleted]
        pictures = group_keys([*((graph.key, *graph.same_as) for graph in kept), *added])
        image_of = {key: image for image in self._images for key in image.keys}
        spare = {image.node for image in self._images}
        created, updated = [], []
        node_of: dict[str, str] = {}
        for name, keys in pictures.items():
            reusable = (image_of[key] for key in sorted(keys) if key in image_of)
            image = next((image for image in reusable if image.node in spare), None)
            if image is None:
                created.append({"key": name, "keys": list(keys)})
                continue
            spare.remove(image.node)
            node_of |= dict.fromkeys(keys, image.node)
            if image.key != name or not keys <= image.keys:
                updated.append({"node": image.node, "key": name, "keys": list(keys)})
        moved = [graph for graph in kept if node_of.get(graph.key) != image_of[graph.key].node]
        unused = self._keys.difference(*pictures.values())
        if created:
            run(self._transaction, "images_create", images=created)
        if updated:
            run(self._transaction, "images_update", images=updated)
        if moved:
            run(self._transaction, "images_move_graphs", graphs=[graph.node for graph in moved])
        if spare or unused:
            run(self._transaction, "images_delete", images=list(spare), keys=list(unused))
        return {graph.source for graph in moved}


def group_keys(graph_keys: Sequence[tuple[str, ...]]) -> dict[str, set[str]]:
    """Group keys that graphs link, directly or not. Each graph lists its own key first.

    A group is named by the least key that a graph is stored under, so the order of arrival does not show.
    """
    neighbours: dict[str, list[str]] = {}
    for own, *others in graph_keys:
        neighbours.setdefault(own, []).extend(others)
        for other in others:
            neighbours.setdefault(other, []).append(own)
    groups = {}
    for name in sorted({keys[0] for keys in graph_keys}):
        group, frontier = set(), [name]
        while frontier:
            if (key := frontier.pop()) in neighbours:
                group.add(key)
                frontier += neighbours.pop(key)
        if group:
            groups[name] = group
    return groups
