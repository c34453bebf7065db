"""Which relations to keep. Each way names the `pairs` that it needs, and `choose`s by their probabilities."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import torch
from torch import Tensor

from kgctl.models.comptransr.batches import related_rows
from kgctl.records import Relation, SceneGraph

_FILLER = re.compile(r"^be (?=\S)| (an?|the)$")
_NEAR_BEST = 0.8


class Predicates(Protocol):
    """The part of a relation model's configuration that names its columns."""

    @property
    def predicates(self) -> tuple[str, ...]: ...
    @property
    def predicate_counts(self) -> tuple[int, ...]: ...


@dataclass(frozen=True)
class Ranking:
    """The `top` best guesses however unsure, for measuring recall."""

    top: int = 100
    per_pair: int = 1
    balance: float = 0.0
    """Above 0, rare predicates are favoured: recall is traded for mean recall."""
    given_pairs: bool = False
    """Name only the pairs that the graph already relates, as in predicate detection."""

    def pairs(self, graph: SceneGraph) -> Tensor:
        if self.given_pairs:
            return torch.tensor(sorted(set(related_rows(graph))), dtype=torch.long)
        return (1 - torch.eye(len(graph.objects))).flatten().nonzero()[:, 0]

    def choose(self, graph: SceneGraph, probabilities: Tensor, config: Predicates) -> tuple[Relation, ...]:
        scores = probabilities[:, 1:] * _rarity_weights(config.predicate_counts, self.balance)
        if not self.given_pairs:
            scores = scores * probabilities[:, :1]
        rows = self.pairs(graph)
        scores, columns = scores.topk(min(self.per_pair, len(config.predicates)))
        weighted = (scores * _object_confidence(graph)[rows, None]).flatten()
        best = weighted.topk(min(self.top, len(weighted))).indices
        pairs = rows[best // scores.shape[1]]
        chosen = zip(
            pairs.tolist(), columns.flatten()[best].tolist(), scores.flatten()[best].tolist(), strict=True
        )
        return tuple(_relation(graph, row, config.predicates[column], score) for row, column, score in chosen)


@dataclass(frozen=True)
class Readable:
    """What a person would say: one relation for each two objects that are probably related.

    The score is the probability that an annotator would relate them.
    """

    min_score: float = 0.12
    top: int = 30
    balance: float = 0.05

    def pairs(self, graph: SceneGraph) -> Tensor:
        return torch.arange(len(graph.objects) ** 2)

    def choose(self, graph: SceneGraph, probabilities: Tensor, config: Predicates) -> tuple[Relation, ...]:
        count = len(graph.objects)
        names, wordings = _plain_predicates(config.predicates)
        counts = (torch.tensor(config.predicate_counts).float() @ wordings).tolist()
        directed = probabilities[:, 0].view(count, count)
        # "Man wears shirt" and "shirt on man" are one fact: either counts, and the likelier is stated.
        either = (1 - (1 - directed) * (1 - directed.T)).fill_diagonal_(0)
        stated = (directed > directed.T) | (directed == directed.T).triu(1)
        # A bottle and a cup that are each surely on the table are probably not on each other.
        best = either.amax(1)
        stated &= either >= (_NEAR_BEST * torch.minimum(best[:, None], best)).clamp(min=self.min_score)
        either, rows = either.flatten(), stated.flatten().nonzero()[:, 0]
        rows = rows[(either * _object_confidence(graph))[rows].argsort(descending=True)[: self.top]]
        weights = _rarity_weights(tuple(counts), self.balance)
        columns = (probabilities[rows, 1:] @ wordings * weights).argmax(1)
        chosen = zip(rows.tolist(), columns.tolist(), either[rows].tolist(), strict=True)
        return tuple(_relation(graph, row, names[column], score) for row, column, score in chosen)


@cache
def _rarity_weights(counts: tuple[float, ...], balance: float) -> Tensor:
    """What a hit on each predicate adds to recall + `balance` * mean recall, scaled to at most 1."""
    shares = torch.tensor(counts) / sum(counts)
    weights = 1 + balance / (len(counts) * shares.clamp(min=0.002))
    return weights / weights.max()


@cache
def _plain_predicates(predicates: tuple[str, ...]) -> tuple[list[str], Tensor]:
    """Names without fillers ("be on" and "on a" are "on"), and the matrix that sums wordings into them."""
    plain = [_FILLER.sub("", predicate) for predicate in predicates]
    names = list(dict.fromkeys(plain))
    return names, torch.eye(len(names))[[names.index(name) for name in plain]]


def _object_confidence(graph: SceneGraph) -> Tensor:
    scores = torch.tensor([1.0 if item.score is None else item.score for item in graph.objects])
    return scores.outer(scores).flatten()


def _relation(graph: SceneGraph, row: int, predicate: str, score: float) -> Relation:
    subject, target = divmod(row, len(graph.objects))
    return Relation(graph.objects[subject].id, predicate, graph.objects[target].id, score)
