"""Object proposals from torchvision's region proposal network (equation 1)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.rpn import (
    AnchorGenerator,
    RegionProposalNetwork,
    RPNHead,
    concat_box_prediction_layers,
)

from kgctl.models.kbgan.backbone import View
from kgctl.models.kbgan.presets import Architecture

_CANDIDATES_PER_PROPOSAL = 16


class Proposals(NamedTuple):
    boxes: Tensor
    """(N, 4), in the view's pixels."""
    scores: Tensor


class Proposer(nn.Module):
    """Calls the RPN's parts one by one, because its own `forward` drops the scores that subgraphs need."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        sizes = tuple(architecture.shorter_side / share for share in (16, 8, 4, 2, 1.25))
        anchors = AnchorGenerator((sizes,), ((0.5, 1.0, 2.0),))
        self.rpn = RegionProposalNetwork(
            anchors,
            RPNHead(architecture.width, anchors.num_anchors_per_location()[0]),
            fg_iou_thresh=0.7,
            bg_iou_thresh=0.3,
            batch_size_per_image=256,
            positive_fraction=0.5,
            pre_nms_top_n=dict.fromkeys(
                ("training", "testing"), _CANDIDATES_PER_PROPOSAL * architecture.proposals
            ),
            post_nms_top_n=dict.fromkeys(("training", "testing"), architecture.proposals),
            nms_thresh=architecture.proposal_nms,
        )
        self.rpn.min_size = 1.0

    def forward(self, view: View, true_boxes: Tensor | None = None) -> tuple[Proposals, Tensor]:
        """The proposals, best first, and the RPN's loss on `true_boxes`, which is 0 without them."""
        rpn, size = self.rpn, (view.height, view.width)
        objectness, deltas = (
            part.float() for part in concat_box_prediction_layers(*rpn.head([view.features]))
        )
        anchors = rpn.anchor_generator(ImageList(torch.empty(1, 0, *size), [size]), [view.features.float()])
        candidates = rpn.box_coder.decode(deltas.detach(), anchors).view(1, -1, 4)
        (boxes,), (scores,) = rpn.filter_proposals(candidates, objectness, [size], [len(objectness)])
        if true_boxes is None:
            return Proposals(boxes, scores), scores.new_zeros(())
        labels, matched = rpn.assign_targets_to_anchors(anchors, [{"boxes": true_boxes}])
        finding, fitting = rpn.compute_loss(
            objectness, deltas, labels, rpn.box_coder.encode(matched, anchors)
        )
        return Proposals(boxes, scores), finding + fitting
