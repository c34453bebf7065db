"""The built-in vocabulary: everyday objects, and the attributes that can describe each kind of them."""

from functools import cache
from importlib.resources import files

import msgspec


class Group(msgspec.Struct, frozen=True):
    """Attributes that exclude each other."""

    min_lift: float
    words: tuple[str, ...]


class Kind(msgspec.Struct, frozen=True):
    groups: tuple[str, ...]
    objects: tuple[str, ...]


class Prior(msgspec.Struct, frozen=True):
    logit: float
    objects: tuple[str, ...]


class BuiltIn(msgspec.Struct, frozen=True):
    priors: dict[str, Prior]
    attribute_priors: dict[str, float]
    groups: dict[str, Group]
    kinds: dict[str, Kind]

    @property
    def objects(self) -> tuple[str, ...]:
        return tuple(label for kind in self.kinds.values() for label in kind.objects)

    @property
    def whole_objects(self) -> tuple[str, ...]:
        """Without body parts, which mean little until a relation says whose they are."""
        return tuple(label for label in self.objects if label not in self.kinds["body"].objects)

    @property
    def label_priors(self) -> dict[str, float]:
        return {label: prior.logit for prior in self.priors.values() for label in prior.objects}

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word for group in self.groups.values() for word in group.words))


@cache
def built_in() -> BuiltIn:
    return msgspec.toml.decode((files("kgctl.models") / "data" / "bottom_up.toml").read_bytes(), type=BuiltIn)
