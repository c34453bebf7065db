"""Facts as vectors: word embeddings and a bidirectional GRU (equation 5)."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn.functional import normalize, pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from kgctl.loaders.glove import read_glove

Facts = Mapping[str, Sequence[str]]
"""Each label's facts as sentences, best first."""


class Knowledge(Struct, frozen=True):
    """The facts and the sizes of the knowledge module. A checkpoint holds it, and so needs no database."""

    facts: dict[str, tuple[str, ...]]
    word_width: int
    fact_width: int
    memory_width: int
    passes: int = 2


class EncodedFacts(NamedTuple):
    vectors: Tensor
    """(rows, K, memory width)."""
    present: Tensor
    """(rows, K); false where a label has fewer than K facts."""

    def of(self, labels: Tensor) -> "EncodedFacts":
        """The rows of these labels. Any number past the last label stands for one without facts."""
        rows = labels.clamp(max=len(self.present) - 1)
        return EncodedFacts(self.vectors.index_select(0, rows), self.present[rows])


class FactEncoder(nn.Module):
    """Encodes every label's facts in one pass, however many objects will then look them up."""

    tokens: Tensor
    present: Tensor

    def __init__(self, knowledge: Knowledge, word_vectors: Tensor | None = None) -> None:
        super().__init__()
        row = {word: position for position, word in enumerate(words_of(knowledge.facts))}
        sentences = [
            torch.tensor([row[word] for word in fact.split()])
            for facts in knowledge.facts.values()
            for fact in facts
        ]
        counts = torch.tensor([*map(len, knowledge.facts.values()), 0])
        self._lengths = torch.tensor([len(sentence) for sentence in sentences])
        self.register_buffer("tokens", pad_sequence(sentences, batch_first=True), persistent=False)
        self.register_buffer("present", torch.arange(int(counts.max())) < counts[:, None], persistent=False)
        self.embedding = nn.Embedding(len(row), knowledge.word_width)
        if word_vectors is not None:
            self.embedding.weight.data.copy_(word_vectors)
        self.gru = nn.GRU(knowledge.word_width, knowledge.fact_width, batch_first=True, bidirectional=True)
        # Equation 7 multiplies facts by the memory, so the two need one width.
        self.project = nn.Linear(2 * knowledge.fact_width, knowledge.memory_width)

    def forward(self) -> EncodedFacts:
        """L + 1 rows, of which the last is empty."""
        words = self.embedding(self.tokens)
        _, last = self.gru(pack_padded_sequence(words, self._lengths, batch_first=True, enforce_sorted=False))
        facts = self.project(torch.cat([last[0], last[1]], 1))
        table = facts.new_zeros(*self.present.shape, facts.shape[1])
        return EncodedFacts(table.index_put((self.present,), facts), self.present)


def words_of(facts: Facts) -> list[str]:
    return sorted({word for of_label in facts.values() for fact in of_label for word in fact.split()})


def pretrained_words(facts: Facts, width: int, glove: Path | None = None) -> Tensor:
    """(words, width), from a GloVe file or else the sentence encoder. Words not in the file start at 0."""
    words = words_of(facts)
    if glove:
        known = read_glove(glove, words)
        missing = [0.0] * len(next(iter(known.values())))
        vectors = torch.tensor([known.get(word, missing) for word in words])
    else:
        from kgctl.models.text import TextEncoder

        vectors = TextEncoder().encode(words)
    if vectors.shape[1] != width:
        centred = vectors - vectors.mean(0)
        axes = torch.linalg.svd(centred, full_matrices=False).Vh[:width]
        vectors = pad(centred @ axes.T, (0, width - len(axes)))
    return normalize(vectors, dim=1) * math.sqrt(width)
