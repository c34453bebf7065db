"""The regulariser: a GAN that redraws the picture from its objects (equations 16 and 17)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import adaptive_avg_pool2d, interpolate, l1_loss, softplus

from kgctl.models.kbgan.layout import scene_layout
from kgctl.models.kbgan.presets import Preset

PIXEL_WEIGHT = 1.0
_NOISE_CHANNELS = 8


class Generator(nn.Module):
    """A cascaded refinement network. Each stage sees the layout and the last stage, at twice its size."""

    def __init__(self, layout_width: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(_convolution(layout_width + before, width), _convolution(width, width))
            for before, width in pairwise([_NOISE_CHANNELS, *widths])
        )
        self.output = nn.Sequential(
            _convolution(widths[-1], widths[-1]), nn.Conv2d(widths[-1], 3, 1), nn.Tanh()
        )

    def forward(self, layouts: Tensor) -> Tensor:
        """Pictures (B, 3, side, side) from -1 to 1, of layouts (B, D, side, side)."""
        side = layouts.shape[-1] >> (len(self.stages) - 1)
        state = torch.randn(len(layouts), _NOISE_CHANNELS, side, side, device=layouts.device)
        for level, stage in enumerate(self.stages):
            size = side << level
            state = stage(torch.cat([adaptive_avg_pool2d(layouts, size), interpolate(state, size)], 1))
        pictures: Tensor = self.output(state)
        return pictures


class Reconstruction(nn.Module):
    def __init__(self, labels: int, preset: Preset) -> None:
        super().__init__()
        self.side, width = preset.picture_side, preset.generator_widths[-1]
        self.embedding = nn.Parameter(torch.randn(labels, preset.layout_width))
        self.generator = Generator(preset.layout_width, preset.generator_widths)
        # It judges patches of a picture together with its layout, which makes it conditional.
        self.discriminator = nn.Sequential(
            _convolution(3 + preset.layout_width, width, stride=2),
            _convolution(width, 2 * width, stride=2),
            _convolution(2 * width, 4 * width, stride=2),
            nn.Conv2d(4 * width, 1, 1),
        )

    def layout(self, labels: Tensor, boxes: Tensor) -> Tensor:
        """(D, side, side). `labels` (N, L) are probabilities, which lets the gradient reach a classifier."""
        return scene_layout(labels @ self.embedding, boxes, self.side)

    def forward(self, layouts: Tensor, real: Tensor) -> Tensor:
        """The generator's loss plus the discriminator's. The gradient of each reaches only its own side."""
        fake, condition = self.generator(layouts), layouts.detach()
        fixed = {name: weight.detach() for name, weight in self.discriminator.named_parameters()}
        fooled = functional_call(self.discriminator, fixed, torch.cat([fake, condition], 1))
        generator_loss = softplus(-fooled).mean() + PIXEL_WEIGHT * l1_loss(fake, real)  # (17), as -log D
        on_real, on_fake = (self.discriminator(torch.cat([x, condition], 1)) for x in (real, fake.detach()))
        # The printed equation 16 lacks the second term, without which "all real" would be a perfect answer.
        return generator_loss + softplus(-on_real).mean() + softplus(on_fake).mean()


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    # Joint training has batches of one picture, too few for batch normalisation.
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1), nn.GroupNorm(1, outputs), nn.LeakyReLU(0.2)
    )
