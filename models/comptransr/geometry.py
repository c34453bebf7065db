"""Positional features. They need no picture size: each graph is measured against the hull of its boxes."""

import torch
from torch import Tensor

BOX_FEATURES = 9
PAIR_FEATURES = 31

_SMALLEST_SIDE = 1e-3


def in_hull(boxes: Tensor) -> Tensor:
    """One graph's (N, 4) boxes, centred on their hull and scaled so that its longer side is 1."""
    low, high = boxes[:, :2].amin(0), boxes[:, 2:].amax(0)
    return (boxes - ((low + high) / 2).repeat(2)) / (high - low).max().clamp(min=_SMALLEST_SIDE)


def box_features(boxes: Tensor) -> Tensor:
    """(N, BOX_FEATURES): where each box is, and its shape."""
    log_sides = _sides(boxes).log()
    aspect = log_sides[:, :1] - log_sides[:, 1:]
    return torch.cat([4 * boxes, 4 * _centres(boxes), log_sides + 1.5, aspect], 1)


def pair_features(boxes: Tensor, labels: Tensor, subjects: Tensor, objects: Tensor) -> Tensor:
    """(P, PAIR_FEATURES): how the two boxes of each pair lie. The pairs must be all those of their graphs."""
    first, second = boxes[subjects], boxes[objects]
    first_sides, second_sides = _sides(first), _sides(second)
    hull = torch.maximum(first[:, 2:], second[:, 2:]) - torch.minimum(first[:, :2], second[:, :2])
    hull = hull.clamp(min=_SMALLEST_SIDE)
    overlap = first_sides + second_sides - hull  # per axis; a gap is negative
    shared = overlap.clamp(min=0).prod(1, keepdim=True)
    areas = torch.stack([first_sides.prod(1), second_sides.prod(1)], 1)
    covered = shared / areas
    offset = _centres(first) - _centres(second)
    distance = offset.norm(dim=1, keepdim=True)
    closeness = torch.cat([covered.amax(1, keepdim=True), -4 * distance], 1)
    closeness[subjects == objects] = -2.0  # an object is not its own nearest neighbour
    # A shirt belongs to the nearest of several men: compare each pair with its same-label rivals.
    label_count = len(labels)
    ranks = labels.unique(return_inverse=True)[1]
    return torch.cat(
        [
            2 * (first - second) / hull.repeat(1, 2),
            (2 * offset / first_sides).asinh(),
            (2 * offset / second_sides).asinh(),
            2 * offset / distance.clamp(min=_SMALLEST_SIDE),
            (first_sides / second_sides).log(),
            (overlap / first_sides).asinh(),
            (overlap / second_sides).asinh(),
            (4 * (first - second) / torch.minimum(first_sides, second_sides).repeat(1, 2)).asinh() / 2,
            3 * covered,
            4 * shared / (areas.sum(1, keepdim=True) - shared),
            2 * (offset.abs() / hull),
            4 * distance,
            3 * _behind_best(closeness, subjects * label_count + ranks[objects]),
            3 * _behind_best(closeness, objects * label_count + ranks[subjects]),
            (labels[subjects] == labels[objects])[:, None],
        ],
        1,
    )


def _behind_best(values: Tensor, groups: Tensor) -> Tensor:
    """How far each row of `values` is below the greatest in its group."""
    rows = groups.unique(return_inverse=True)[1][:, None].expand_as(values)
    return values.scatter_reduce(0, rows, values, "amax", include_self=False).gather(0, rows) - values


def _sides(boxes: Tensor) -> Tensor:
    return (boxes[:, 2:] - boxes[:, :2]).clamp(min=_SMALLEST_SIDE)


def _centres(boxes: Tensor) -> Tensor:
    return (boxes[:, :2] + boxes[:, 2:]) / 2
