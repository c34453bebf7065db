"""How well the objects alone are found. Each pair is a predicted graph and its true one."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from faster_coco_eval import COCO, COCOeval_faster

from kgctl.models.sgg.matching import LabelRule, confidence, objects_found
from kgctl.records import SceneGraph, SceneObject

Pair = tuple[SceneGraph, SceneGraph]


def detection_scores(pairs: Sequence[Pair], rule: LabelRule) -> dict[str, float]:
    """Precision, recall and F1 pooled over all objects, and COCO's mAP, in percent."""
    found = sum(objects_found(predicted, truth, rule) for predicted, truth in pairs)
    guessed, true = (sum(len(graph.objects) for graph in side) for side in zip(*pairs, strict=True))
    overall, at_half = _mean_average_precision(pairs, rule) if found else (0.0, 0.0)
    return {
        "precision": 100 * found / max(guessed, 1),
        "recall": 100 * found / max(true, 1),
        "F1": 200 * found / max(guessed + true, 1),
        "mAP@0.5": 100 * at_half,
        "mAP": 100 * overall,
    }


def _mean_average_precision(pairs: Sequence[Pair], rule: LabelRule) -> tuple[float, float]:
    """Over IoU 0.5 to 0.95, and at 0.5. A guess is entered under each true class that it counts as."""
    labels = sorted({item.label for _, truth in pairs for item in truth.objects})
    class_of = {label: number for number, label in enumerate(labels, 1)}

    @cache
    def classes(guess: str) -> list[int]:
        return [number for label, number in class_of.items() if rule(guess, label)]

    def dataset(rows: list[tuple[int, int, SceneObject]]) -> COCO:
        return COCO(
            {
                "images": [{"id": image} for image in range(len(pairs))],
                "categories": [{"id": number, "name": label} for label, number in class_of.items()],
                "annotations": [_annotation(number, *row) for number, row in enumerate(rows, 1)],
            }
        )

    truths = [
        (image, class_of[item.label], item) for image, pair in enumerate(pairs) for item in pair[1].objects
    ]
    guesses = [
        (image, number, item)
        for image, pair in enumerate(pairs)
        for item in pair[0].objects
        for number in classes(item.label)
    ]
    evaluation = COCOeval_faster(dataset(truths), dataset(guesses), "bbox")
    evaluation.run()
    return float(evaluation.stats[0]), float(evaluation.stats[1])


def _annotation(number: int, image: int, category: int, item: SceneObject) -> dict[str, Any]:
    x1, y1, x2, y2 = item.box
    return {
        "id": number,
        "image_id": image,
        "category_id": category,
        "bbox": [x1, y1, x2 - x1, y2 - y1],
        "area": (x2 - x1) * (y2 - y1),
        "iscrowd": int("crowd" in item.attributes),
        "score": confidence(item.score),
    }
