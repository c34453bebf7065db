"""Scene graphs from a trained network: of whole photographs, or on boxes that are given."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import torch
from msgspec.structs import replace
from torch import Tensor

from kgctl.errors import InputError
from kgctl.models.checkpoints import load_checkpoint
from kgctl.models.comptransr.selection import Ranking, Readable
from kgctl.models.comptransr.visual import photograph_of
from kgctl.models.detection.interface import Picture
from kgctl.models.devices import best_device, mixed_precision
from kgctl.models.kbgan.backbone import View
from kgctl.models.kbgan.examples import given_proposals, only_objects
from kgctl.models.kbgan.heads import all_pairs
from kgctl.models.kbgan.network import Config, KbGan, Scene
from kgctl.models.recipe import KBGAN
from kgctl.records import Relation, SceneGraph, SceneObject, normalise

MIN_SCORE, MAX_OBJECTS = 0.01, 32
_MAX_GIVEN = 256


class KbGanPredictor:
    """Both methods keep the 100 best relations by default, as the paper's recalls need."""

    def __init__(self, network: KbGan) -> None:
        self.config = network.config
        self._network = network
        self._device = next(network.parameters()).device
        self._rows = {label: row for row, label in enumerate(network.config.labels)}
        with torch.no_grad():
            self._facts = network.encode_facts()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        checkpoint = load_checkpoint(Path(path), KBGAN, Config)
        network = KbGan(checkpoint.config)
        try:
            network.load_state_dict(checkpoint.tensors)
        except RuntimeError as error:
            raise InputError(f"the weights in {path} do not fit its configuration") from error
        return cls(network.to(best_device()).eval())

    @torch.no_grad()
    def generate(
        self, pictures: Sequence[Picture], min_score: float = MIN_SCORE, max_objects: int = MAX_OBJECTS
    ) -> list[SceneGraph]:
        """Each picture's graph, with objects from the network's own proposals."""
        with mixed_precision(self._device):
            views = ((picture.graph, self._network.backbone(picture.pixels)) for picture in pictures)
            return [self.detect(graph, view, min_score, max_objects) for graph, view in views]

    @torch.no_grad()
    def predict(
        self, graphs: Sequence[SceneGraph], keep: Ranking | Readable | None = None
    ) -> list[SceneGraph]:
        """The same graphs with predicted relations in place of their own. Each needs its photograph."""
        predicted = []
        with mixed_precision(self._device):
            for graph in graphs:
                relations: tuple[Relation, ...] = ()
                if len(graph.objects) > 1:
                    pixels, size = photograph_of(graph)
                    width, height = graph.size or size
                    sized = replace(graph, width=width, height=height)
                    relations = self.relate(sized, self._network.backbone(pixels), keep)
                predicted.append(replace(graph, relations=relations))
        return predicted

    def detect(
        self, graph: SceneGraph, view: View, min_score: float = MIN_SCORE, max_objects: int = MAX_OBJECTS
    ) -> SceneGraph:
        """`generate` for one sized graph and the backbone's view of it."""
        assert self._network.proposer, "only a network that detects is asked to"
        assert graph.size
        view = self._network.adapt(view)
        scene = self._network(view, self._network.proposer(view)[0], self._facts)
        kept, labels, scores = scene.detections()
        boxes = (scene.boxes[kept] / view.corner).clamp(0, 1) * scores.new_tensor(2 * graph.size)
        chosen = ((scores >= min_score) & (boxes[:, 2:] - boxes[:, :2] >= 1).all(1)).nonzero()[
            :max_objects, 0
        ]
        found = zip(labels[chosen].tolist(), boxes[chosen].tolist(), scores[chosen].tolist(), strict=True)
        objects = tuple(
            SceneObject(str(number), self.config.labels[label], (x1, y1, x2, y2), score)
            for number, (label, (x1, y1, x2, y2), score) in enumerate(found)
        )
        graph = replace(graph, objects=objects)
        return replace(graph, relations=self._relations(graph, scene, kept[chosen], Ranking()))

    def relate(
        self, graph: SceneGraph, view: View, keep: Ranking | Readable | None = None
    ) -> tuple[Relation, ...]:
        """`predict` for one sized graph and the backbone's view of it. An unknown label has no facts."""
        if len(graph.objects) > _MAX_GIVEN:
            best = sorted(graph.objects, key=lambda item: -(item.score or 0))[:_MAX_GIVEN]
            graph = only_objects(graph, {item.id for item in best})
        rows = [self._rows.get(normalise(item.label), len(self._rows)) for item in graph.objects]
        labels = torch.tensor(rows, dtype=torch.long, device=self._device)
        scene = self._network(self._network.adapt(view), given_proposals(graph, view), self._facts, labels)
        return self._relations(graph, scene, torch.arange(len(rows), device=self._device), keep or Ranking())

    def _relations(
        self, graph: SceneGraph, scene: Scene, proposals: Tensor, keep: Ranking | Readable
    ) -> tuple[Relation, ...]:
        """`proposals` says which of the scene's proposals each of the graph's objects is."""
        if (count := len(proposals)) < 2:
            return ()
        pairs = all_pairs(count, self._device)
        logits = self._network.relate(scene, proposals[pairs])
        # As `choose` takes them: the chance of any relation, and then of each predicate given one.
        table = logits.new_zeros(count, count, logits.shape[1])
        table[pairs[:, 0], pairs[:, 1]] = torch.cat(
            [1 - logits.softmax(1)[:, :1], logits[:, 1:].softmax(1)], 1
        )
        return keep.choose(graph, table.flatten(0, 1).cpu()[keep.pairs(graph)], self.config)


def load_generator(
    path: Path, min_score: float | None, max_objects: int | None
) -> Callable[[Sequence[Picture]], list[SceneGraph]]:
    """What `kgctl generate` runs when a checkpoint is its only model."""
    predictor = KbGanPredictor.load(path)
    if not predictor.config.has_rpn:
        raise InputError(
            f"{path} was trained on stored boxes and finds none; add --model owlvit or --boxes SOURCE"
        )
    return partial(
        predictor.generate, min_score=min_score or MIN_SCORE, max_objects=max_objects or MAX_OBJECTS
    )
