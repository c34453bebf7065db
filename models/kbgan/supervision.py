"""Supervision by the true scene graph (equation 15)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot, smooth_l1_loss
from torchvision.ops import box_iou

from kgctl.models.kbgan.heads import BOX_CODER, all_pairs
from kgctl.models.kbgan.network import KbGan, Scene

PREDICATE_WEIGHT, LABEL_WEIGHT, BOX_WEIGHT = 2.0, 1.0, 0.5
_MATCH_IOU = 0.5
_RELATED_SHARE = 0.25


class Truth(NamedTuple):
    """One picture's annotations. Labels and predicates count from 1."""

    boxes: Tensor
    labels: Tensor
    relations: Tensor
    """(R, 3): subject, object and predicate."""


def graph_loss(network: KbGan, scene: Scene, proposed: Tensor, truth: Truth, sampled_pairs: int) -> Tensor:
    """The loss of the `scene` that was made of the `proposed` boxes, on a sample of its pairs."""
    overlap, nearest = box_iou(proposed, truth.boxes).max(1)
    found = overlap >= _MATCH_IOU
    labels = truth.labels[nearest] * found
    loss = LABEL_WEIGHT * cross_entropy(scene.logits, labels)

    wanted = BOX_CODER.encode_single(truth.boxes[nearest[found]], proposed[found])
    loss += BOX_WEIGHT * smooth_l1_loss(scene.corrections[found], wanted, reduction="sum") / len(proposed)
    for guess in scene.guesses:
        loss += cross_entropy(guess[found], labels[found] - 1, reduction="sum") / found.sum().clamp(min=1)

    if len(proposed) > 1:
        pairs, predicates = _sample_pairs(nearest.where(found, -1), truth.relations, sampled_pairs)
        logits = network.relate(scene, pairs)
        # A pair with several predicates shares its probability among them.
        targets = predicates.float() @ one_hot(truth.relations[:, 2], logits.shape[1]).float()
        targets[:, 0] = ~predicates.any(1)
        loss += PREDICATE_WEIGHT * cross_entropy(logits, targets / targets.sum(1, keepdim=True))
    return loss


def _sample_pairs(matched: Tensor, relations: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Up to `count` pairs (P, 2) of proposals, and which true relations (P, R) each one stands for."""
    pairs = all_pairs(len(matched), matched.device)
    pairs = pairs[torch.randperm(len(pairs), device=pairs.device)]
    holds = (matched[pairs][:, None] == relations[:, :2]).all(2)
    related = holds.any(1).nonzero()[: int(count * _RELATED_SHARE), 0]
    chosen = torch.cat([related, (~holds.any(1)).nonzero()[: count - len(related), 0]])
    return pairs[chosen], holds[chosen]
