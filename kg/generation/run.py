"""One run of `generate`, from its arguments to its report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from kgctl.errors import InputError
from kgctl.generation.identity import Photo, identify, listed_only
from kgctl.generation.photographs import generate_from_photographs
from kgctl.generation.stored_boxes import generate_from_boxes, with_photographs
from kgctl.generation.targets import Plan, make_plan
from kgctl.loaders.photographs import find_photographs
from kgctl.loaders.vocabulary import read_vocabulary
from kgctl.models.recipe import BOTTOM_UP, COMPTRANSR, DETR, KBGAN, OWLVIT, Recipe, choose_models
from kgctl.store.reading import read_batch, read_index

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


@dataclass(frozen=True)
class GenerateReport:
    source: str
    inputs: list[str]
    """Each model's own source, where there are several and `source` is their alignment."""
    generated: int
    already_done: int
    skipped: dict[str, str]
    """Each file or listed image that was left out, and why."""
    images: int
    """This and the next two count all of `source`, earlier runs included."""
    objects: int
    relations: int
    example_image: str
    example_phrase: str | None
    """Something that is in `example_image`, such as "man ride horse"."""


def generate(
    kg: "KnowledgeGraph",
    photos: Paths = (),
    source: str = "photos",
    *,
    models: Paths = (),
    vocabulary: Paths = (),
    ids: str | None = None,
    boxes: str | None = None,
    images: Iterable[str | int] | None = None,
    min_score: float | None = None,
    max_objects: int | None = None,
    replace: bool = False,
) -> GenerateReport:
    paths = as_paths(photos)
    if not (paths or boxes):
        raise InputError("give some photographs or a folder of them, or --boxes SOURCE")
    if ids and not paths:
        raise InputError("--ids says whose ids the photographs' names are, so it needs photographs")
    ids = ids and ids.strip(" :").lower()
    recipe = _recipe(as_paths(models), as_paths(vocabulary), bool(boxes), min_score, max_objects)
    plan = make_plan(kg, recipe, source, boxes, replace)
    skipped: dict[str, str] = {}
    files = find_photographs(paths, skipped)

    def identified(files: Sequence[Path]) -> list[Photo]:
        return identify(kg.database, files, ids, plan.replaced, skipped, kg.progress)

    if boxes:
        entries = kg.index(boxes, images)
        if paths:
            entries = with_photographs(entries, boxes, identified(files), skipped)
        generated, done = generate_from_boxes(kg, boxes, entries, recipe, plan, skipped)
    else:
        if images is not None:
            files = listed_only(
                files, [images] if isinstance(images, str) else list(map(str, images)), ids, skipped
            )
        generated, done = generate_from_photographs(kg, identified(files), recipe, plan, skipped)
    if not (generated or done):
        reasons = "; ".join(f"{name}: {reason}" for name, reason in list(skipped.items())[:3])
        raise InputError(f"found no picture to work on{f' ({reasons})' if reasons else ''}")
    inputs = [target.source for target in plan.targets if target.source != source]
    if inputs:
        # DETR has the surest labels and the tightest boxes, but the user's own words must not give way to it.
        leader = OWLVIT if recipe.objects else DETR
        kg.align(inputs, source, prefer=next((t.source for t in plan.targets if t.model == leader), None))
    return _report(kg, plan, inputs, generated, done, skipped)


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def _recipe(
    models: list[Path],
    vocabulary: list[Path],
    stored_boxes: bool,
    min_score: float | None,
    max_objects: int | None,
) -> Recipe:
    names, checkpoints = choose_models(models, stored_boxes)
    words = read_vocabulary(*vocabulary)
    if vocabulary and not (words.objects or words.attributes):
        raise InputError(
            "that vocabulary lists only predicates; those are the ones that a checkpoint was trained on"
        )
    return Recipe(
        models=names,
        stored_boxes=stored_boxes,
        # A dataset's vocabulary holds both lists, and a model that finds only objects can still use it.
        objects=words.objects,
        attributes=words.attributes if not words.objects or BOTTOM_UP in names else (),
        relation_checkpoint=checkpoints.get(COMPTRANSR) or checkpoints.get(KBGAN),
        attribute_checkpoint=checkpoints.get(BOTTOM_UP),
        min_score=min_score,
        max_objects=max_objects,
    )


def _report(
    kg: "KnowledgeGraph", plan: Plan, inputs: list[str], generated: int, done: int, skipped: dict[str, str]
) -> GenerateReport:
    entries = read_index(kg.database, plan.source)
    richest = max(entries, key=lambda entry: (entry.relations, entry.objects))
    (graph,) = read_batch(kg.database, plan.source, [richest.key])
    label = {item.id: item.label for item in graph.objects}
    relations = sorted(graph.relations, key=lambda relation: -(relation.score or 0))
    phrases = [
        *(f"{label[r.subject]} {r.predicate} {label[r.object]}" for r in relations),
        *label.values(),
        None,
    ]
    return GenerateReport(
        source=plan.source,
        inputs=inputs,
        generated=generated,
        already_done=done,
        skipped=dict(sorted(skipped.items())),
        images=len({entry.image for entry in entries}),
        objects=sum(entry.objects for entry in entries),
        relations=sum(entry.relations for entry in entries),
        example_image=graph.image,
        example_phrase=phrases[0],
    )
