"""The scene layout: each object's vector, painted into its box, and all summed (section 3.4)."""

import torch
from torch import Tensor

_PATCH = 8


def scene_layout(vectors: Tensor, boxes: Tensor, side: int) -> Tensor:
    """(D, side, side), from vectors (N, D) and boxes (N, 4) that run from 0 to 1. Both get a gradient.

    The paper warps a constant D x 8 x 8 patch into each box. Bilinear sampling of a constant is a product of
    two ramps, one for each axis, so no object needs a layout of its own.
    """
    centres = (torch.arange(side, device=boxes.device) + 0.5) / side
    low, high = boxes[:, :2, None], boxes[:, 2:, None]
    within = (centres - low) / (high - low).clamp(min=1e-4)
    across, down = (within.minimum(1 - within) * _PATCH + 0.5).clamp(0, 1).unbind(1)
    return torch.einsum("nd,nyx->dyx", vectors, down[:, :, None] * across[:, None])
