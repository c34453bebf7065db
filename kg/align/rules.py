"""What alignment asks of a label rule."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

Name = tuple[str, tuple[str, ...]]
"""A label and the synsets that came with it."""


class Match(NamedTuple):
    """Why two names can be of one thing."""

    reason: str
    narrower: int = 0
    """1 if the first is the more specific, -1 if the second is, else 0."""


class LabelRule(Protocol):
    def prepare(self, names: Iterable[Name]) -> None:
        """Fetch from the database all that the other methods need to know of `names`."""

    def compare(self, first: Name, second: Name) -> Match | None: ...

    def knows(self, name: Name) -> bool:
        """Whether WordNet has a sense for the name."""
