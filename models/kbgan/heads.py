"""Predicates, labels and boxes from the refined features (equations 13 and 14). Class 0 is "none"."""

import torch
from torch import Tensor, nn
from torchvision.models.detection._utils import BoxCoder

from kgctl.models.kbgan.presets import Architecture
from kgctl.models.kbgan.regions import SUBGRAPH_GRID

BOX_CODER = BoxCoder(weights=(10.0, 10.0, 5.0, 5.0))


class ObjectHead(nn.Module):
    def __init__(self, architecture: Architecture, labels: int) -> None:
        super().__init__()
        self.prepare = nn.Sequential(nn.ReLU(), nn.Dropout(architecture.dropout))
        self.classify = nn.Linear(architecture.width, 1 + labels)
        self.regress = nn.Linear(architecture.width, 4)
        nn.init.zeros_(self.regress.weight)
        nn.init.zeros_(self.regress.bias)

    def forward(self, objects: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (N, 1 + L) and box corrections (N, 4), in `BOX_CODER`'s terms."""
        prepared = self.prepare(objects)
        return self.classify(prepared).float(), self.regress(prepared).float()


class RelationHead(nn.Module):
    """An object is a depthwise 1x1 kernel on its subgraph's map. A bottleneck and a linear layer follow.

    The bottleneck of a concatenation is the sum of one for each part. So it runs once for each object of a
    subgraph, and a pair only adds up three narrow maps.
    """

    def __init__(self, architecture: Architecture, predicates: int) -> None:
        super().__init__()
        width, narrow = architecture.width, architecture.bottleneck
        self.kernel = nn.Sequential(nn.ReLU(), nn.Linear(width, width))
        self.as_subject = nn.Linear(width, narrow, bias=False)
        self.as_object = nn.Linear(width, narrow, bias=False)
        self.context = nn.Linear(width, narrow)
        self.classify = nn.Sequential(
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(SUBGRAPH_GRID**2 * narrow, width),
            nn.ReLU(),
            nn.Dropout(architecture.dropout),
            nn.Linear(width, 1 + predicates),
        )

    def forward(self, objects: Tensor, maps: Tensor, pairs: Tensor, subgraphs: Tensor) -> Tensor:
        """Logits (P, 1 + predicates) of `pairs` (P, 2), which lie in `subgraphs` (P,)."""
        kernels = self.kernel(objects)
        used, subgraphs = subgraphs.unique(return_inverse=True)
        maps = maps.index_select(0, used).relu()

        def part(bottleneck: nn.Module, ends: Tensor) -> Tensor:
            distinct, of_pair = (subgraphs * len(objects) + ends).unique(return_inverse=True)
            own_maps = maps.index_select(0, distinct // len(objects))
            narrow: Tensor = bottleneck(own_maps * kernels.index_select(0, distinct % len(objects))[:, None])
            return narrow.index_select(0, of_pair)

        joined = part(self.as_subject, pairs[:, 0]) + part(self.as_object, pairs[:, 1])
        logits: Tensor = self.classify(joined + self.context(maps).index_select(0, subgraphs))
        return logits.float()


def all_pairs(count: int, device: torch.device) -> Tensor:
    """(N * (N - 1), 2): every ordered pair of different objects."""
    return (~torch.eye(count, dtype=torch.bool, device=device)).nonzero()
