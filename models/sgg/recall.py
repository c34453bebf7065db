"""Recall and mean recall, from one row for each true relation."""

import numpy as np
from numpy.typing import NDArray

from kgctl.models.sgg.protocol import Average

Flags = NDArray[np.bool_]
Codes = NDArray[np.intp]


def recall(found: Flags, images: Codes, average: Average) -> float | None:
    """The share of true relations found, in percent; None if there are none."""
    if not len(found):
        return None
    if average == "pooled":
        return 100 * float(found.mean())
    totals = np.bincount(images)
    return 100 * float((np.bincount(images, found)[totals > 0] / totals[totals > 0]).mean())


def mean_recall(found: Flags, images: Codes, predicates: Codes, average: Average) -> float | None:
    """The mean of each predicate's own recall, over the predicates that occur."""
    order = predicates.argsort()
    groups = np.split(order, np.flatnonzero(np.diff(predicates[order])) + 1)
    recalls = [value for rows in groups if (value := recall(found[rows], images[rows], average)) is not None]
    return float(np.mean(recalls)) if recalls else None
