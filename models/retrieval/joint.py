"""The joint space: an image encoder, a projection of frozen caption embeddings, and the hub correction."""

import math
from typing import Any, Literal

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, normalize

from kgctl.models.retrieval.graph_networks import GatedGcn, PaperGcn
from kgctl.models.retrieval.losses import TEMPERATURE

Recipe = Literal["default", "paper"]

_CAPTION_SHIFT = 0.4


class Config(msgspec.Struct, frozen=True):
    recipe: Recipe
    text_model: str
    width: int
    cnn: str | None = None
    """The frozen network that looks at the photographs, where the graphs are not used."""
    cnn_width: int = 0


class JointEmbedding(nn.Module):
    caption_mean: Tensor

    def __init__(self, config: Config, caption_mean: Tensor) -> None:
        super().__init__()
        self._is_paper = config.recipe == "paper"
        self.image_encoder: nn.Module
        if config.cnn:
            self.image_encoder = nn.Linear(config.cnn_width, config.width)
        else:
            self.image_encoder = (PaperGcn if self._is_paper else GatedGcn)(config.width)
        self.caption_projection = nn.Linear(config.width, config.width)
        self.register_buffer("caption_mean", caption_mean)
        if not self._is_paper:
            for parameter in self.caption_projection.parameters():
                nn.init.zeros_(parameter)

    def images(self, batch: Any) -> Tensor:
        return normalize(self.image_encoder(batch))

    def captions(self, frozen: Tensor) -> Tensor:
        if self._is_paper:
            return normalize(self.caption_projection(frozen))
        centred = dropout(normalize(frozen - self.caption_mean), 0.1, self.training)
        return normalize(centred + _CAPTION_SHIFT * self.caption_projection(centred))


def discount_hubs(vectors: Tensor, others: Tensor, side: Literal["image", "caption"]) -> Tensor:
    """Extend unit vectors by four numbers, so that a pair's score loses both members' popularity.

    A vague caption is near every image, and a typical image near every caption. Popularity is the soft
    maximum of a vector's scores with `others`, training examples of the other side. The results are unit
    vectors again, whose inner product is (score - both popularities) / 3, so a vector index ranks by it.
    """
    soft_maxima = [(part @ others.T / TEMPERATURE).logsumexp(1) for part in torch.split(vectors, 1024)]
    popularity = (torch.cat(soft_maxima) - math.log(len(others))) * TEMPERATURE
    padding = (1 - popularity**2).clamp(min=0).sqrt()
    one, zero = torch.ones_like(padding), torch.zeros_like(padding)
    extra = [-popularity, one, padding, zero] if side == "image" else [one, -popularity, zero, padding]
    return torch.cat([vectors, torch.stack(extra, 1)], 1) / math.sqrt(3)
