"""Exported graphs as a PyTorch dataset, for training models of your own."""

from pathlib import Path
from typing import TypedDict

import torch
from torch.utils.data import Dataset

from kgctl.errors import InputError
from kgctl.loaders import native
from kgctl.loaders.class_table import CROWD, Classes, read_class_table
from kgctl.loaders.reading import Reading
from kgctl.records import SceneGraph, normalise


class Sample(TypedDict):
    image: str
    path: str | None
    size: tuple[int, int] | None
    """`(width, height)` of the frame that the boxes are in."""
    boxes: torch.Tensor
    """`(objects, 4)`, as `x1, y1, x2, y2`."""
    labels: torch.Tensor
    """`(objects,)` class indices."""
    crowd: torch.Tensor
    """`(objects,)`, true for a box around a crowd, which most training leaves out."""
    triples: torch.Tensor
    """`(relations, 3)`: the subject's row in `boxes`, the predicate's class index, the object's row."""


class SceneGraphDataset(Dataset[Sample]):
    """A native file that `kgctl export --vocabulary` wrote, numbered by the same vocabulary files.

    If the vocabulary has no predicates, there are no triples.
    """

    def __init__(self, path: str | Path, vocabulary: str | Path, *more: str | Path) -> None:
        self.classes = read_class_table(vocabulary, *more)
        self._samples = [
            self._sample(found.graph, found.place) for found in native.read(Path(path), Reading())
        ]

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, index: int) -> Sample:
        sample = self._samples[index].copy()
        # Copies, so that a transform which works in place cannot change the next epoch's data.
        for key in ("boxes", "labels", "crowd", "triples"):
            sample[key] = sample[key].clone()
        return sample

    def _sample(self, graph: SceneGraph, place: str) -> Sample:
        row = {item.id: number for number, item in enumerate(graph.objects)}
        relations = graph.relations if self.classes.predicates.index else ()
        if any(r.subject not in row or r.object not in row for r in relations):
            raise InputError(f"{place}: a relation names an object that is not there")
        labels = [_index(item.label, self.classes.objects, place) for item in graph.objects]
        triples = [
            (row[r.subject], _index(r.predicate, self.classes.predicates, place), row[r.object])
            for r in relations
        ]
        return Sample(
            image=graph.image,
            path=graph.path,
            size=graph.size,
            boxes=torch.tensor([item.box for item in graph.objects], dtype=torch.float32).reshape(-1, 4),
            labels=torch.tensor(labels, dtype=torch.int64),
            crowd=torch.tensor([CROWD in item.attributes for item in graph.objects], dtype=torch.bool),
            triples=torch.tensor(triples, dtype=torch.int64).reshape(-1, 3),
        )


def _index(text: str, classes: Classes, place: str) -> int:
    index = classes.index.get(normalise(text))
    if index is None:
        raise InputError(f"{place}: {text!r} is not in the vocabulary; export with the same --vocabulary")
    return index
