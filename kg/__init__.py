"""One queryable graph of what is in a set of images. Start with `kgctl.connect()`."""

from typing import TYPE_CHECKING, Any

from kgctl.errors import DatabaseError, InputError, KgctlError
from kgctl.records import Origin, Relation, SceneGraph, SceneObject

if TYPE_CHECKING:
    from kgctl.api import KnowledgeGraph, backup, connect, restore

__all__ = [
    "DatabaseError",
    "InputError",
    "KgctlError",
    "KnowledgeGraph",
    "Origin",
    "Relation",
    "SceneGraph",
    "SceneObject",
    "backup",
    "connect",
    "restore",
]


def __getattr__(name: str) -> Any:
    # The driver takes most of a second to import, which `kgctl --help` need not pay.
    if name in __all__:
        from kgctl import api

        return getattr(api, name)
    raise AttributeError(f"module 'kgctl' has no attribute {name!r}")
