"""From a detector's hundreds of candidates to the few objects that a person would name."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torchvision.ops import box_area, box_convert, box_iou

from kgctl.models.detection.interface import Objects
from kgctl.records import SceneObject

_SAME_BOX_IOU = 0.7
_SAME_OBJECT_IOU = 0.45
_NESTED_SHARE = 0.8
_LESS_SURE = 0.95
_SIZE_WEIGHT = 0.15
_MIN_AREA = 0.0005


class Limits(NamedTuple):
    min_score: float
    max_objects: int
    max_per_label: int


def corner_boxes(centred: Tensor) -> Tensor:
    """0..1 `(cx, cy, w, h)` boxes as `(x1, y1, x2, y2)`, clipped to the picture."""
    corners: Tensor = box_convert(centred.float(), "cxcywh", "xyxy")
    return corners.clamp(0, 1)


def select_objects(
    boxes: Tensor, scores: Tensor, labels: Sequence[str], frame: tuple[int, int], limits: Limits
) -> Objects:
    """Keep the most salient of 0..1 `boxes` (N, 4), each under its best label by `scores` (N, len(labels))."""
    best, classes = scores.max(dim=1)
    areas = box_area(boxes)
    candidates = ((best >= limits.min_score) & (areas >= _MIN_AREA)).nonzero()[:, 0]
    candidates = candidates[best[candidates].argsort(descending=True, stable=True)]
    distinct = candidates[_distinct(boxes[candidates], classes[candidates], best[candidates])]
    # Of two equally sure things, people name the larger.
    salience = best[distinct] * areas[distinct] ** _SIZE_WEIGHT

    objects: list[SceneObject] = []
    counts: Counter[str] = Counter()
    for index in distinct[salience.argsort(descending=True, stable=True)].tolist():
        label = labels[classes[index]]
        counts[label] += 1
        if counts[label] <= limits.max_per_label:
            x1, y1, x2, y2 = (round(value, 2) for value in (boxes[index] * torch.tensor(frame * 2)).tolist())
            if x1 < x2 and y1 < y2:
                objects.append(
                    SceneObject(str(len(objects)), label, (x1, y1, x2, y2), round(best[index].item(), 3))
                )
    return tuple(objects[: limits.max_objects])


def _distinct(boxes: Tensor, classes: Tensor, scores: Tensor) -> list[int]:
    """The candidates, which come best first, that repeat no better one."""
    iou, areas = box_iou(boxes, boxes), box_area(boxes)
    shared = iou * (areas[:, None] + areas) / (1 + iou)
    nested = shared > _NESTED_SHARE * torch.minimum(areas[:, None], areas)
    # A nested box with the same label is a part or a group if it is less sure, else a child before an adult.
    part_or_group = nested & (scores[:, None] < _LESS_SURE * scores)
    same_thing = (classes[:, None] == classes) & ((iou > _SAME_OBJECT_IOU) | part_or_group)
    kept: list[int] = []
    for index, repeats in enumerate((same_thing | (iou > _SAME_BOX_IOU)).tolist()):
        if not any(repeats[other] for other in kept):
            kept.append(index)
    return kept
