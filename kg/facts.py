"""What ConceptNet says about object labels, for the models that reason over it (KB-GAN's equation 4)."""

from collections.abc import Iterable

from kgctl.errors import InputError
from kgctl.records import SceneGraph, normalise
from kgctl.store.database import Database
from kgctl.store.schema import recorded

TOP_FACTS = 8


def read_facts(database: Database, graphs: Iterable[SceneGraph]) -> dict[str, tuple[str, ...]]:
    """The best facts about each label, as sentences like "cup used for drinking". Some have none."""
    if recorded(database, "conceptnet") != "complete":
        raise InputError(
            "facts come from ConceptNet, which is not loaded; run `kgctl ingest conceptnet FILE`"
        )
    labels = sorted({normalise(item.label) for graph in graphs for item in graph.objects})
    found = {row[0]: row[1] for row in database.read("facts_of_labels", labels=labels, top=TOP_FACTS)}
    if not found:
        raise InputError("ConceptNet has no fact about any of these labels; are they English words?")
    return {
        label: tuple(normalise(f"{label} {relation} {end}") for relation, end in found.get(label, ()))
        for label in labels
    }
