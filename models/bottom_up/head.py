"""Anderson et al.'s attribute head: a region's features beside its class, then a hidden layer."""

from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from kgctl.errors import InputError
from kgctl.models.checkpoints import load_checkpoint
from kgctl.models.detection.owlvit import Regions
from kgctl.models.recipe import BOTTOM_UP

_MAX_ATTRIBUTES = 3


class HeadConfig(msgspec.Struct, frozen=True):
    objects: tuple[str, ...]
    attributes: tuple[str, ...]
    feature_width: int
    label_width: int
    hidden_width: int = 512
    min_logit: float = 0.0
    """Annotators leave most true attributes out, so training finds the cut that gives the best F1."""


class AttributeHead(nn.Module):
    """The class comes as its text embedding, so a label that training never saw is still understood."""

    def __init__(self, config: HeadConfig) -> None:
        super().__init__()
        self.config = config
        self.region = nn.Sequential(nn.LayerNorm(config.feature_width), nn.Dropout(0.1))
        self.label = nn.LayerNorm(config.label_width)
        self.classify = nn.Sequential(
            nn.Linear(config.feature_width + config.label_width, config.hidden_width),
            nn.GELU(),
            nn.Linear(config.hidden_width, len(config.attributes)),
        )

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        """(N, attributes) logits, one for each attribute on its own."""
        logits: Tensor = self.classify(torch.cat([self.region(features), self.label(labels)], dim=1))
        return logits

    def candidates(self, features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the indices of each object's likeliest few attributes."""
        logits, indices = self(features, labels).topk(min(_MAX_ATTRIBUTES, len(self.config.attributes)))
        return logits, indices

    @torch.no_grad()
    def attributes(self, regions: Regions, labels: Tensor) -> list[tuple[str, ...]]:
        return [
            tuple(
                self.config.attributes[index] for index in indices[logits >= self.config.min_logit].tolist()
            )
            for logits, indices in zip(*self.candidates(regions.features, labels), strict=True)
        ]


def load_head(path: Path) -> AttributeHead:
    checkpoint = load_checkpoint(path, BOTTOM_UP, HeadConfig)
    head = AttributeHead(checkpoint.config)
    try:
        head.load_state_dict(checkpoint.tensors)
    except RuntimeError as error:
        raise InputError(f"{path}: the weights do not fit the configuration") from error
    return head.eval()
