"""The network: entities become heads and tails, whose differences in several subspaces are summed."""

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, silu

from kgctl.models.comptransr.batches import Batch
from kgctl.models.comptransr.geometry import BOX_FEATURES, PAIR_FEATURES, box_features
from kgctl.models.kbgan.facts import FactEncoder, Knowledge
from kgctl.models.kbgan.memory import EpisodicMemory

CHECKPOINT_KIND = "comptransr"

# Any one predicate is unlikely on any one pair; starting there saves the first epoch.
_INITIAL_LOGIT = -4.0


class Config(msgspec.Struct, frozen=True):
    """All that is needed to rebuild the network and its inputs."""

    predicates: tuple[str, ...]
    predicate_counts: tuple[int, ...]
    text_model: str
    text_width: int
    visual_model: str | None = None
    visual_width: int = 0
    width: int = 128
    subspaces: int = 4
    subspace_width: int = 64
    members: int = 3
    dropout: float = 0.25
    knowledge: Knowledge | None = None


class CompTransR(nn.Module):
    """A few small networks that are trained side by side. Their mean beats one large network."""

    def __init__(self, config: Config, word_vectors: Tensor | None = None) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member(config) for _ in range(config.members))
        self.facts = FactEncoder(config.knowledge, word_vectors) if config.knowledge else None
        if config.knowledge:
            self.memory = EpisodicMemory(
                config.text_width + config.visual_width + BOX_FEATURES, config.knowledge
            )

    def forward(self, batch: Batch) -> Tensor:
        """Logits (members, pairs, 1 + predicates).

        Column 0 is "related" against "no relation". The others say, each on its own, whether a predicate
        holds given that the pair is related: a pair can have several.
        """
        entities = torch.cat([batch.appearance, box_features(batch.boxes)], 1)
        if self.facts:  # each member's first layer is then KB-GAN's equation 12
            entities = torch.cat([entities, self.memory(entities, self.facts().of(batch.labels))], 1)
        return torch.stack([member(entities, batch) for member in self.members]).float()


class _Member(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, spaces = config.width, (config.subspaces, config.subspace_width)
        self.dropout = nn.Dropout(config.dropout)
        memory_width = config.knowledge.memory_width if config.knowledge else 0
        self.entity = nn.Linear(config.text_width + config.visual_width + BOX_FEATURES + memory_width, width)
        self.head = nn.Linear(width, width)
        self.tail = nn.Linear(width, width)
        self.placement = nn.Sequential(
            nn.Linear(PAIR_FEATURES, width), nn.GELU(), nn.Linear(width, 2 * width)
        )
        self.project = nn.Sequential(nn.Linear(width, spaces[0] * spaces[1]), nn.Unflatten(1, spaces))
        self.gate = nn.Sequential(nn.Linear(width, spaces[0] * spaces[1]), nn.Unflatten(1, spaces))
        self.classify = nn.Linear(config.subspace_width, 1 + len(config.predicates))
        nn.init.constant_(self.classify.bias, _INITIAL_LOGIT)

    def forward(self, features: Tensor, batch: Batch) -> Tensor:
        entities = self.dropout(gelu(self.entity(features)))
        head_place, tail_place = self.placement(batch.placement).chunk(2, 1)
        heads = gelu(self.head(entities)[batch.subjects] + head_place)
        tails = gelu(self.tail(entities)[batch.objects] + tail_place)
        translations = self.project(self.dropout(tails - heads))  # r = t - h in every subspace
        # Without the gate, a sum of linear subspaces would collapse into a single one.
        relation = (translations * silu(self.gate(self.dropout(tails + heads)))).sum(1)
        logits: Tensor = self.classify(self.dropout(relation))
        return logits
