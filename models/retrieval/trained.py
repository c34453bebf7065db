"""A trained retriever and its checkpoint."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors.torch import save
from torch import Tensor

from kgctl.errors import InputError
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint
from kgctl.models.retrieval.graph_networks import GraphInputs
from kgctl.models.retrieval.joint import Config, JointEmbedding, discount_hubs
from kgctl.models.retrieval.text_cache import CachedText
from kgctl.records import SceneGraph

KIND = "retrieval"
_BATCH_SIZE = 256

Inputs = Callable[[Sequence[int]], Any]
"""Gives the image encoder's batch for some positions in a list of graphs."""


class TrainedRetriever:
    """`banks` holds embedded training `images` and `captions` for the hub correction, or nothing."""

    slot = "model"

    def __init__(
        self,
        config: Config,
        model: JointEmbedding,
        banks: dict[str, Tensor],
        training_images: Iterable[str],
        text: CachedText,
    ) -> None:
        self.config = config
        self.training_images = frozenset(training_images)
        self._model = model.eval()
        self._banks = banks
        self.text = text
        self._tensors = model.state_dict() | {f"bank.{side}": bank for side, bank in banks.items()}
        self.fingerprint = hashlib.sha256(msgspec.json.encode(config) + save(self._tensors)).hexdigest()

    @classmethod
    def load(cls, path: Path, cache: Path) -> "TrainedRetriever":
        checkpoint = load_checkpoint(path, KIND, Config)
        config, tensors = checkpoint.config, checkpoint.tensors
        banks = {name[5:]: tensors.pop(name) for name in ("bank.images", "bank.captions") if name in tensors}
        model = JointEmbedding(config, torch.zeros(config.width))
        try:
            model.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"{path} is damaged: its weights do not fit its configuration") from error
        return cls(config, model, banks, checkpoint.training_images, CachedText(cache, config.text_model))

    def save(self, path: Path) -> None:
        save_checkpoint(path, KIND, self._tensors, self.config, self.training_images)

    @torch.no_grad()
    def embed_graphs(self, graphs: Sequence[SceneGraph]) -> Tensor:
        vectors = embed_all(self._model, self._prepare(graphs), range(len(graphs)))
        return discount_hubs(vectors, self._banks["captions"].float(), "image") if self._banks else vectors

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        vectors = self._model.captions(self.text.encode(texts))
        return discount_hubs(vectors, self._banks["images"].float(), "caption") if self._banks else vectors

    @cached_property
    def _prepare(self) -> Callable[[Sequence[SceneGraph]], Inputs]:
        return preparer(self.config.cnn, self.text)


def preparer(cnn: str | None, text: CachedText) -> Callable[[Sequence[SceneGraph]], Inputs]:
    """What turns records into the image encoder's inputs: their graphs, or with `cnn` their photographs."""
    if cnn is None:
        return lambda graphs: GraphInputs(graphs, text)
    from kgctl.models.retrieval.cnn import FrozenCnn  # importing transformers takes seconds

    return FrozenCnn(cnn).inputs


def embed_all(model: JointEmbedding, inputs: Inputs, positions: Sequence[int]) -> Tensor:
    starts = range(0, len(positions), _BATCH_SIZE)
    return torch.cat([model.images(inputs(positions[start : start + _BATCH_SIZE])) for start in starts])
