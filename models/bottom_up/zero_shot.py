"""Attributes with no training: the direction that a word adds to OWL-ViT's text embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kgctl.models.bottom_up.built_in import Group, Kind, built_in
from kgctl.models.detection.owlvit import OwlVit, Regions

# Averaging over nouns leaves the attribute's own part, so each word is encoded once, not once per label.
_PROMPTS = ("{} object", "{} shirt", "{} car", "{} chair", "{} dog", "{} bag")
_MIN_MARGIN = 0.2
_OWN_LIST_MIN_LIFT = 1.1


class ZeroShotAttributes:
    """Chooses among the built-in attributes that suit an object's kind, or else among `words`."""

    def __init__(self, model: OwlVit, words: Sequence[str] = ()) -> None:
        self._vocabulary = built_in()
        self._words = tuple(words) or self._vocabulary.attributes
        self._own_list = bool(words)
        neutral = model.encode_prompts(self._vocabulary.attributes, _PROMPTS).mean(dim=0)
        self._directions = model.encode_prompts(self._words, _PROMPTS) - neutral
        self._priors = torch.tensor([self._vocabulary.attribute_priors.get(w, 0.0) for w in self._words])
        self._known_labels = model.encode_labels(self._vocabulary.objects)
        self._kinds = [kind for kind in self._vocabulary.kinds.values() for _ in kind.objects]
        self._people = self._vocabulary.kinds["people"]

    def attributes(self, regions: Regions, labels: Tensor) -> list[tuple[str, ...]]:
        kinds = self._kinds_of(regions, labels)
        rows = (regions.embeddings @ self._directions.T + self._priors).tolist()
        lifts = (dict(zip(self._words, row, strict=True)) for row in rows)
        return [
            tuple(word for group in self._groups(kind) if (word := _clear_winner(group, lift)))
            for kind, lift in zip(kinds, lifts, strict=True)
        ]

    def _kinds_of(self, regions: Regions, labels: Tensor) -> list[Kind]:
        """The kind of the nearest built-in label. "Skier" is nearest to "ski", so the looks can say "person" too."""
        by_label = (labels @ self._known_labels.T).argmax(dim=1).tolist()
        by_looks = regions.logits(self._known_labels).argmax(dim=1).tolist()
        return [
            self._people if self._kinds[seen] is self._people else self._kinds[named]
            for named, seen in zip(by_label, by_looks, strict=True)
        ]

    def _groups(self, kind: Kind) -> list[Group]:
        if not self._own_list:
            return [self._vocabulary.groups[name] for name in kind.groups]
        barred = self._vocabulary.groups["colour"].words if kind is self._people else ()
        return [Group(_OWN_LIST_MIN_LIFT, tuple(word for word in self._words if word not in barred))]


def _clear_winner(group: Group, lift: dict[str, float]) -> str | None:
    ranked = sorted(group.words, key=lift.__getitem__, reverse=True)
    if not ranked or lift[ranked[0]] < group.min_lift:
        return None
    return ranked[0] if all(lift[ranked[0]] - lift[rival] >= _MIN_MARGIN for rival in ranked[1:2]) else None
