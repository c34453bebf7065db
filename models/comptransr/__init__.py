"""CompTransR, the relation model of the Entity Synset Alignment paper (section 3.1)."""

from kgctl.models.comptransr.predictor import RelationPredictor
from kgctl.models.comptransr.selection import Ranking, Readable
from kgctl.models.comptransr.training import train

__all__ = ["Ranking", "Readable", "RelationPredictor", "train"]
