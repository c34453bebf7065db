"""A pretrained convolutional network, cut where its stride is 16."""

from typing import Any, NamedTuple, Self

import timm
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision.transforms.functional import normalize, pil_to_tensor

from kgctl.errors import InputError
from kgctl.models.kbgan.presets import Architecture

_LONGEST_OVER_SHORTER = 5 / 3


class View(NamedTuple):
    """A picture as the networks see it. Their boxes are in its pixels."""

    features: Tensor
    """(1, channels, height / stride, width / stride)."""
    width: int
    height: int

    @property
    def corner(self) -> Tensor:
        """Boxes divided by this run from 0 to 1."""
        return torch.tensor(2 * [self.width, self.height], device=self.features.device)


class Backbone(nn.Module):
    def __init__(self, architecture: Architecture, pretrained: bool) -> None:
        super().__init__()
        self._side = architecture.shorter_side
        try:
            body: Any = timm.create_model(
                architecture.backbone, pretrained, features_only=True, out_indices=[-2]
            )
        except (RuntimeError, OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"cannot load the timm backbone {architecture.backbone}: {reason}") from error
        self.body = body.requires_grad_(not architecture.frozen_backbone).eval()
        self.channels: int = body.feature_info.channels()[0]
        self.stride: int = body.feature_info.reduction()[0]

    def train(self, mode: bool = True) -> Self:
        """One picture is too small a batch for batch normalisation, so its statistics stay as they are."""
        return super().train(False)

    def forward(self, picture: Image.Image) -> View:
        scale = self._side / max(min(picture.size), max(picture.size) / _LONGEST_OVER_SHORTER)
        width, height = (max(round(side * scale), 2 * self.stride) for side in picture.size)
        pixels = pil_to_tensor(picture.resize((width, height), Image.Resampling.BILINEAR))
        pixels = pixels.to(next(self.parameters()).device) / 255
        expected = self.body.pretrained_cfg
        return View(self.body(normalize(pixels, expected["mean"], expected["std"])[None])[0], width, height)
