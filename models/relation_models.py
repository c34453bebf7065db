"""Open a checkpoint of either model that can relate given objects."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from kgctl.models.checkpoints import checkpoint_kind
from kgctl.models.comptransr import Ranking, Readable, RelationPredictor
from kgctl.models.recipe import KBGAN
from kgctl.records import SceneGraph


class RelationModel(Protocol):
    def predict(
        self, graphs: Sequence[SceneGraph], keep: Readable | Ranking | None = None
    ) -> list[SceneGraph]:
        """The same graphs with predicted relations in place of their own."""
        ...


def load_relation_model(path: Path | None) -> RelationModel:
    """Without a path, the shipped CompTransR."""
    if path and checkpoint_kind(path) == KBGAN:
        from kgctl.models.kbgan.predictor import KbGanPredictor

        return KbGanPredictor.load(path)
    return RelationPredictor.load(path)
