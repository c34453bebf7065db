"""Where a graph's objects lie, whatever its resolution."""

import numpy as np
from numpy.typing import NDArray

from kgctl.records import SceneGraph


def unit_boxes(graph: SceneGraph) -> NDArray[np.float32]:
    """(objects, 4) boxes from 0 to 1. Where the picture's size is unknown, the boxes' extent stands in."""
    boxes = np.array([thing.box for thing in graph.objects], np.float64).reshape(-1, 4)
    size = graph.size or boxes[:, 2:].max(0, initial=1e-9)
    return np.array(boxes / np.tile(size, 2), np.float32).clip(0, 1)
