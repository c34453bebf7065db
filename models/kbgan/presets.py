"""The sizes of the networks and the length of their training."""

from msgspec import Struct

from kgctl.models.training import Schedule


class Architecture(Struct, frozen=True):
    """The defaults are the paper's (section 4.2), or Faster R-CNN's where it gives none."""

    backbone: str = "vgg16.tv_in1k"
    frozen_backbone: bool = False
    shorter_side: int = 600
    proposals: int = 256
    proposal_nms: float = 0.6
    subgraph_nms: float = 0.5
    width: int = 512
    object_grid: int = 7
    bottleneck: int = 128
    rounds: int = 2
    dropout: float = 0.5


class Preset(Struct, frozen=True):
    """The defaults are the paper's. It gives no numbers of epochs, so those are ours."""

    architecture: Architecture = Architecture()
    word_width: int = 300
    fact_width: int = 300
    memory_width: int = 512
    picture_side: int = 64
    layout_width: int = 512
    generator_widths: tuple[int, ...] = (512, 256, 128, 64, 64)
    sampled_pairs: int = 512
    generator: Schedule = Schedule(epochs=20, batch_size=32, learning_rate=1e-4, weight_decay=0.0)
    rpn: Schedule = Schedule(epochs=4, batch_size=1, learning_rate=0.01, weight_decay=1e-5, sgd=True)
    joint: Schedule = Schedule(epochs=12, batch_size=1, learning_rate=0.01, weight_decay=1e-5, sgd=True)


PRESETS = {
    "paper": Preset(),
    "small": Preset(
        Architecture(
            backbone="resnet18.a1_in1k",
            frozen_backbone=True,
            shorter_side=240,
            proposals=32,
            width=64,
            object_grid=3,
            bottleneck=16,
            dropout=0.1,
        ),
        word_width=32,
        fact_width=16,
        memory_width=32,
        picture_side=32,
        layout_width=16,
        generator_widths=(32, 16, 16),
        sampled_pairs=128,
        generator=Schedule(epochs=6, batch_size=8, learning_rate=2e-3, weight_decay=0.0),
        rpn=Schedule(epochs=2, batch_size=2, learning_rate=2e-3),
        joint=Schedule(epochs=8, batch_size=2, learning_rate=2e-3),
    ),
}
