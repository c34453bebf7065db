"""Train a retriever on graphs, or photographs, and their captions."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from kgctl.errors import InputError, KgctlError
from kgctl.models.retrieval.dataset import Split
from kgctl.models.retrieval.joint import Config, JointEmbedding, Recipe
from kgctl.models.retrieval.losses import contrastive, max_of_hinges
from kgctl.models.retrieval.text_cache import CachedText
from kgctl.models.retrieval.trained import TrainedRetriever, embed_all, preparer
from kgctl.models.training import Epoch, Schedule, fit


class _Plan(NamedTuple):
    loss: Callable[[Tensor, Tensor], Tensor]
    epochs: int
    batch_size: int
    learning_rate: float


_PLANS = {"default": _Plan(contrastive, 12, 128, 3e-3), "paper": _Plan(max_of_hinges, 12, 32, 2e-3)}
_FEWEST_STEPS = 16  # an epoch of a small set is cut into smaller batches, or it would learn next to nothing
_SMALLEST_BATCH = 8
_BANK_SIZE = 4096
_COLLAPSED = 1e-5


class Trainer:
    """Prepares the inputs once, for any number of seeds."""

    def __init__(self, train: Split, val: Split | None, text: CachedText, cnn: str | None = None) -> None:
        if len(set(train.graph_owners)) < 2:
            raise InputError("retrieval needs at least two captioned images to train on")
        self.train, self.val, self._text, self._cnn = train, val, text, cnn
        graphs = train.graphs + (val.graphs if val else [])
        self.image_keys = frozenset(key for graph in graphs for key in graph.image_keys)
        self._inputs = preparer(cnn, text)(graphs)
        self._captions = text.encode(train.captions)
        self._val_captions = text.encode(val.captions if val else [])
        self._captions_of = defaultdict(list)
        for row, owner in enumerate(train.caption_owners):
            self._captions_of[owner].append(row)

    def run(
        self, recipe: Recipe, seed: int, epochs: int | None = None, state_path: Path | None = None
    ) -> tuple[TrainedRetriever, list[Epoch]]:
        if recipe not in _PLANS:
            raise InputError(f"there is no recipe {recipe!r}; choose from {', '.join(_PLANS)}")
        if epochs is not None and epochs < 1:
            raise InputError("there must be at least one epoch")
        plan = _PLANS[recipe]
        count = len(self.train.graphs)
        cnn_width = self._inputs([0]).shape[1] if self._cnn else 0
        config = Config(recipe, self._text.name, self._captions.shape[1], self._cnn, cnn_width)
        batch_size = min(plan.batch_size, max(_SMALLEST_BATCH, count // _FEWEST_STEPS))
        model, history = fit(
            lambda: JointEmbedding(config, self._captions.mean(0)),
            range(count),
            lambda model, positions: plan.loss(*self._scores(model, positions)),
            Schedule(epochs or plan.epochs, batch_size, plan.learning_rate, weight_decay=0.05, seed=seed),
            validate=self._validate if self.val else None,
            state_path=state_path,
            identity=[config, self.train, self.val] if state_path else None,
            device=torch.device("cpu"),  # DGL's wheels have no other
        )
        banks = self._banks(model)
        if min(bank.std(0).max() for bank in banks.values()) < _COLLAPSED:
            raise KgctlError(
                f"training collapsed at a loss of {history[-1].loss:.3f}: all images, or all captions, "
                "have one embedding; check that they differ"
            )
        kept = {side: bank.half() for side, bank in banks.items() if recipe == "default"}
        return TrainedRetriever(config, model, kept, self.image_keys, self._text), history

    def _scores(self, model: JointEmbedding, positions: list[int]) -> tuple[Tensor, Tensor]:
        """The scores of some images with all their captions, and which of those pairs are true."""
        owners = [self.train.graph_owners[position] for position in positions]
        rows = [row for owner in dict.fromkeys(owners) for row in self._captions_of[owner]]
        caption_owners = torch.tensor([self.train.caption_owners[row] for row in rows])
        scores = model.images(self._inputs(positions)) @ model.captions(self._captions[rows]).T
        return scores, torch.tensor(owners)[:, None] == caption_owners

    def _validate(self, model: JointEmbedding) -> float:
        assert self.val
        first = len(self.train.graphs)
        images = embed_all(model, self._inputs, range(first, first + len(self.val.graphs)))
        return self.val.score(images, model.captions(self._val_captions)).rsum

    @torch.no_grad()
    def _banks(self, model: JointEmbedding) -> dict[str, Tensor]:
        """Embeddings of a sample of the training set, which is the same for every seed."""
        images, captions = (
            torch.randperm(count, generator=torch.Generator().manual_seed(0))[:_BANK_SIZE].tolist()
            for count in (len(self.train.graphs), len(self._captions))
        )
        return {
            "images": embed_all(model, self._inputs, images),
            "captions": model.captions(self._captions[captions]),
        }
