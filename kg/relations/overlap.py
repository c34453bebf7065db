"""Whether a relation model was trained on the pictures on which it is scored."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kgctl import extras
from kgctl.store.reading import IndexEntry
from kgctl.store.sources import Source, read_sources

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph

SHIPPED = "comptransr"
"""The name that stands for the shipped checkpoint wherever a file could."""


def checkpoint_path(model: str | Path) -> Path:
    extras.require("models")
    from kgctl.models.checkpoints import SHIPPED_CHECKPOINT

    return SHIPPED_CHECKPOINT if model == SHIPPED else Path(model)


def training_overlap(
    kg: "KnowledgeGraph", model: str | Path | None, source: str | None, scored: Sequence[IndexEntry]
) -> int | None:
    """How many of `scored` were seen, under any of their keys, by `model` or else by what made `source`."""
    if model is None and source and _relation_models(source, read_sources(kg.database)) == {SHIPPED}:
        model = SHIPPED
    if model is None:
        return None
    path = checkpoint_path(model)
    from kgctl.models.checkpoints import training_images

    seen = {image for _, image in kg.database.read("images_find", keys=list(training_images(path)))}
    return sum(entry.image in seen for entry in scored)


def _relation_models(name: str, sources: dict[str, Source]) -> set[str | None]:
    """What predicted the relations of a source, or of an alignment's inputs. None stands for the unknown."""
    if name not in sources:
        return {None}
    source = sources[name]
    if source.inputs:
        return {model for part in source.inputs for model in _relation_models(part, sources)}
    if source.made_by.get("command") != "generate" or "relation_checkpoint" in source.made_by:
        return {None}
    return set() if source.made_by.get("model") == "bottom-up" else {SHIPPED}
