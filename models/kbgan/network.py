"""The scene-graph network: the left half of the paper's figure 2, and lines 4 to 11 of its Algorithm 1."""

from typing import NamedTuple

import torch
from msgspec import Struct
from torch import Tensor, nn
from torchvision.ops import batched_nms

from kgctl.models.kbgan.backbone import Backbone, View
from kgctl.models.kbgan.facts import EncodedFacts, Knowledge
from kgctl.models.kbgan.heads import BOX_CODER, ObjectHead, RelationHead
from kgctl.models.kbgan.knowledge import KnowledgeRefinement
from kgctl.models.kbgan.presets import Architecture
from kgctl.models.kbgan.proposals import Proposals, Proposer
from kgctl.models.kbgan.refinement import InterRefinement
from kgctl.models.kbgan.regions import RegionFeatures
from kgctl.models.kbgan.subgraphs import Subgraphs, cluster_pairs

_SAME_OBJECT_IOU = 0.4
_PAIRS_PER_PASS = 4096


class Config(Struct, frozen=True):
    """All that is needed to rebuild the network. `knowledge` has its facts in the order of `labels`."""

    architecture: Architecture
    labels: tuple[str, ...]
    predicates: tuple[str, ...]
    predicate_counts: tuple[int, ...]
    knowledge: Knowledge | None = None
    has_rpn: bool = True


class Scene(NamedTuple):
    """One picture's proposals, after refinement."""

    objects: Tensor
    maps: Tensor
    subgraphs: Subgraphs
    logits: Tensor
    corrections: Tensor
    boxes: Tensor
    """The proposals with their corrections applied."""
    guesses: list[Tensor]
    """The label logits by which each round chose its facts."""

    def detections(self) -> tuple[Tensor, Tensor, Tensor]:
        """The proposals that no better one of their label overlaps, best first, with labels and scores."""
        scores, labels = self.logits.detach().softmax(1)[:, 1:].max(1)
        kept = batched_nms(self.boxes.detach(), scores, labels, _SAME_OBJECT_IOU)
        return kept, labels[kept], scores[kept]


class KbGan(nn.Module):
    def __init__(self, config: Config, pretrained: bool = False, word_vectors: Tensor | None = None) -> None:
        super().__init__()
        self.config = config
        sizes = config.architecture
        self.backbone = Backbone(sizes, pretrained)
        # Gives any backbone D channels of one scale, and the losses something to shape when it is frozen.
        self.neck = nn.Sequential(
            nn.Conv2d(self.backbone.channels, sizes.width, 1), nn.GroupNorm(1, sizes.width)
        )
        self.proposer = Proposer(sizes) if config.has_rpn else None
        self.regions = RegionFeatures(sizes, self.backbone.stride)
        self.refine = InterRefinement(sizes.width)
        self.object_head = ObjectHead(sizes, len(config.labels))
        self.relation_head = RelationHead(sizes, len(config.predicates))
        self.knowledge = config.knowledge and KnowledgeRefinement(sizes.width, config.knowledge, word_vectors)

    def adapt(self, view: View) -> View:
        """The backbone's view, as the RPN and `forward` take it."""
        return view._replace(features=self.neck(view.features))

    def encode_facts(self) -> EncodedFacts | None:
        """Good for every picture until the weights change."""
        return self.knowledge.facts() if self.knowledge else None

    def forward(
        self, view: View, proposals: Proposals, facts: EncodedFacts | None, labels: Tensor | None = None
    ) -> Scene:
        sizes = self.config.architecture
        subgraphs = cluster_pairs(proposals, sizes.subgraph_nms)
        objects, maps = self.regions(view.features, proposals.boxes, subgraphs.boxes)
        guesses = []
        for _ in range(sizes.rounds):
            objects, maps = self.refine(objects, maps, subgraphs.members)
            if self.knowledge:
                objects, guess = self.knowledge(objects, facts, labels)
                guesses.append(guess)
        logits, corrections = self.object_head(objects)
        boxes = BOX_CODER.decode_single(corrections, proposals.boxes)
        return Scene(objects, maps, subgraphs, logits, corrections, boxes, guesses)

    def relate(self, scene: Scene, pairs: Tensor) -> Tensor:
        """Logits (P, 1 + predicates) of `pairs` (P, 2). Many pairs take several passes, to bound memory."""
        subgraphs, order = scene.subgraphs.of_pair[pairs[:, 0], pairs[:, 1]].sort()
        parts = zip(pairs[order].split(_PAIRS_PER_PASS), subgraphs.split(_PAIRS_PER_PASS), strict=True)
        return torch.cat([self.relation_head(scene.objects, scene.maps, *part) for part in parts])[
            order.argsort()
        ]
