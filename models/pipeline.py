"""Pictures in, one scene graph per model out. Models that have a part in common load and run it once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from kgctl.models.bottom_up.built_in import built_in
from kgctl.models.bottom_up.describer import Describer
from kgctl.models.bottom_up.head import AttributeHead, load_head
from kgctl.models.bottom_up.zero_shot import ZeroShotAttributes
from kgctl.models.detection.detr import DetrDetector
from kgctl.models.detection.interface import Detector, Picture, StoredBoxes
from kgctl.models.detection.owlvit import OpenVocabularyDetector, OwlVit
from kgctl.models.detection.selection import Limits
from kgctl.models.recipe import BOTTOM_UP, COMPTRANSR, DETR, KBGAN, OWLVIT, Recipe
from kgctl.models.relation_models import RelationModel, load_relation_model
from kgctl.records import SceneGraph

LIMITS = {
    DETR: Limits(min_score=0.9, max_objects=10, max_per_label=5),
    OWLVIT: Limits(min_score=0.25, max_objects=14, max_per_label=4),
    BOTTOM_UP: Limits(min_score=0.3, max_objects=12, max_per_label=4),
}


@dataclass(frozen=True)
class GraphModel:
    """A detector, then attributes, relations or both."""

    detector: Detector
    describer: Describer | None = None
    relations: RelationModel | None = None

    def __call__(self, pictures: Sequence[Picture]) -> list[SceneGraph]:
        objects = self.detector.detect(pictures)
        if self.describer:
            objects = self.describer.describe(pictures, objects)
        graphs = [replace(picture.graph, objects=own) for picture, own in zip(pictures, objects, strict=True)]
        return self.relations.predict(graphs) if self.relations else graphs


class Pipeline:
    """Builds a recipe's models. `cache` is a folder for encoded vocabularies."""

    def __init__(self, recipe: Recipe, cache: Path | None = None) -> None:
        self._recipe = recipe
        self._cache = cache

    def for_photographs(self, name: str) -> Callable[[Sequence[Picture]], list[SceneGraph]]:
        if name == KBGAN:
            from kgctl.models.kbgan.predictor import load_generator

            assert self._recipe.relation_checkpoint
            return load_generator(
                self._recipe.relation_checkpoint, self._recipe.min_score, self._recipe.max_objects
            )
        limits = LIMITS[name]
        if most := self._recipe.max_objects:
            limits = limits._replace(max_objects=most, max_per_label=most)
        if name == DETR:
            return GraphModel(DetrDetector(limits), relations=self._relations)
        limits = limits._replace(min_score=self._recipe.min_score or limits.min_score)
        labels = self._recipe.objects or self._default_labels(name)
        detector = OpenVocabularyDetector(self._owlvit, labels, limits, built_in().label_priors)
        if name == BOTTOM_UP:
            return GraphModel(detector, describer=self._describer())
        return GraphModel(detector, relations=self._relations)

    def for_stored_boxes(self) -> GraphModel:
        return GraphModel(
            StoredBoxes(),
            self._describer() if BOTTOM_UP in self._recipe.models else None,
            self._relations if {COMPTRANSR, KBGAN} & set(self._recipe.models) else None,
        )

    def _default_labels(self, name: str) -> tuple[str, ...]:
        if name == OWLVIT:
            return built_in().objects
        return self._head.config.objects if self._head else built_in().whole_objects

    def _describer(self) -> Describer:
        return Describer(
            self._owlvit, self._head or ZeroShotAttributes(self._owlvit, self._recipe.attributes)
        )

    @cached_property
    def _head(self) -> AttributeHead | None:
        return load_head(path) if (path := self._recipe.attribute_checkpoint) else None

    @cached_property
    def _owlvit(self) -> OwlVit:
        return OwlVit(self._cache)

    @cached_property
    def _relations(self) -> RelationModel:
        return load_relation_model(self._recipe.relation_checkpoint)
