"""Subgraph proposals: pairs whose union boxes are alike share one region (section 3.1)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torchvision.ops import box_iou, nms

from kgctl.models.kbgan.proposals import Proposals


class Subgraphs(NamedTuple):
    boxes: Tensor
    """(S, 4)."""
    of_pair: Tensor
    """(N, N), symmetric: the subgraph of objects i and j. The diagonal means nothing."""
    members: Tensor
    """(S, N): whether the object is in one of the subgraph's pairs."""


def cluster_pairs(proposals: Proposals, threshold: float) -> Subgraphs:
    """Each pair joins the union box that suppressed its own. At a `threshold` of 1, none is suppressed."""
    boxes, scores = proposals
    count, device = len(boxes), boxes.device
    first, second = torch.triu_indices(count, count, 1, device=device)
    unions = torch.cat(
        [boxes[first, :2].minimum(boxes[second, :2]), boxes[first, 2:].maximum(boxes[second, 2:])], 1
    )
    kept = nms(unions, scores[first] * scores[second], threshold)
    of_pair = torch.zeros(count, count, dtype=torch.long, device=device)
    members = torch.zeros(len(kept), count, dtype=torch.bool, device=device)
    if len(kept):
        # `kept` is best first, and argmax gives the first of its equals.
        joined = (box_iou(unions, unions[kept]) > threshold).byte().argmax(1)
        joined[kept] = torch.arange(len(kept), device=device)
        of_pair[first, second] = of_pair[second, first] = joined
        members[joined, first] = members[joined, second] = True
    return Subgraphs(unions[kept], of_pair, members)
