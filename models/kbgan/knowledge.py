"""Guess each object's label, and fold its facts into its vector (equations 4 and 12)."""

import torch
from torch import Tensor, nn

from kgctl.models.kbgan.facts import EncodedFacts, FactEncoder, Knowledge
from kgctl.models.kbgan.memory import EpisodicMemory


class KnowledgeRefinement(nn.Module):
    def __init__(self, width: int, knowledge: Knowledge, word_vectors: Tensor | None = None) -> None:
        super().__init__()
        self.facts = FactEncoder(knowledge, word_vectors)
        self.guess = nn.Linear(width, len(knowledge.facts))
        self.memory = EpisodicMemory(width, knowledge)
        self.combine = nn.Linear(width + knowledge.memory_width, width)
        # Equation 12 has no shortcut. Starting from one keeps it from scrambling the objects' vectors.
        nn.init.eye_(self.combine.weight[:, :width])

    def forward(
        self, objects: Tensor, facts: EncodedFacts, labels: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The refined objects (N, D) and the guess's logits (N, L). Known `labels` overrule the guess."""
        # Detached, so that the guess's loss is no extra supervision that a model without knowledge lacks.
        logits = self.guess(objects.detach())
        memory = self.memory(objects, facts.of(logits.argmax(1) if labels is None else labels))
        return self.combine(torch.cat([objects, memory], 1)).relu(), logits
