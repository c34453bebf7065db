"""RoIAlign: a vector for each object and a small feature map for each subgraph."""

from torch import Tensor, nn
from torchvision.ops import roi_align

from kgctl.models.kbgan.presets import Architecture

SUBGRAPH_GRID = 5


class RegionFeatures(nn.Module):
    def __init__(self, architecture: Architecture, stride: int) -> None:
        super().__init__()
        width, self._object_grid, self._scale = architecture.width, architecture.object_grid, 1 / stride
        self.object = nn.Sequential(
            nn.Flatten(),
            nn.Linear(width * self._object_grid**2, width),
            nn.ReLU(),
            nn.Dropout(architecture.dropout),
            nn.Linear(width, width),
        )
        self.subgraph = nn.Conv2d(width, width, 3, padding=1)

    def forward(
        self, features: Tensor, object_boxes: Tensor, subgraph_boxes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Objects (N, D), and subgraphs (S, 25, D): with channels last, a 1x1 convolution is `Linear`."""
        objects = roi_align(features, [object_boxes], self._object_grid, self._scale, 2, aligned=True)
        maps = roi_align(features, [subgraph_boxes], SUBGRAPH_GRID, self._scale, 1, aligned=True)
        return self.object(objects), self.subgraph(maps).flatten(2).transpose(1, 2).contiguous()
