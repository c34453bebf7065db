"""Which true objects and relations a predicted graph finds. Both graphs must be in the same pixels."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kgctl.boxes import Floats, pairwise_iou
from kgctl.models.sgg.protocol import MIN_IOU, Task
from kgctl.records import Relation, SceneGraph

LabelRule = Callable[[str, str], bool]
"""Whether a predicted label counts as a true one."""


def confidence(score: float | None) -> float:
    return 1.0 if score is None else score


def rank_relations(graph: SceneGraph, per_pair: int) -> list[Relation]:
    """Best first by subject x predicate x object score, at most `per_pair` a pair. Ties keep their order."""
    of_object = {item.id: confidence(item.score) for item in graph.objects}
    taken: Counter[tuple[str, str]] = Counter()
    ranked = []
    for link in sorted(
        graph.relations,
        key=lambda link: -confidence(link.score) * of_object[link.subject] * of_object[link.object],
    ):
        taken[link.subject, link.object] += 1
        if taken[link.subject, link.object] <= per_pair:
            ranked.append(link)
    return ranked


def relation_ranks(
    predicted: SceneGraph, truth: SceneGraph, task: Task, rule: LabelRule, per_pair: int, top: int
) -> Floats:
    """For each true relation, the rank from 1 of the guess that finds it; infinity if none of `top` does."""
    fits = _label_fits(predicted, truth, rule)
    ious = pairwise_iou(_boxes(predicted), _boxes(truth))
    true_subjects, true_objects = _ends(truth, truth.relations)
    guesses = rank_relations(predicted, per_pair)
    if task == "predicate" and guesses and truth.relations:
        annotated = set(zip(true_subjects, true_objects, strict=True))
        twins = np.where((ious * fits).max(1) >= MIN_IOU, (ious * fits).argmax(1), -1)
        twin = dict(zip((item.id for item in predicted.objects), twins, strict=True))
        guesses = [link for link in guesses if (twin[link.subject], twin[link.object]) in annotated]
    guesses = guesses[:top]

    subjects, objects = _ends(predicted, guesses)
    subject_cells, object_cells = np.ix_(subjects, true_subjects), np.ix_(objects, true_objects)
    if task == "phrdet":
        overlap = pairwise_iou(
            _hulls(predicted, subjects, objects), _hulls(truth, true_subjects, true_objects)
        )
    else:
        overlap = np.minimum(ious[subject_cells], ious[object_cells])
    same_predicate = _predicates(guesses)[:, None] == _predicates(truth.relations)
    return _assign(overlap * (same_predicate & fits[subject_cells] & fits[object_cells]))


def objects_found(predicted: SceneGraph, truth: SceneGraph, rule: LabelRule, min_iou: float = MIN_IOU) -> int:
    """How many true objects are matched, one to one, by predicted objects taken best first."""
    order = np.argsort([-confidence(item.score) for item in predicted.objects], kind="stable")
    overlap = pairwise_iou(_boxes(predicted), _boxes(truth)) * _label_fits(predicted, truth, rule)
    return int(np.isfinite(_assign(overlap[order], min_iou)).sum())


def _assign(overlap: Floats, min_iou: float = MIN_IOU) -> Floats:
    """Each truth's rank, when each guess (row) in turn takes the free truth (column) it overlaps most."""
    ranks = np.full(overlap.shape[1], np.inf)
    for row in np.flatnonzero((overlap >= min_iou).any(1)):
        free = overlap[row] * np.isinf(ranks)
        if free.max() >= min_iou:
            ranks[free.argmax()] = row + 1
    return ranks


def _label_fits(predicted: SceneGraph, truth: SceneGraph, rule: LabelRule) -> NDArray[np.bool_]:
    fits = [rule(guess.label, true.label) for guess in predicted.objects for true in truth.objects]
    return np.array(fits, bool).reshape(len(predicted.objects), len(truth.objects))


def _boxes(graph: SceneGraph) -> Floats:
    return np.array([item.box for item in graph.objects], float).reshape(-1, 4)


def _predicates(relations: Sequence[Relation]) -> NDArray[np.str_]:
    return np.array([link.predicate for link in relations], str)


def _ends(graph: SceneGraph, relations: Sequence[Relation]) -> tuple[list[int], list[int]]:
    position = {item.id: index for index, item in enumerate(graph.objects)}
    return [position[link.subject] for link in relations], [position[link.object] for link in relations]


def _hulls(graph: SceneGraph, subjects: list[int], objects: list[int]) -> Floats:
    boxes = _boxes(graph)
    first, second = boxes[subjects], boxes[objects]
    return np.hstack([np.minimum(first, second)[:, :2], np.maximum(first, second)[:, 2:]])
