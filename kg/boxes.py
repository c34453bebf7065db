"""Box geometry on arrays of `(x1, y1, x2, y2)` rows."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

PAIRS_AT_ONCE = 50_000


def pairwise_iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of each of `first` (N, 4) with each of `second` (M, 4), as (N, M)."""
    return _iou(first.T[:, :, None], second.T[:, None, :])


def overlapping_pairs(
    boxes: Floats, group_sizes: Sequence[int], threshold: float
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """The pairs `i < j` within each run of `group_sizes` rows whose IoU is over `threshold`, with that IoU.

    Many small pictures share one array operation, and a crowded one is cut into pieces of bounded size.
    """
    rows = np.arange(len(boxes))
    partners = np.repeat(np.cumsum(group_sizes, dtype=np.int64), group_sizes) - rows - 1
    columns = np.ascontiguousarray(boxes.T)
    cuts = np.flatnonzero(np.diff(np.cumsum(partners) // PAIRS_AT_ONCE)) + 1
    for piece in np.split(rows, cuts):
        counts = partners[piece]
        first = np.repeat(piece, counts)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
        iou = _iou(columns.take(first, axis=1), columns.take(second, axis=1))
        over = np.flatnonzero(iou > threshold)
        yield first[over], second[over], iou[over]


def _iou(a: Floats, b: Floats) -> Floats:
    """IoU of boxes whose four coordinates lie along the first axis."""
    # Each side is clamped on its own: two negative sides must not multiply to an overlap.
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0.0)
    shared = sides[0] * sides[1]
    union = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared
    iou: Floats = shared / np.maximum(union, np.finfo(np.float64).tiny)
    return iou
