"""How much of a graph is drawn. The command line reads the defaults without importing a renderer."""

from dataclasses import dataclass

from kgctl.errors import InputError

MAX_OBJECTS = 100
MAX_RELATIONS = 50


@dataclass(frozen=True)
class Limits:
    objects: int = MAX_OBJECTS
    relations: int = MAX_RELATIONS

    def __post_init__(self) -> None:
        if min(self.objects, self.relations) < 0:
            raise InputError("the most objects and relations to draw cannot be negative")
