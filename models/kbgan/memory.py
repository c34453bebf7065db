"""The episodic memory, which picks out the facts that matter to an object (equations 6 to 11)."""

import torch
from torch import Tensor, nn

from kgctl.models.kbgan.attention import masked_softmax
from kgctl.models.kbgan.facts import EncodedFacts, Knowledge


class EpisodicMemory(nn.Module):
    def __init__(self, object_width: int, knowledge: Knowledge) -> None:
        super().__init__()
        width = knowledge.memory_width
        self.passes = knowledge.passes
        self.question = nn.Linear(object_width, width)
        self.attend = nn.Sequential(nn.Linear(4 * width, width), nn.Tanh(), nn.Linear(width, 1))
        self.gru = nn.GRUCell(width, width)
        self.update = nn.Linear(3 * width, width)

    def forward(self, objects: Tensor, facts: EncodedFacts) -> Tensor:
        """(N, memory width), from objects (N, object width) and each one's facts (N, K, memory width)."""
        question: Tensor = self.question(objects).tanh()  # (6)
        memory = question
        for _ in range(self.passes):
            episode = self._episode(facts.vectors, self._gates(facts, question[:, None], memory[:, None]))
            memory = self.update(torch.cat([memory, episode, question], 1)).relu()  # (11)
        return memory

    def _gates(self, facts: EncodedFacts, question: Tensor, memory: Tensor) -> Tensor:
        """(N, K), equations 7 and 8."""
        each = facts.vectors
        meetings = [each * question, each * memory, (each - question).abs(), (each - memory).abs()]
        return masked_softmax(self.attend(torch.cat(meetings, 2))[..., 0], facts.present)

    def _episode(self, facts: Tensor, gates: Tensor) -> Tensor:
        """The attention GRU's last state (9 and 10). An absent fact has gate 0, so it changes nothing."""
        state = torch.zeros_like(facts[:, 0])
        for fact, gate in zip(facts.unbind(1), gates[..., None].unbind(1), strict=True):
            state = gate * self.gru(fact, state) + (1 - gate) * state
        return state
