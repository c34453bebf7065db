"""DETR, for COCO's 80 classes."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from PIL.Image import Resampling
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from torchvision.transforms.v2 import functional as transforms
from transformers import DetrForObjectDetection
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

from kgctl.models.detection.interface import Objects, Picture
from kgctl.models.detection.selection import Limits, corner_boxes, select_objects
from kgctl.models.devices import best_device, mixed_precision
from kgctl.models.pretrained import load_pretrained

PRETRAINED = "facebook/detr-resnet-50"

# The smallest scale that DETR was trained at. Its usual 800 costs three times as much, and mostly adds
# things too small to be kept.
_AREA = 480 * 640
_MAX_ASPECT = 8


class DetrDetector:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._device = best_device()
        model = load_pretrained(DetrForObjectDetection, PRETRAINED, use_safetensors=True).eval()
        _fold_batch_norms(model.model.backbone)
        self._model = model.to(self._device, memory_format=torch.channels_last)
        self._labels = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def detect(self, pictures: Sequence[Picture]) -> list[Objects]:
        # Only pictures of one shape share a pass: padding would make a result depend on its neighbours.
        by_size: dict[tuple[int, int], list[Picture]] = {}
        for picture in pictures:
            by_size.setdefault(_input_size(*picture.frame), []).append(picture)
        found: dict[Picture, Objects] = {}
        for size, group in by_size.items():
            found.update(zip(group, self._detect_at(size, group), strict=True))
        return [found[picture] for picture in pictures]

    @torch.no_grad()
    def _detect_at(self, size: tuple[int, int], pictures: list[Picture]) -> list[Objects]:
        pixels = torch.stack(
            [transforms.pil_to_tensor(p.resized(size, Resampling.BILINEAR)) for p in pictures]
        )
        pixels = transforms.normalize(
            pixels.to(self._device) / 255, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
        )
        with mixed_precision(self._device):
            states = self._model.model(
                pixels.contiguous(memory_format=torch.channels_last)
            ).last_hidden_state.float()
        boxes = corner_boxes(self._model.bbox_predictor(states).sigmoid()).cpu()
        scores = (
            self._model.class_labels_classifier(states).softmax(dim=-1)[..., :-1].cpu()
        )  # the last is "nothing"
        return [
            select_objects(boxes[row], scores[row], self._labels, picture.frame, self._limits)
            for row, picture in enumerate(pictures)
        ]


def _input_size(width: int, height: int) -> tuple[int, int]:
    """About `_AREA` pixels in the picture's shape, in whole cells of the backbone's 32-pixel grid."""
    aspect = min(max(width / height, 1 / _MAX_ASPECT), _MAX_ASPECT)
    return round((_AREA * aspect) ** 0.5 / 32) * 32, round((_AREA / aspect) ** 0.5 / 32) * 32


def _fold_batch_norms(backbone: nn.Module) -> None:
    """Fold each frozen batch norm into the convolution before it, which saves two passes over its output."""
    for parent in list(backbone.modules()):
        for (_, convolution), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, DetrFrozenBatchNorm2d):
                convolution.weight, convolution.bias = fuse_conv_bn_weights(
                    convolution.weight,
                    None,
                    norm.running_mean,
                    norm.running_var,
                    1e-5,
                    norm.weight,
                    norm.bias,
                )
                setattr(parent, name, nn.Identity())
