"""Train the attribute head on a frozen OWL-ViT's regions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kgctl.models.bottom_up.head import AttributeHead, HeadConfig
from kgctl.models.devices import best_device
from kgctl.models.training import Schedule, fit

_CUTS = torch.linspace(-4, 0, 17).tolist()
_SCORING_BATCH = 4096


@dataclass(frozen=True)
class Examples:
    """Objects, as their regions' features, their labels' rows in `encoded_labels`, and their attributes' indices."""

    features: Tensor
    labels: Tensor
    encoded_labels: Tensor
    attributes: Sequence[Sequence[int]]

    def batch(self, rows: list[int], attribute_count: int) -> tuple[Tensor, Tensor, Tensor]:
        targets = torch.zeros(len(rows), attribute_count)
        for position, row in enumerate(rows):
            targets[position, list(self.attributes[row])] = 1
        return self.features[rows].float(), self.encoded_labels[self.labels[rows]], targets


def most_frequent(words: Iterable[str], limit: int) -> tuple[str, ...]:
    return tuple(word for word, _ in Counter(words).most_common(limit))


def train_head(
    config: HeadConfig, training: Examples, validation: Examples | None, schedule: Schedule
) -> tuple[AttributeHead, float]:
    """The head, on the CPU, and its F1 over (object, attribute) pairs on `validation`, or else on `training`."""
    device = best_device()

    def loss(head: AttributeHead, rows: list[int]) -> Tensor:
        features, labels, targets = (part.to(device) for part in training.batch(rows, len(config.attributes)))
        return binary_cross_entropy_with_logits(head(features, labels), targets, reduction="sum") / len(rows)

    head, _ = fit(
        lambda: AttributeHead(config),
        range(len(training.features)),
        loss,
        schedule,
        validate=(lambda head: _best_cut(head, validation)[0]) if validation else None,
        device=device,
    )
    f1, cut = _best_cut(head, validation or training)
    head.config = replace(config, min_logit=cut)
    return head.cpu(), f1


@torch.no_grad()
def _best_cut(head: AttributeHead, examples: Examples) -> tuple[float, float]:
    """The best F1, and the highest cut on logits that gives it."""
    device = next(head.parameters()).device
    hits, stated = torch.zeros(len(_CUTS)), torch.zeros(len(_CUTS))
    for rows in torch.arange(len(examples.features)).tensor_split(
        len(examples.features) // _SCORING_BATCH + 1
    ):
        features, labels, targets = examples.batch(rows.tolist(), len(head.config.attributes))
        logits, indices = head.candidates(features.to(device), labels.to(device))
        asserted = logits.cpu()[..., None] >= torch.tensor(_CUTS)
        hits += (asserted * targets.gather(1, indices.cpu())[..., None]).sum(dim=(0, 1))
        stated += asserted.sum(dim=(0, 1)) + targets.sum()
    return max(zip((2 * hits / stated.clamp(min=1)).tolist(), _CUTS, strict=True))
