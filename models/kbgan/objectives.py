"""What each of the three phases of training minimises."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from kgctl.models.kbgan.backbone import View
from kgctl.models.kbgan.examples import Example, ExampleReader, given_proposals
from kgctl.models.kbgan.facts import EncodedFacts
from kgctl.models.kbgan.network import KbGan, Scene
from kgctl.models.kbgan.proposals import Proposals
from kgctl.models.kbgan.reconstruction import Reconstruction
from kgctl.models.kbgan.supervision import graph_loss


class Trainee(nn.Module):
    """The network, with the reconstruction branch that is dropped after training."""

    def __init__(self, network: KbGan, reconstruction: Reconstruction | None, sampled_pairs: int) -> None:
        super().__init__()
        self.network = network
        self.reconstruction = reconstruction
        self.reader = ExampleReader(network.config)
        self._sampled_pairs = sampled_pairs

    def generator_loss(self, examples: list[Example]) -> Tensor:
        """Line 1 of Algorithm 1: redraw pictures from their true objects."""
        return self._reconstruction_loss([self._true_layout(example) for example in examples], examples)

    def rpn_loss(self, examples: list[Example]) -> Tensor:
        losses = []
        for example in examples:
            view = self._view(example)
            losses.append(
                self._propose(example, view, self.reader.truth(example.graph, view.corner).boxes)[1]
            )
        return torch.stack(losses).mean()

    def joint_loss(self, examples: list[Example]) -> Tensor:
        """Lines 4 to 13: equation 15, the RPN's loss, and the redrawing from predicted objects."""
        facts, most = self.network.encode_facts(), self.network.config.architecture.proposals
        losses, layouts = [], []
        for example in examples:
            view = self._view(example)
            truth = self.reader.truth(example.graph, view.corner)
            proposals, rpn_loss = self._propose(example, view, truth.boxes)
            if example.boxes != example.graph:
                proposals = _with_true_boxes(proposals, truth.boxes, most)
            scene = self.network(view, proposals, facts)
            losses.append(
                rpn_loss + graph_loss(self.network, scene, proposals.boxes, truth, self._sampled_pairs)
            )
            if self.reconstruction:
                layouts.append(self._predicted_layout(scene, view))
        loss = torch.stack(losses).mean()
        return loss + self._reconstruction_loss(layouts, examples) if layouts else loss

    @torch.no_grad()
    def sheet(self, examples: list[Example]) -> Tensor:
        """(3 * examples, 3, side, side): the pictures, then redrawn from true and from predicted objects."""
        assert self.reconstruction
        facts = self.network.encode_facts()
        layouts = [self._true_layout(example) for example in examples]
        layouts += [self._predicted_layout(*self._understand(example, facts)) for example in examples]
        return torch.cat([self._thumbnails(examples), self.reconstruction.generator(torch.stack(layouts))])

    def _understand(self, example: Example, facts: EncodedFacts | None) -> tuple[Scene, View]:
        view = self._view(example)
        return self.network(view, self._propose(example, view)[0], facts), view

    def _view(self, example: Example) -> View:
        return self.network.adapt(self.reader.view(self.network.backbone, example.graph))

    def _propose(self, example: Example, view: View, truth: Tensor | None = None) -> tuple[Proposals, Tensor]:
        if self.network.proposer:
            proposed: tuple[Proposals, Tensor] = self.network.proposer(view, truth)
            return proposed
        assert example.boxes, "a network without an RPN is given boxes"
        boxes, scores = given_proposals(example.boxes, view)
        best = scores.argsort(descending=True, stable=True)[: self.network.config.architecture.proposals]
        return Proposals(boxes[best], scores[best]), scores.new_zeros(())

    def _true_layout(self, example: Example) -> Tensor:
        assert self.reconstruction
        truth = self.reader.truth(example.graph, self.reconstruction.embedding.new_ones(4))
        labels = one_hot(truth.labels - 1, len(self.network.config.labels))
        return self.reconstruction.layout(labels.float(), truth.boxes)

    def _predicted_layout(self, scene: Scene, view: View) -> Tensor:
        """Without duplicates, and with nothing for the background, as in the layouts of pretraining."""
        assert self.reconstruction
        kept = scene.detections()[0]
        return self.reconstruction.layout(
            scene.logits[kept].softmax(1)[:, 1:], scene.boxes[kept] / view.corner
        )

    def _reconstruction_loss(self, layouts: list[Tensor], examples: list[Example]) -> Tensor:
        assert self.reconstruction
        loss: Tensor = self.reconstruction(torch.stack(layouts), self._thumbnails(examples))
        return loss

    def _thumbnails(self, examples: list[Example]) -> Tensor:
        assert self.reconstruction
        pictures = [self.reader.thumbnail(example.graph, self.reconstruction.side) for example in examples]
        return torch.stack(pictures).to(self.reconstruction.embedding.device)


def _with_true_boxes(proposals: Proposals, true_boxes: Tensor, most: int) -> Proposals:
    """True boxes replace the weakest proposals, up to half of them, to give related pairs at once."""
    true_boxes = true_boxes[torch.randperm(len(true_boxes))[: most // 2]]
    room = most - len(true_boxes)
    return Proposals(
        torch.cat([true_boxes, proposals.boxes[:room]]),
        torch.cat([torch.rand_like(true_boxes[:, 0]), proposals.scores[:room]]),
    )
