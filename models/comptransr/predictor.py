"""Relations for graphs that have only objects, from a CompTransR checkpoint."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import torch
from msgspec.structs import replace
from torch import Tensor

from kgctl.errors import InputError
from kgctl.models.checkpoints import SHIPPED_CHECKPOINT, Checkpoint, load_checkpoint
from kgctl.models.comptransr.batches import Scene, SceneEncoder
from kgctl.models.comptransr.network import CHECKPOINT_KIND, CompTransR, Config
from kgctl.models.comptransr.selection import Ranking, Readable
from kgctl.models.devices import best_device, mixed_precision
from kgctl.records import SceneGraph

_PAIRS_PER_PASS = 4096


class RelationPredictor:
    def __init__(self, checkpoint: Checkpoint[Config]) -> None:
        self.config = checkpoint.config
        self.training_images = checkpoint.training_images
        self._device = best_device()
        self._model = CompTransR(self.config).to(self._device).eval()
        try:
            self._model.load_state_dict(checkpoint.tensors)
        except RuntimeError as error:
            raise InputError("The checkpoint's weights do not fit its configuration") from error
        with_facts = self.config.knowledge.facts if self.config.knowledge else ()
        self._encoder = SceneEncoder(self.config.text_model, self.config.visual_model, with_facts)

    @classmethod
    def load(cls, path: str | Path | None = None) -> Self:
        """Open a checkpoint; by default the shipped one, which was trained on Visual Genome."""
        return cls(load_checkpoint(Path(path or SHIPPED_CHECKPOINT), CHECKPOINT_KIND, Config))

    def predict(
        self, graphs: Sequence[SceneGraph], keep: Readable | Ranking | None = None
    ) -> list[SceneGraph]:
        """The same graphs with predicted relations, best first, in place of their own.

        `keep` is `Readable()` by default. Labels may be any words, and no picture size is needed.
        """
        keep = keep or Readable()
        filled = [graph for graph in graphs if graph.objects]
        probabilities = self._probabilities(self._encoder.encode(filled), map(keep.pairs, filled))
        return [
            replace(
                graph, relations=keep.choose(graph, next(probabilities), self.config) if graph.objects else ()
            )
            for graph in graphs
        ]

    def _probabilities(self, scenes: list[Scene], pairs: Iterable[Tensor]) -> Iterator[Tensor]:
        """(pairs, 1 + predicates) for each scene. Small scenes share a pass; a large one takes several."""
        waiting: list[Scene] = []
        rows: list[Tensor] = []
        offset = 0
        for position, (scene, wanted) in enumerate(zip(scenes, pairs, strict=True), 1):
            waiting.append(scene)
            rows.append(wanted + offset)
            offset += len(scene.boxes) ** 2
            if offset >= _PAIRS_PER_PASS or position == len(scenes):
                yield from self._run(waiting, torch.cat(rows)).split_with_sizes(list(map(len, rows)))
                waiting, rows, offset = [], [], 0

    @torch.no_grad()
    def _run(self, scenes: list[Scene], rows: Tensor) -> Tensor:
        batch = self._encoder.batch(scenes).to(self._device)
        parts = map(batch.select, torch.split(rows, _PAIRS_PER_PASS))
        with mixed_precision(self._device):
            return torch.cat([self._model(part).sigmoid().mean(0).cpu() for part in parts])
