"""What every detector takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from kgctl.records import SceneGraph, SceneObject

Objects = tuple[SceneObject, ...]


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture's keys, frame and stored boxes, with its pixels if a model needs them."""

    graph: SceneGraph
    pixels: Image.Image | None = None

    @property
    def frame(self) -> tuple[int, int]:
        """The width and height that boxes are measured in."""
        assert self.graph.size, "a picture that was decoded has a size"
        return self.graph.size

    def resized(self, size: tuple[int, int], resample: Image.Resampling) -> Image.Image:
        assert self.pixels, "a model that looks at pixels is given them"
        return self.pixels.resize(size, resample)


class Detector(Protocol):
    def detect(self, pictures: Sequence[Picture]) -> list[Objects]:
        """Each picture's objects, with boxes in its frame."""
        ...


class StoredBoxes:
    """The objects that a source already holds. No photograph is needed."""

    def detect(self, pictures: Sequence[Picture]) -> list[Objects]:
        return [picture.graph.objects for picture in pictures]
