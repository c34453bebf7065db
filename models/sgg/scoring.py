"""Predicted graphs against true ones, with the baseline beside each figure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgctl.models.sgg.baseline import LabelCounts, label_triples
from kgctl.models.sgg.detection import detection_scores
from kgctl.models.sgg.matching import LabelRule, objects_found, relation_ranks
from kgctl.models.sgg.protocol import Protocol, Task
from kgctl.models.sgg.recall import mean_recall, recall
from kgctl.records import SceneGraph

_SAME_BOX_IOU = 0.9


class Figure(NamedTuple):
    """In percent. None where there is nothing to measure, or no training set for the baseline."""

    task: str
    metric: str
    value: float | None
    baseline: float | None


class Scorer:
    """Each method takes one predicted graph for each of `truths`, in its pixels and with its spelling."""

    def __init__(
        self, truths: Sequence[SceneGraph], protocol: Protocol, rule: LabelRule, training: LabelCounts
    ) -> None:
        self._truths, self._protocol, self._rule, self._training = truths, protocol, rule, training
        triples = [triple for truth in truths for triple in label_triples(truth)]
        self._images = np.repeat(np.arange(len(truths)), [len(truth.relations) for truth in truths])
        self._predicates = np.unique([predicate for _, predicate, _ in triples], return_inverse=True)[1]
        self._unseen = np.array(
            [training.relations and not training.has_seen(*triple) for triple in triples], bool
        )

    def has_true_objects(self, predicted: Sequence[SceneGraph]) -> bool:
        """Whether these are the true objects, allowing for a few that a file's rounding has spoilt."""
        pairs = [pair for pair in zip(predicted, self._truths, strict=True) if pair[0].objects]
        found = sum(objects_found(*pair, self._rule, _SAME_BOX_IOU) for pair in pairs)
        return found > 0.95 * sum(len(guess.objects) for guess, _ in pairs)

    def relations(self, predicted: Sequence[SceneGraph], task: Task) -> list[Figure]:
        baseline = {}
        if self._training.relations:
            given_pairs = task == "predicate"
            objects = self._truths if given_pairs else predicted
            counted = self._training.relate(
                objects, max(self._protocol.at), self._protocol.per_pair, given_pairs
            )
            baseline = self._recalls(counted, task)
        return [
            Figure(task, name, value, baseline.get(name))
            for name, value in self._recalls(predicted, task).items()
        ]

    def objects(self, predicted: Sequence[SceneGraph]) -> list[Figure]:
        baseline = {}
        if self._training.images:
            named = [self._training.name_objects(graph) for graph in predicted]
            baseline = detection_scores(list(zip(named, self._truths, strict=True)), self._rule)
        scores = detection_scores(list(zip(predicted, self._truths, strict=True)), self._rule)
        return [Figure("objects", name, value, baseline.get(name)) for name, value in scores.items()]

    def _recalls(self, predicted: Sequence[SceneGraph], task: Task) -> dict[str, float | None]:
        at, average = self._protocol.at, self._protocol.average
        ranks = np.concatenate(
            [
                relation_ranks(guess, truth, task, self._rule, self._protocol.per_pair, max(at))
                for guess, truth in zip(predicted, self._truths, strict=True)
            ]
        )
        return (
            {f"R@{k}": recall(ranks <= k, self._images, average) for k in at}
            | {f"mR@{k}": mean_recall(ranks <= k, self._images, self._predicates, average) for k in at}
            | {f"zR@{k}": recall(ranks[self._unseen] <= k, self._images[self._unseen], average) for k in at}
        )
