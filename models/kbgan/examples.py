"""Stored graphs and their photographs as tensors."""

import random
from typing import NamedTuple

import torch
from msgspec.structs import replace
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import pil_to_tensor

from kgctl.models.comptransr.visual import photograph_of
from kgctl.models.kbgan.backbone import Backbone, View
from kgctl.models.kbgan.network import Config
from kgctl.models.kbgan.proposals import Proposals
from kgctl.models.kbgan.supervision import Truth
from kgctl.records import SceneGraph

_CACHED_BYTES = 2 << 30


class Example(NamedTuple):
    graph: SceneGraph
    """The truth, with a size, a photograph, and normalised labels and predicates."""
    boxes: SceneGraph | None = None
    """Objects in the same pixels, which take the place of the RPN's proposals."""


class ExampleReader:
    """Photographs are read when needed. What training cannot change is kept, up to a limit."""

    def __init__(self, config: Config) -> None:
        self._frozen = config.architecture.frozen_backbone
        self._labels = {label: number for number, label in enumerate(config.labels, 1)}
        self._predicates = {predicate: number for number, predicate in enumerate(config.predicates, 1)}
        self._views: dict[str, View] = {}
        self._thumbnails: dict[str, Tensor] = {}
        self._room = _CACHED_BYTES

    def view(self, backbone: Backbone, graph: SceneGraph) -> View:
        if (view := self._views.get(graph.image)) is None:
            view = backbone(photograph_of(graph).pixels)
            if self._frozen and self._reserve(view.features):
                self._views[graph.image] = view
        return view

    def thumbnail(self, graph: SceneGraph, side: int) -> Tensor:
        """(3, side, side), from -1 to 1."""
        if (pixels := self._thumbnails.get(graph.image)) is None:
            pixels = pil_to_tensor(photograph_of(graph).pixels.resize((side, side), Image.Resampling.BOX))
            if self._reserve(pixels):
                self._thumbnails[graph.image] = pixels
        return pixels / 127.5 - 1

    def truth(self, graph: SceneGraph, corner: Tensor) -> Truth:
        """The graph on `corner`'s device, with boxes scaled to end there."""
        position = {item.id: index for index, item in enumerate(graph.objects)}
        relations = [
            (position[link.subject], position[link.object], self._predicates[link.predicate])
            for link in graph.relations
        ]
        return Truth(
            _boxes(graph, corner),
            torch.tensor([self._labels[item.label] for item in graph.objects], device=corner.device),
            torch.tensor(relations, dtype=torch.long, device=corner.device).view(-1, 3),
        )

    def _reserve(self, tensor: Tensor) -> bool:
        self._room -= tensor.nbytes
        return self._room >= 0


def given_proposals(graph: SceneGraph, view: View) -> Proposals:
    scores = [1.0 if item.score is None else item.score for item in graph.objects]
    return Proposals(_boxes(graph, view.corner), torch.tensor(scores, device=view.features.device).float())


def without_some_objects(graph: SceneGraph, share: float, seed: int) -> SceneGraph:
    """Drop each object with this chance, and its relations, as for the paper's Table 4."""
    chance = random.Random(f"{seed} {graph.image}")
    return only_objects(graph, {item.id for item in graph.objects if chance.random() >= share})


def only_objects(graph: SceneGraph, ids: set[str]) -> SceneGraph:
    return replace(
        graph,
        objects=tuple(item for item in graph.objects if item.id in ids),
        relations=tuple(link for link in graph.relations if link.subject in ids and link.object in ids),
    )


def _boxes(graph: SceneGraph, corner: Tensor) -> Tensor:
    assert graph.size, "a graph whose photograph was read has a size"
    boxes = torch.tensor([item.box for item in graph.objects]).view(-1, 4) / torch.tensor(2 * graph.size)
    return boxes.to(corner.device) * corner
