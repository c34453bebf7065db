"""The paper's CNN row: a pretrained ResNet that looks at the photographs instead of their graphs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoImageProcessor, AutoModel

from kgctl.errors import InputError
from kgctl.loaders.photographs import UnreadableError, read_photograph
from kgctl.models.devices import best_device
from kgctl.models.pretrained import load_pretrained
from kgctl.records import SceneGraph

_BATCH_SIZE = 16


class FrozenCnn:
    def __init__(self, name: str) -> None:
        self._device = best_device()
        self._processor = load_pretrained(AutoImageProcessor, name)
        self._model = load_pretrained(AutoModel, name, use_safetensors=True).to(self._device).eval()

    def inputs(self, graphs: Sequence[SceneGraph]) -> Callable[[Sequence[int]], Tensor]:
        """Look at each graph's photograph once, and return what picks rows of the pooled features."""
        if lacking := [graph.image for graph in graphs if graph.path is None]:
            raise InputError(
                f"the CNN needs photographs, and {len(lacking):,} images have none (such as {lacking[0]}); "
                "ingest with --photos, or leave them out with --images"
            )
        starts = range(0, len(graphs), _BATCH_SIZE)
        features = torch.cat([self._features(graphs[start : start + _BATCH_SIZE]) for start in starts])
        return lambda positions: features[list(positions)]

    @torch.no_grad()
    def _features(self, graphs: Sequence[SceneGraph]) -> Tensor:
        pixels = self._processor([_pixels(graph) for graph in graphs], return_tensors="pt").to(self._device)
        return normalize(self._model(**pixels).pooler_output.flatten(1)).cpu()


def _pixels(graph: SceneGraph) -> Image:
    try:
        return read_photograph(Path(str(graph.path))).pixels
    except UnreadableError as error:
        raise InputError(f"cannot read {graph.path}, the photograph of {graph.image}: {error}") from error
