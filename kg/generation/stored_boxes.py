"""Predict relations or attributes for the boxes of a source that is already in the database."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.generation.identity import Photo
from kgctl.generation.pictures import picture_batches
from kgctl.generation.targets import Plan, open_writers
from kgctl.models.detection.interface import Picture
from kgctl.models.recipe import BOTTOM_UP, KBGAN, Recipe
from kgctl.server.downloads import cache_folder
from kgctl.store.reading import IndexEntry, batches, read_graphs, read_index
from kgctl.store.writing import Update, digest

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph


def with_photographs(
    entries: Sequence[IndexEntry], source: str, photos: Sequence[Photo], skipped: dict[str, str]
) -> list[IndexEntry]:
    """The entries of `source` that depict one of `photos`, each with that photograph's path."""
    path_of = {}
    for photo in photos:
        if not (keys := [graph.key for graph in photo.stored if graph.source == source]):
            skipped[str(photo.paths[0])] = f"not in source {source!r}"
        path_of.update(dict.fromkeys(keys, str(photo.paths[0])))
    return [entry._replace(path=path_of[entry.key]) for entry in entries if entry.key in path_of]


def generate_from_boxes(
    kg: "KnowledgeGraph",
    boxes: str,
    entries: Sequence[IndexEntry],
    recipe: Recipe,
    plan: Plan,
    skipped: dict[str, str],
) -> tuple[int, int]:
    """How many graphs went through the models, and how many were done already and have not changed since."""
    stored = {} if plan.replaced else {e.key: e.inputs_digest for e in read_index(kg.database, plan.source)}
    wanted = {entry.key: entry for entry in entries if stored.get(entry.key) != _inputs_digest(entry)}
    done = len(entries) - len(wanted)
    graphs = (
        replace(graph, path=wanted[graph.image].path, relations=(), captions=())
        for graph in read_graphs(kg.database, boxes, wanted.values())
    )
    if {BOTTOM_UP, KBGAN} & set(recipe.models):
        pictures = picture_batches(graphs, skipped)
    else:
        pictures = batches(map(Picture, graphs), lambda picture: len(picture.graph.objects))
    if (first := next(pictures, None)) is None:
        return 0, done
    from kgctl.models.pipeline import Pipeline

    model = Pipeline(recipe, cache_folder() / "vocabularies").for_stored_boxes()
    with open_writers(kg, plan) as (writer,):

        def run() -> Iterator[object]:
            for batch in chain([first], pictures):
                writer.write([Update(g, inputs_digest=_inputs_digest(wanted[g.image])) for g in model(batch)])
                yield from batch

        return sum(1 for _ in kg.progress.track(run(), "Generating", "images", len(wanted))), done


def _inputs_digest(entry: IndexEntry) -> str:
    return digest((entry.digest, entry.path))
