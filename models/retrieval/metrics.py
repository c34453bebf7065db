"""Recall at K in both directions, as in Table 2 of the ESA paper."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

_KS = (1, 5, 10)
_TIE = 1e-6  # equal inputs can differ by rounding, with their place in a batch
_SCORES_AT_ONCE = 2**24


class Recalls(NamedTuple):
    """In percent. `caption_*` ranks captions for each image, and `image_*` images for each caption."""

    caption_r1: float
    caption_r5: float
    caption_r10: float
    image_r1: float
    image_r5: float
    image_r10: float

    @property
    def rsum(self) -> float:
        return sum(self)


def recalls(images: Tensor, image_owners: Tensor, captions: Tensor, caption_owners: Tensor) -> Recalls:
    """Rank rows of embeddings by inner product. An owner is a row's photograph, numbered from 0.

    A photograph with two graphs scores as the better one. A wrong answer that is not clearly behind the best
    right one counts against it, so a tie is no hit.
    """
    photographs = torch.arange(int(image_owners.max()) + 1)

    def blocks() -> Iterator[tuple[Tensor, Tensor]]:
        """(photographs, some captions) scores, and which of those pairs are true."""
        step = max(1, _SCORES_AT_ONCE // len(images))
        for start in range(0, len(captions), step):
            scores = images @ captions[start : start + step].T
            best = scores.new_full((len(photographs), scores.shape[1]), -torch.inf)
            best.scatter_reduce_(0, image_owners[:, None].expand_as(scores), scores, "amax")
            yield best, photographs[:, None] == caption_owners[start : start + step]

    def rivals(scores: Tensor, right: Tensor, bar: Tensor, side: int) -> Tensor:
        return (~(right | (scores < bar.unsqueeze(side) - _TIE))).sum(side)

    image_rivals, best_captions = [], []
    for scores, right in blocks():
        true_scores = scores.masked_fill(~right, -torch.inf)
        image_rivals.append(rivals(scores, right, true_scores.amax(0), 0))
        best_captions.append(true_scores.amax(1))
    bar = torch.stack(best_captions).amax(0)
    caption_rivals = torch.stack([rivals(scores, right, bar, 1) for scores, right in blocks()]).sum(0)
    directions = caption_rivals, torch.cat(image_rivals)
    return Recalls(*(100 * (ahead < k).double().mean().item() for ahead in directions for k in _KS))
