"""`kgctl train bottom-up`: fit the attribute head to a source that has attributes and photographs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING

import torch

from kgctl.errors import InputError
from kgctl.generation.pictures import picture_batches
from kgctl.generation.run import Paths, as_paths
from kgctl.loaders.vocabulary import read_vocabulary
from kgctl.models.bottom_up.head import HeadConfig
from kgctl.models.bottom_up.training import Examples, most_frequent, train_head
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint
from kgctl.models.detection.owlvit import OwlVit
from kgctl.models.recipe import BOTTOM_UP
from kgctl.models.training import Schedule
from kgctl.records import SceneGraph, normalise
from kgctl.store.writing import digest

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph

# The sizes of Anderson et al.'s vocabularies.
_MAX_OBJECTS, _MAX_ATTRIBUTES = 1600, 400
_FEATURES_KIND = "region features"
_BATCH_SIZE, _MIN_BATCHES = 256, 16


@dataclass(frozen=True)
class BottomUpReport:
    """`f1` is over (object, attribute) pairs of the validation images, or of the training images without them."""

    checkpoint: Path
    images: int
    objects: int
    attributes: int
    f1: float
    validated: bool
    skipped: dict[str, str]


def train_bottom_up(
    kg: "KnowledgeGraph",
    source: str,
    output: Path,
    *,
    images: Iterable[str | int] | None = None,
    val: Iterable[str | int] | None = None,
    vocabulary: Paths = (),
    epochs: int = 20,
    seed: int = 0,
) -> BottomUpReport:
    if epochs < 1 or output.is_dir():
        raise InputError("give at least one epoch, and a file rather than a folder to write")
    validation = [graph for graph in kg.graphs(source, val) if graph.objects] if val else []
    held_out = {key for graph in validation for key in graph.image_keys}
    training = [g for g in kg.graphs(source, images) if g.objects and held_out.isdisjoint(g.image_keys)]
    objects = [item for graph in training for item in graph.objects]
    words = read_vocabulary(*as_paths(vocabulary))
    stated = [normalise(word) for item in objects for word in item.attributes]
    listed = set(words.attributes or stated)
    attributes = most_frequent(
        (word for word in stated if word in listed), len(words.attributes) or _MAX_ATTRIBUTES
    )
    if not attributes:
        raise InputError(f"the training images of source {source!r} have no attributes to learn")
    if not any(graph.path and Path(graph.path).is_file() for graph in training):
        raise InputError(f"source {source!r} has no photographs; ingest it with --photos DIR")

    skipped: dict[str, str] = {}
    features = _Features(kg, output.with_name(f"{output.name}.resume"), skipped)
    training, validation = features.compute(training), features.compute(validation)
    if not training or (val and not validation):
        part = "validation" if training else "training"
        raise InputError(f"none of the {part} images has both objects and a readable photograph")
    examples = features.examples(training, attributes)
    labels = words.objects or most_frequent((normalise(item.label) for item in objects), _MAX_OBJECTS)
    config = HeadConfig(labels, attributes, examples.features.shape[1], examples.encoded_labels.shape[1])
    batch_size = min(_BATCH_SIZE, max(1, len(examples.features) // _MIN_BATCHES))
    head, f1 = train_head(
        config,
        examples,
        features.examples(validation, attributes) if validation else None,
        Schedule(epochs, batch_size, learning_rate=1e-3, seed=seed),
    )
    seen = (key for graph in training + validation for key in graph.image_keys)
    save_checkpoint(output, BOTTOM_UP, head.state_dict(), head.config, seen)
    rmtree(features.folder)
    return BottomUpReport(
        output, len(training), len(examples.features), len(attributes), f1, bool(validation), skipped
    )


class _Features:
    """Objects' region features. They take nearly all of the time, so they wait on disk for a run that resumes."""

    def __init__(self, kg: "KnowledgeGraph", folder: Path, skipped: dict[str, str]) -> None:
        self.folder = folder
        self._progress = kg.progress
        self._skipped = skipped
        self._model = OwlVit()

    def compute(self, graphs: list[SceneGraph]) -> list[SceneGraph]:
        """Returns the graphs whose photographs could be read."""
        if wanted := [graph for graph in graphs if not self._file(graph).exists()]:
            encoded = (
                pair
                for batch in picture_batches(wanted, self._skipped)
                for pair in zip(batch, self._model.regions(batch), strict=True)
            )
            for picture, regions in self._progress.track(encoded, "Encoding", "pictures", len(wanted)):
                objects = picture.graph.objects
                own = regions.of(
                    objects, picture.frame, self._model.encode_labels([o.label for o in objects])
                )
                save_checkpoint(
                    self._file(picture.graph), _FEATURES_KIND, {"features": own.features.half()}, None
                )
        return [graph for graph in graphs if self._file(graph).exists()]

    def examples(self, graphs: list[SceneGraph], attributes: Sequence[str]) -> Examples:
        objects = [item for graph in graphs for item in graph.objects]
        rows = {label: row for row, label in enumerate(dict.fromkeys(item.label for item in objects))}
        columns = {word: column for column, word in enumerate(attributes)}
        return Examples(
            torch.cat(
                [load_checkpoint(self._file(g), _FEATURES_KIND, object).tensors["features"] for g in graphs]
            ),
            torch.tensor([rows[item.label] for item in objects]),
            self._model.encode_labels(list(rows)),
            [
                [columns[word] for word in map(normalise, item.attributes) if word in columns]
                for item in objects
            ],
        )

    def _file(self, graph: SceneGraph) -> Path:
        boxes = [(item.label, item.box) for item in graph.objects]
        return self.folder / f"{digest((graph.image_keys, graph.path, boxes))}.safetensors"
