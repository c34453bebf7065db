"""Objects for formats that list triples, with a label and a box at each end but no ids."""

from collections import defaultdict

from kgctl.records import Box, SceneObject


class TripleEnds:
    """Ends with the same label and exactly the same box are one object."""

    def __init__(self) -> None:
        self._ids: dict[tuple[str, Box], str] = {}
        self.attributes: defaultdict[str, list[str]] = defaultdict(list)

    def id_of(self, label: str, box: Box) -> str:
        return self._ids.setdefault((label, box), str(len(self._ids)))

    def objects(self) -> tuple[SceneObject, ...]:
        return tuple(
            SceneObject(id_, label, box, attributes=tuple(self.attributes.get(id_, ())))
            for (label, box), id_ in self._ids.items()
        )
