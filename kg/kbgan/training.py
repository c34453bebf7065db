"""`kgctl train kbgan`: KB-GAN from a stored source with photographs, and ConceptNet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.facts import read_facts
from kgctl.generation.pictures import picture_batches
from kgctl.generation.run import Paths, as_paths
from kgctl.models.kbgan.examples import Example, without_some_objects
from kgctl.models.kbgan.presets import PRESETS, Preset
from kgctl.models.kbgan.training import train
from kgctl.models.training import Epoch
from kgctl.records import normalise
from kgctl.relations.pairing import counterparts, respell
from kgctl.relations.training import training_split
from kgctl.store.reading import IndexEntry, read_graphs

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph


@dataclass(frozen=True)
class KbGanReport:
    checkpoint: Path
    sheet: Path | None
    images: int
    history: dict[str, list[Epoch]]
    """By phase: "generator", "rpn" and "joint". Validation is SGGen R@50."""
    skipped: dict[str, str]


def train_kbgan(
    kg: "KnowledgeGraph",
    source: str,
    output: Path,
    *,
    images: Iterable[str | int] | None = None,
    val: Iterable[str | int] | None = None,
    preset: str | Preset = "paper",
    backbone: str | None = None,
    epochs: int | None = None,
    kb: bool = True,
    gan: bool = True,
    glove: str | Path | None = None,
    boxes: str | None = None,
    drop_objects: float = 0.0,
    start_from: Paths = (),
    seed: int = 0,
) -> KbGanReport:
    """Train on those `images` of `source`, less `val`, that have a photograph."""
    settings = _settings(preset, backbone, epochs)
    if not 0 <= drop_objects < 1:
        raise InputError("the share of objects to drop must be at least 0 and less than 1")
    if glove and not kb:
        raise InputError("--glove embeds the words of facts, so it does not go with --no-kb")
    entries, held_out = training_split(kg, source, images, val)
    skipped: dict[str, str] = {}
    examples, validation = (_examples(kg, source, part, boxes, skipped) for part in (entries, held_out))
    if not examples:
        wanted = f"objects, a photograph and boxes in {boxes!r}" if boxes else "objects and a photograph"
        raise InputError(
            f"no training image of {source!r} has {wanted}; `ingest --photos DIR` adds photographs"
        )
    if val is not None and not any(example.graph.relations for example in validation):
        raise InputError("no validation image has both relations and a photograph")

    def thinned(example: Example) -> Example:
        graph = without_some_objects(example.graph, drop_objects, seed)
        return Example(graph, graph if boxes == source else example.boxes)

    examples = [example for example in map(thinned, examples) if example.graph.objects]
    history, sheet = train(
        examples,
        output,
        settings,
        validation=validation,
        facts=read_facts(kg.database, (example.graph for example in examples)) if kb else None,
        glove=Path(glove) if glove else None,
        gan=gan,
        start_from=as_paths(start_from),
        seed=seed,
        say=kg.progress.say,
    )
    return KbGanReport(output, sheet, len(examples), history, skipped)


def _settings(preset: str | Preset, backbone: str | None, epochs: int | None) -> Preset:
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise InputError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
        preset = PRESETS[preset]
    if epochs is not None and epochs < 1:
        raise InputError("give at least one epoch")
    return replace(
        preset,
        architecture=replace(preset.architecture, backbone=backbone or preset.architecture.backbone),
        joint=replace(preset.joint, epochs=epochs or preset.joint.epochs),
    )


def _examples(
    kg: "KnowledgeGraph",
    source: str,
    entries: Sequence[IndexEntry],
    boxes: str | None,
    skipped: dict[str, str],
) -> list[Example]:
    """Each photograph is decoded once now, so that a broken one cannot end the training hours later."""
    entry_of = {entry.key: entry for entry in entries if entry.objects}
    decoded = picture_batches(read_graphs(kg.database, source, entry_of.values()), skipped)
    sized = (respell(picture.graph, normalise) for batch in decoded for picture in batch)
    graphs = list(kg.progress.track(sized, "Checking photographs", "pictures", len(entry_of)))
    if boxes is None or not graphs:
        return [Example(graph) for graph in graphs]
    given, _ = counterparts(kg, boxes, [entry_of[graph.image] for graph in graphs], graphs)
    examples = [Example(graph, respell(other, normalise)) for graph, other in zip(graphs, given, strict=True)]
    skipped |= {
        graph.image: f"no boxes in {boxes!r}" for graph, other in examples if not (other and other.objects)
    }
    return [example for example in examples if example.graph.image not in skipped]
