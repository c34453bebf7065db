"""Ranking losses over a batch of images and all their captions.

`scores` is (images, captions). `matches` is true wherever a caption describes an image's photograph,
so a second caption, or a second graph, of a photograph is never a negative.
"""

from torch import Tensor
from torch.nn.functional import relu, softplus

MARGIN = 0.2
TEMPERATURE = 0.1
_EXCLUDED = -1e4


def max_of_hinges(scores: Tensor, matches: Tensor) -> Tensor:
    """VSE++'s loss (Faghri et al. 2017): each true pair against its hardest caption and its hardest image."""
    negatives = scores.masked_fill(matches, _EXCLUDED)
    hinges = [relu(MARGIN + negatives.amax(side, keepdim=True) - scores) for side in (0, 1)]
    return (hinges[0] + hinges[1])[matches].mean()


def contrastive(scores: Tensor, matches: Tensor) -> Tensor:
    """InfoNCE in both directions: each true pair against all of its negatives."""
    logits = scores / TEMPERATURE
    negatives = logits.masked_fill(matches, _EXCLUDED)
    terms = [softplus(negatives.logsumexp(side, keepdim=True) - logits) for side in (0, 1)]
    return (terms[0] + terms[1])[matches].mean()
