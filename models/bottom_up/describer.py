"""Give objects their attributes, from the regions that OWL-ViT has already encoded."""

from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace
from torch import Tensor

from kgctl.models.detection.interface import Objects, Picture
from kgctl.models.detection.owlvit import OwlVit, Regions


class AttributeModel(Protocol):
    def attributes(self, regions: Regions, labels: Tensor) -> list[tuple[str, ...]]:
        """The attributes of each region, given its encoded label."""
        ...


class Describer:
    def __init__(self, model: OwlVit, attributes: AttributeModel) -> None:
        self._model = model
        self._attributes = attributes

    def describe(self, pictures: Sequence[Picture], objects: Sequence[Objects]) -> list[Objects]:
        """Add to each picture's `objects` the attributes that are found. They may be any detector's."""
        return [
            self._describe(picture, regions, own) if own else ()
            for picture, regions, own in zip(pictures, self._model.regions(pictures), objects, strict=True)
        ]

    def _describe(self, picture: Picture, regions: Regions, objects: Objects) -> Objects:
        labels = self._model.encode_labels([item.label for item in objects])
        found = self._attributes.attributes(regions.of(objects, picture.frame, labels), labels)
        return tuple(
            replace(item, attributes=tuple(dict.fromkeys(item.attributes + words)))
            for item, words in zip(objects, found, strict=True)
        )
