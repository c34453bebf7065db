"""Box geometry on arrays of `(x1, y1, x2, y2)` rows."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def pairwise_iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of each of `first` (N, 4) with each of `second` (M, 4), as (N, M)."""
    a, b = first.T[:, :, None], second.T[:, None, :]
    # Each side is clamped on its own: two negative sides must not multiply to an overlap.
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0.0)
    shared = sides[0] * sides[1]
    union = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared
    iou: Floats = shared / np.maximum(union, np.finfo(np.float64).tiny)
    return iou
