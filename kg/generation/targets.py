"""The sources that a run writes, and the checks that keep it from spoiling any other."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgctl.errors import InputError
from kgctl.knowledge import read_inflections
from kgctl.loaders.photo_folder import content_key
from kgctl.models.recipe import BOTTOM_UP, DETR, Recipe
from kgctl.store.sources import Source, check_name, read_sources, writing
from kgctl.store.writing import GraphWriter, digest

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph

_COMMAND = "generate"


@dataclass(frozen=True)
class Target:
    """One model's source."""

    source: str
    model: str
    made_by: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """`source` is the only target, or else the alignment of them all."""

    source: str
    targets: tuple[Target, ...]
    replaced: tuple[str, ...]
    """Sources to drop, once the run is sure to have something to put in their place."""


def make_plan(kg: "KnowledgeGraph", recipe: Recipe, source: str, boxes: str | None, replace: bool) -> Plan:
    models = ("+".join(recipe.models),) if boxes else recipe.models
    targets = tuple(
        Target(source if len(models) == 1 else f"{source}-{model}", model, _made_by(recipe, model, boxes))
        for model in models
    )
    if source == boxes:
        raise InputError(f"--boxes {boxes} would overwrite its own input; choose another --source")
    sources = read_sources(kg.database)
    wanted = {source: None} | {target.source: target.made_by for target in targets}
    for name, made_by in wanted.items():
        check_name(name)
        if (old := sources.get(name)) is None:
            continue
        if not _is_generated(old, sources):
            raise InputError(f"source {name!r} was not made by generate; choose another --source")
        if not replace and not (old.made_by == made_by if made_by else old.inputs):
            raise InputError(
                f"source {name!r} was made with other models or options; choose another --source, or --replace it"
            )
    return Plan(source, targets, tuple(name for name in wanted if replace and name in sources))


@contextmanager
def open_writers(kg: "KnowledgeGraph", plan: Plan) -> Iterator[Sequence[GraphWriter]]:
    """A writer for each target. The sources are incomplete until the block ends well."""
    for name in plan.replaced:
        kg.drop(name)
    inflections = read_inflections(kg.database, kg.progress)
    with ExitStack() as stack:
        for target in plan.targets:
            stack.enter_context(writing(kg.database, target.source, _COMMAND, target.made_by))
        yield [GraphWriter(kg.database, target.source, inflections) for target in plan.targets]


def _is_generated(source: Source, sources: dict[str, Source]) -> bool:
    if source.inputs:
        return all(
            name.startswith(f"{source.name}-") and _is_generated(sources[name], sources)
            for name in source.inputs
            if name in sources
        )
    return source.made_by.get("command") == _COMMAND


def _made_by(recipe: Recipe, model: str, boxes: str | None) -> dict[str, Any]:
    """The options that shape this model's graphs. A source never mixes two sets of them."""
    options: dict[str, Any] = {"boxes": boxes, "max_objects": recipe.max_objects}
    if model != DETR:
        options |= {"objects": recipe.objects and digest(recipe.objects), "min_score": recipe.min_score}
    if model != BOTTOM_UP:
        options["relation_checkpoint"] = _fingerprint(recipe.relation_checkpoint)
    if BOTTOM_UP in model:
        options["attributes"] = recipe.attributes and digest(recipe.attributes)
        options["attribute_checkpoint"] = _fingerprint(recipe.attribute_checkpoint)
    return {"command": _COMMAND, "model": model} | {name: value for name, value in options.items() if value}


def _fingerprint(checkpoint: Path | None) -> str | None:
    return content_key(checkpoint.read_bytes()) if checkpoint else None
