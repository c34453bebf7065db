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
from kgctl.models.comptransr import Readable
from kgctl.models.detection.detr import DetrDetector
from kgctl.models.detection.interface import Detector, Picture, StoredBoxes
from kgctl.models.detection.owlvit import OpenVocabularyDetector, OwlVit
from kgctl.models.detection.selection import Limits
from kgctl.models.recipe import BOTTOM_UP, COMPTRANSR, DETR, KBGAN, OWLVIT, Recipe
from kgctl.models.relation_models import RelationModel, load_relation_model
from kgctl.records import SceneGraph

_LIMITS = {
    DETR: Limits(min_score=0.98, max_objects=8, max_per_label=6),
    OWLVIT: Limits(min_score=0.27, max_objects=12, max_per_label=4),
    BOTTOM_UP: Limits(min_score=0.3, max_objects=10, max_per_label=4),
}
# Someone who names the labels wants every instance, and most of their words get no help from the priors.
_OWN_LABEL_LIMITS = Limits(min_score=0.2, max_objects=20, max_per_label=20)
# Between detected boxes, most of the relations that score less than this are wrong.
_DETECTED_RELATIONS = Readable(min_score=0.25)


@dataclass(frozen=True)
class GraphModel:
    """A detector, then attributes, relations or both."""

    detector: Detector
    describer: Describer | None = None
    relations: RelationModel | None = None
    keep: Readable = _DETECTED_RELATIONS

    def __call__(self, pictures: Sequence[Picture]) -> list[SceneGraph]:
        objects = self.detector.detect(pictures)
        if self.describer:
            objects = self.describer.describe(pictures, objects)
        graphs = [replace(picture.graph, objects=own) for picture, own in zip(pictures, objects, strict=True)]
        return self.relations.predict(graphs, self.keep) if self.relations else graphs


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
        if name == DETR:
            return GraphModel(DetrDetector(self._capped(_LIMITS[name])), relations=self._relations)
        if name == OWLVIT:
            detector = self._open_detector(self._recipe.objects, built_in().objects, _LIMITS[name])
            return GraphModel(detector, relations=self._relations)
        own = self._recipe.objects or (self._head.config.objects if self._head else ())
        return GraphModel(
            self._open_detector(own, built_in().whole_objects, _LIMITS[name]), self._describer()
        )

    def for_stored_boxes(self) -> GraphModel:
        return GraphModel(
            StoredBoxes(),
            self._describer() if BOTTOM_UP in self._recipe.models else None,
            self._relations if {COMPTRANSR, KBGAN} & set(self._recipe.models) else None,
            Readable(),
        )

    def _open_detector(self, own: Sequence[str], default: Sequence[str], limits: Limits) -> Detector:
        limits = self._capped(_OWN_LABEL_LIMITS if own else limits)
        limits = limits._replace(min_score=self._recipe.min_score or limits.min_score)
        return OpenVocabularyDetector(self._owlvit, own or default, limits, built_in().label_priors)

    def _capped(self, limits: Limits) -> Limits:
        most = self._recipe.max_objects
        return limits._replace(max_objects=most, max_per_label=most) if most else limits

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
