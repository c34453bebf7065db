"""The scene-graph record that readers and models make and that everything else consumes.

The field names are those of the native file, so a record is encoded and decoded as it is.
"""

import unicodedata

from msgspec import Struct

MAX_TEXT_LENGTH = 1000
"""The longest label, predicate, attribute, id or key, in characters. Neo4j cannot index much longer text."""
MAX_OBJECTS = 10_000
MAX_RELATIONS = 100_000

Box = tuple[float, float, float, float]
"""`(x1, y1, x2, y2)` in the pixels of the graph that holds it."""


class Origin(Struct, frozen=True, omit_defaults=True, gc=False):
    """An input object that went into a merged object, and why."""

    source: str
    id: str
    label: str
    iou: float
    reason: str
    image: str | None = None
    """The key of the input graph, where it differs from the merged graph's."""


class SceneObject(Struct, frozen=True, omit_defaults=True, gc=False):
    """A labelled box. Its `id` is unique within its graph."""

    id: str
    label: str
    box: Box
    score: float | None = None
    attributes: tuple[str, ...] = ()
    synsets: tuple[str, ...] = ()
    other_labels: tuple[str, ...] = ()
    merged_from: tuple[Origin, ...] = ()


class Relation(Struct, frozen=True, omit_defaults=True, gc=False):
    """A predicate between two objects of one graph, which are named by their ids."""

    subject: str
    predicate: str
    object: str
    score: float | None = None
    other_predicates: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """In an integrated graph, the inputs that stated this relation."""


class SceneGraph(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one source says about one picture. A size of 1 by 1 means that boxes run from 0 to 1."""

    image: str
    same_as: tuple[str, ...] = ()
    width: int | None = None
    height: int | None = None
    path: str | None = None
    captions: tuple[str, ...] = ()
    objects: tuple[SceneObject, ...] = ()
    relations: tuple[Relation, ...] = ()

    @property
    def image_keys(self) -> tuple[str, ...]:
        """Every key that this graph gives its picture, its own first."""
        return (self.image, *self.same_as)

    @property
    def size(self) -> tuple[int, int] | None:
        """`(width, height)`, if known."""
        return (self.width, self.height) if self.width and self.height else None


def normalise(text: str) -> str:
    """The form in which labels are compared and `Term` nodes are named.

    >>> normalise(" Traffic_Light ")
    'traffic light'
    """
    return " ".join(unicodedata.normalize("NFC", text).replace("_", " ").lower().split())
