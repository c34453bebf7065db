"""`kgctl train comptransr`: a relation model from a stored source."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgctl.errors import InputError
from kgctl.facts import read_facts
from kgctl.store.reading import IndexEntry, read_graphs

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph
    from kgctl.api import Images
    from kgctl.models.training import Epoch


def train_comptransr(
    kg: "KnowledgeGraph",
    source: str,
    output: Path,
    *,
    images: Iterable[str | int] | None = None,
    val: Iterable[str | int] | None = None,
    facts: bool = False,
    **options: Any,
) -> "list[Epoch]":
    """Train on `images` less those of `val`. `options` are those of `kgctl.models.comptransr.train`."""
    entries, held_out = training_split(kg, source, images, val)
    if not any(entry.relations for entry in entries):
        raise InputError(f"the training images of {source!r} have no relations to learn from")
    if held_out and not any(entry.relations for entry in held_out):
        raise InputError("the validation images have no relations")
    graphs, validation = (list(read_graphs(kg.database, source, part)) for part in (entries, held_out))
    known = read_facts(kg.database, graphs) if facts else None
    from kgctl.models.comptransr import train

    return train(graphs, output, validation=validation, facts=known, **options)


def training_split(
    kg: "KnowledgeGraph", source: str, images: "Images", val: "Images"
) -> tuple[list[IndexEntry], list[IndexEntry]]:
    """The graphs of `images` whose pictures are not in `val`, and those of `val`."""
    held_out = [] if val is None else kg.index(source, val)
    pictures = {entry.image for entry in held_out}
    return [entry for entry in kg.index(source, images) if entry.image not in pictures], held_out
