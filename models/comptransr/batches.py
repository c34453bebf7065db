"""Scene graphs as tensors: one `Scene` per graph, several scenes to a `Batch`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from kgctl.models.comptransr.geometry import in_hull, pair_features
from kgctl.models.comptransr.visual import RegionEncoder
from kgctl.models.text import TextEncoder
from kgctl.records import SceneGraph, normalise


class Scene(NamedTuple):
    boxes: Tensor
    labels: Tensor
    """Rows of the `SceneEncoder`'s label table."""
    regions: Tensor
    """(objects, visual width); without a visual model that width is 0."""


class Batch(NamedTuple):
    boxes: Tensor
    appearance: Tensor
    """Each object's categorical and visual features."""
    labels: Tensor
    subjects: Tensor
    objects: Tensor
    placement: Tensor
    """Each pair's positional features."""

    def select(self, pairs: Tensor) -> "Batch":
        return Batch(self.boxes, self.appearance, self.labels, *(column[pairs] for column in self[3:]))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


class SceneEncoder:
    """Runs the frozen models: the text encoder once per label, the visual one once per photograph."""

    def __init__(self, text_model: str, visual_model: str | None, first_labels: Collection[str] = ()) -> None:
        """`first_labels` take the first rows of the label table, in their order."""
        self._text = TextEncoder(text_model)
        self._visual = RegionEncoder(visual_model) if visual_model else None
        self.text_width = self._text.width
        self.visual_width = self._visual.width if self._visual else 0
        self._rows: dict[str, int] = {}
        self._vectors = torch.empty(0, self.text_width)
        self._add_labels(list(first_labels))

    def _add_labels(self, new: list[str]) -> None:
        self._rows |= {label: row for row, label in enumerate(new, len(self._rows))}
        # Unit vectors are scaled so that each component, like every other input, is about 1.
        self._vectors = torch.cat([self._vectors, self._text.encode(new) * self.text_width**0.5])

    def encode(self, graphs: Sequence[SceneGraph]) -> list[Scene]:
        """The scenes of graphs that each have an object."""
        labels = [[normalise(item.label) for item in graph.objects] for graph in graphs]
        self._add_labels(sorted({label for of_graph in labels for label in of_graph} - self._rows.keys()))
        regions = self._visual.encode(graphs) if self._visual else [torch.empty(len(of), 0) for of in labels]
        return [
            Scene(
                in_hull(torch.tensor([item.box for item in graph.objects], dtype=torch.float32)),
                torch.tensor([self._rows[label] for label in of_graph]),
                features,
            )
            for graph, of_graph, features in zip(graphs, labels, regions, strict=True)
        ]

    def batch(self, scenes: Sequence[Scene], jitter: float = 0.0) -> Batch:
        """All pairs of each scene, where `(i, j)` among `n` objects is the scene's row `i * n + j`.

        `jitter` moves each edge at random by about this share of its box's side.
        """
        boxes, labels, regions = (torch.cat(column) for column in zip(*scenes, strict=True))
        if jitter:
            boxes = boxes + jitter * torch.randn_like(boxes) * (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
        members = torch.arange(len(boxes)).split_with_sizes([len(scene.boxes) for scene in scenes])
        subjects, objects = torch.cat([torch.cartesian_prod(rows, rows) for rows in members]).T
        appearance = torch.cat([self._vectors[labels], regions], 1)
        return Batch(
            boxes, appearance, labels, subjects, objects, pair_features(boxes, labels, subjects, objects)
        )


def related_rows(graph: SceneGraph) -> list[int]:
    """The row, among its graph's pairs, of each relation."""
    position = {item.id: index for index, item in enumerate(graph.objects)}
    return [position[link.subject] * len(position) + position[link.object] for link in graph.relations]
