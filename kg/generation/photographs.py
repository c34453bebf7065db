"""Run the models on the photographs that their sources lack, and keep the rest's paths and names current."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.generation.identity import Photo
from kgctl.generation.pictures import picture_batches
from kgctl.generation.targets import Plan, Target, open_writers
from kgctl.models.recipe import Recipe
from kgctl.records import SceneGraph
from kgctl.server.downloads import cache_folder
from kgctl.store.reading import batches, read_graphs, read_index
from kgctl.store.writing import Update

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph


def generate_from_photographs(
    kg: "KnowledgeGraph", photos: Sequence[Photo], recipe: Recipe, plan: Plan, skipped: dict[str, str]
) -> tuple[int, int]:
    """How many pictures went through the models, and how many were done already."""
    wanted = {
        photo.keys[0]: photo for photo in photos if not all(photo.graph_in(t.source) for t in plan.targets)
    }
    done = len(photos) - len(wanted)
    blanks = (SceneGraph(key, photo.keys[1:], path=str(photo.paths[0])) for key, photo in wanted.items())
    decoded = picture_batches(blanks, skipped)
    first = next(decoded, None)
    if not (first or done):
        return 0, 0
    models = []
    if first:
        kg.progress.say("Loading the models (the first run downloads 0.9 GB)...")
        from kgctl.models.pipeline import Pipeline

        pipeline = Pipeline(recipe, cache_folder() / "vocabularies")
        models = [pipeline.for_photographs(target.model) for target in plan.targets]

    with open_writers(kg, plan) as writers:

        def run() -> Iterator[object]:
            for batch in chain([first] if first else [], decoded):
                for target, model, writer in zip(plan.targets, models, writers, strict=True):
                    if new := [p for p in batch if not wanted[p.graph.image].graph_in(target.source)]:
                        writer.write(list(map(Update, model(new))))
                yield from batch

        for target, writer in zip(plan.targets, writers, strict=True):
            for updates in batches(map(Update, _relocated(kg, target, photos)), Update.weight):
                writer.write(updates)
        made = sum(1 for _ in kg.progress.track(run(), "Generating", "pictures", len(wanted))) if first else 0
    return made, done


def _relocated(kg: "KnowledgeGraph", target: Target, photos: Sequence[Photo]) -> Iterator[SceneGraph]:
    """The stored graphs whose files have moved, gained a name or been overwritten, brought up to date."""
    photo_of = {graph.key: (photo, graph) for photo in photos if (graph := photo.graph_in(target.source))}
    seen = {str(path) for photo in photos for path in photo.paths}
    changes: dict[str, tuple[str | None, tuple[str, ...]]] = {}
    entries = read_index(kg.database, target.source)
    for entry in entries:
        if entry.key in photo_of:
            photo, graph = photo_of[entry.key]
            paths = list(map(str, photo.paths))
            new_keys = tuple(key for key in photo.keys if key not in (graph.key, *graph.same_as))
            if new_keys or entry.path not in paths:
                changes[entry.key] = (entry.path if entry.path in paths else paths[0], new_keys)
        elif entry.path in seen:  # another picture lies there now, and these boxes must not be drawn on it
            changes[entry.key] = (None, ())
    for old in read_graphs(kg.database, target.source, [entry for entry in entries if entry.key in changes]):
        path, new_keys = changes[old.image]
        yield replace(old, path=path, same_as=old.same_as + new_keys)
