"""Retrieval without training: a graph is embedded by what it says in its own words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from kgctl.models.retrieval.layout import unit_boxes
from kgctl.models.retrieval.text_cache import CachedText
from kgctl.records import SceneGraph, normalise

_RECIPE_VERSION = 1  # raise it with any change that moves the vectors: stored ones are then made again
_LISTED_OBJECTS = 12
_MOST_PHRASES = 64
_TRIPLES_WEIGHT = 0.4
_GENERIC_PHRASES = ("a photo", "a picture of something", "an object", "a thing")
_GENERIC_SHARE_REMOVED = 0.7


class Phrases(NamedTuple):
    """Distinct phrases and their weights, the heaviest first. Large and confident things weigh more."""

    objects: dict[str, float]
    triples: dict[str, float]


class WordsRetriever:
    """Sums three embeddings: the objects as one list, the objects one by one, and the triples."""

    slot = "words"
    training_images = frozenset[str]()

    def __init__(self, text: CachedText) -> None:
        self.text = text
        self.fingerprint = f"words {_RECIPE_VERSION} {text.name}"

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        return self.text.encode(texts)

    def embed_graphs(self, graphs: Sequence[SceneGraph]) -> Tensor:
        said = [phrases(graph) for graph in graphs]
        lists = [{", ".join([*objects][:_LISTED_OBJECTS]): 1.0} if objects else {} for objects, _ in said]
        vectors = (
            self._mix(lists)
            + self._mix([{f"a {name}": weight for name, weight in objects.items()} for objects, _ in said])
            + self._mix([triples for _, triples in said]) * _TRIPLES_WEIGHT
        )
        # What all short phrases have in common would otherwise favour the vaguest captions.
        generic = normalize(self.text.encode(_GENERIC_PHRASES).mean(0), dim=0)
        return normalize(vectors - _GENERIC_SHARE_REMOVED * torch.outer(vectors @ generic, generic))

    def _mix(self, bags: list[dict[str, float]]) -> Tensor:
        """One unit vector per bag of weighted phrases. The root keeps a crowd from drowning the rest."""
        texts = [text for bag in bags for text in bag]
        row = {text: position for position, text in enumerate(dict.fromkeys(["", *texts]))}
        sizes = torch.tensor([len(bag) for bag in bags], dtype=torch.long)
        sums = embedding_bag(
            torch.tensor([row[text] for text in texts], dtype=torch.long),
            self.text.encode([*row]),
            sizes.cumsum(0) - sizes,
            mode="sum",
            per_sample_weights=torch.tensor([weight for bag in bags for weight in bag.values()]).sqrt(),
        )
        return normalize(sums)


def phrases(graph: SceneGraph) -> Phrases:
    boxes = unit_boxes(graph)
    sides = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1)).tolist()
    objects: dict[str, float] = defaultdict(float)
    triples: dict[str, float] = defaultdict(float)
    name_of, weight_of = {}, {}
    for thing, side in zip(graph.objects, sides, strict=True):
        name_of[thing.id] = normalise(" ".join((*thing.attributes, thing.label)))
        weight_of[thing.id] = side * _confidence(thing.score)
        for name in dict.fromkeys([name_of[thing.id], *map(normalise, thing.other_labels)]):
            objects[name] += weight_of[thing.id]
    for relation in graph.relations:
        ends = relation.subject, relation.object
        triple = f"{name_of[ends[0]]} {normalise(relation.predicate)} {name_of[ends[1]]}"
        triples[triple] += min(weight_of[end] for end in ends) * _confidence(relation.score)
    return Phrases(_heaviest(objects), _heaviest(triples))


def _confidence(score: float | None) -> float:
    """A score as a weight. An annotation, which has none, counts in full; a logit is never negative."""
    return 1.0 if score is None else min(max(score, 0.01), 1.0)


def best_phrases(text: CachedText, query: str, graphs: Sequence[SceneGraph], count: int) -> list[list[str]]:
    """For each graph, the triples nearest to `query` in meaning. An object in no triple stands alone."""
    candidates = [
        [*triples, *(name for name in objects if not any(f" {name} " in f" {t} " for t in triples))]
        for objects, triples in map(phrases, graphs)
    ]
    texts = [query, *(phrase for own in candidates for phrase in own)]
    vectors = text.encode(texts)
    distance = dict(zip(texts, (-vectors @ vectors[0]).tolist(), strict=True))
    return [sorted(own, key=distance.__getitem__)[:count] for own in candidates]


def _heaviest(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MOST_PHRASES])
