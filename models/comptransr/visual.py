"""Visual features: a frozen vision transformer sees the photograph once, and each box pools its patches."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torchvision.ops import roi_align
from tqdm import tqdm
from transformers import AutoImageProcessor, AutoModel

from kgctl.errors import InputError
from kgctl.loaders.photographs import Photograph, UnreadableError, read_photograph
from kgctl.models.devices import best_device, mixed_precision
from kgctl.models.pretrained import load_pretrained
from kgctl.records import SceneGraph

_SIDE = 224
_BATCH_SIZE = 8


class RegionEncoder:
    def __init__(self, name: str) -> None:
        self._device = best_device()
        self._processor = load_pretrained(AutoImageProcessor, name)
        self._model = load_pretrained(AutoModel, name, use_safetensors=True).to(self._device).eval()
        if not hasattr(self._model.config, "patch_size"):
            raise InputError(f"{name} is not a plain vision transformer, such as DINOv2 or ViT")
        self.width: int = self._model.config.hidden_size

    def encode(self, graphs: Sequence[SceneGraph]) -> list[Tensor]:
        """(objects, width) for each graph, on the CPU."""
        starts = tqdm(
            range(0, len(graphs), _BATCH_SIZE), "Reading photographs", unit="batch", delay=2, disable=None
        )
        return [rows for start in starts for rows in self._encode_batch(graphs[start : start + _BATCH_SIZE])]

    @torch.no_grad()
    def _encode_batch(self, graphs: Sequence[SceneGraph]) -> tuple[Tensor, ...]:
        pictures = [photograph_of(graph) for graph in graphs]
        pixels = self._processor(
            [picture.pixels.resize((_SIDE, _SIDE)) for picture in pictures],
            do_resize=False,
            do_center_crop=False,
            return_tensors="pt",
        )["pixel_values"]
        with mixed_precision(self._device):
            tokens = self._model(pixels.to(self._device)).last_hidden_state
        grid = _SIDE // self._model.config.patch_size
        patches = tokens[:, -grid * grid :].float().cpu().transpose(1, 2).unflatten(2, (grid, grid))
        boxes = [
            grid
            * torch.tensor([item.box for item in graph.objects])
            / torch.tensor(2 * (graph.size or picture.size))
            for graph, picture in zip(graphs, pictures, strict=True)
        ]
        pooled = roi_align(patches, boxes, output_size=1, aligned=True).flatten(1)
        return torch.layer_norm(pooled, [self.width]).split_with_sizes([len(rows) for rows in boxes])


def photograph_of(graph: SceneGraph) -> Photograph:
    if graph.path is None:
        raise InputError(
            f"A visual model needs photographs, and {graph.image} has none: ingest with --photos"
        )
    try:
        return read_photograph(Path(graph.path))
    except UnreadableError as error:
        raise InputError(f"Cannot read the photograph of {graph.image}: {error}") from error
