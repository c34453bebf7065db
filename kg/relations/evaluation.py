"""`kgctl eval sgg`: a stored source or a relation model against a true source."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from kgctl.align.lexicon import Lexicon
from kgctl.errors import InputError
from kgctl.knowledge import read_inflections
from kgctl.models.sgg.baseline import LabelCounts
from kgctl.models.sgg.matching import LabelRule
from kgctl.models.sgg.protocol import Protocol, Task
from kgctl.models.sgg.scoring import Figure, Scorer
from kgctl.records import SceneGraph, normalise
from kgctl.relations.labels import wordnet_rule
from kgctl.relations.overlap import checkpoint_path, training_overlap
from kgctl.relations.pairing import counterparts, respell
from kgctl.store.reading import IndexEntry, read_graphs

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph

Images = Iterable[str | int] | None

_ON_TRUE_OBJECTS: tuple[Task, ...] = ("predicate", "predcls")
_ON_DETECTIONS: tuple[Task, ...] = ("phrdet", "sggen")


@dataclass(frozen=True)
class SggReport:
    protocol: Protocol
    figures: list[Figure]
    images: int
    true_relations: int
    training_overlap: int | None
    """How many of the scored pictures the relation model was trained on; None if that is unknown."""
    notes: list[str]

    def describe(self) -> list[str]:
        """The lines that must be read with the figures."""
        overlap = (
            "unknown; --made-with names the checkpoint behind a source"
            if self.training_overlap is None
            else f"the relation model was trained on {self.training_overlap:,} of the scored images"
        )
        scored = f"scored: {self.images:,} images with {self.true_relations:,} true relations"
        return [scored, *self.protocol.describe(), *self.notes, f"overlap: {overlap}"]

    def figure(self, task: str, metric: str) -> Figure:
        """One row, such as `figure("sggen", "R@50")` or `figure("objects", "F1")`."""
        return {(row.task, row.metric): row for row in self.figures}[task, metric]


def evaluate_sgg(
    kg: "KnowledgeGraph",
    predicted: str | None = None,
    *,
    truth: str,
    images: Images = None,
    protocol: Protocol | None = None,
    model: str | Path | None = None,
    balance: float = 0.0,
    train: str | None = None,
    train_images: Images = None,
    made_with: str | Path | None = None,
) -> SggReport:
    """Score the source `predicted`; or a `model`'s relations on its boxes, or on the true ones without it.

    `model` and `made_with` are checkpoints, or "comptransr" for the shipped one; `made_with` only says what
    made `predicted`, for the overlap. The baseline counts the unscored pictures of `train`, or of `truth`.
    """
    protocol = protocol or Protocol()
    if not (predicted or model):
        raise InputError("name a source to score, or a model to run on the true boxes")
    if balance < 0 or (balance and not model):
        raise InputError("a balance is a number from 0 up, and applies only to a model that is run here")
    checkpoint = checkpoint_path(model) if model else None
    entries = kg.index(truth, images)
    if not any(entry.objects for entry in entries):
        raise InputError(f"source {truth!r} has no objects to score against")

    lexicon = None
    if protocol.labels == "wordnet":
        kg.ensure_wordnet()
        lexicon = Lexicon(kg.database, read_inflections(kg.database, kg.progress))
    predicate_form = cache(lexicon.inflections.predicate_lemma if lexicon else normalise)

    def spelled(graphs: Iterable[SceneGraph]) -> list[SceneGraph]:
        return [respell(graph, predicate_form) for graph in graphs]

    truths = guesses = spelled(read_graphs(kg.database, truth, entries))
    notes = []
    if predicted:
        paired, missing = counterparts(kg, predicted, entries, truths)
        if missing.total() == len(entries):
            raise InputError(
                f"{predicted!r} and {truth!r} have no picture in common whose boxes can be compared"
            )
        guesses = spelled(paired)
        notes += [
            f"{count:,} of {len(entries):,} images {why}, and score 0" for why, count in missing.items()
        ]
    counts = _count_training(kg, train or truth, train_images, entries, predicate_form)
    notes.append(
        f"baseline: label counts of {counts.images:,} unscored images of {train or truth!r}"
        if counts.images
        else "no baseline or zR, as no image is left to count: name a training source with --train"
    )

    predict = _model_predictions(checkpoint, protocol, balance) if checkpoint else None

    @cache
    def relations(given_pairs: bool) -> list[SceneGraph]:
        return spelled(predict(truths if given_pairs else guesses, given_pairs)) if predict else guesses

    scorer = Scorer(truths, protocol, _rule(lexicon, [*truths, *guesses], counts), counts)
    true_objects = not predicted or scorer.has_true_objects(guesses)
    tasks = protocol.tasks or (_ON_TRUE_OBJECTS if true_objects else _ON_DETECTIONS)
    if not true_objects and set(tasks) & set(_ON_TRUE_OBJECTS):
        raise InputError(
            f"predicate and predcls need the true objects, and {predicted!r} has others; try sggen"
        )
    figures = [row for task in tasks for row in scorer.relations(relations(task == "predicate"), task)]
    if not true_objects:
        figures += scorer.objects(guesses)
    if model:
        notes.append(f"model: {model}, balance {balance:g}")
    overlap = training_overlap(kg, model or made_with, predicted, entries)
    true_relations = sum(len(graph.relations) for graph in truths)
    return SggReport(replace(protocol, tasks=tasks), figures, len(truths), true_relations, overlap, notes)


def _model_predictions(
    checkpoint: Path, protocol: Protocol, balance: float
) -> Callable[[Sequence[SceneGraph], bool], list[SceneGraph]]:
    from kgctl.models.comptransr import Ranking
    from kgctl.models.relation_models import load_relation_model

    predictor = load_relation_model(checkpoint)
    return lambda graphs, given_pairs: predictor.predict(
        graphs, Ranking(max(protocol.at), protocol.per_pair, balance, given_pairs)
    )


def _count_training(
    kg: "KnowledgeGraph",
    source: str,
    images: Images,
    scored: Sequence[IndexEntry],
    predicate_form: Callable[[str], str],
) -> LabelCounts:
    pictures = {entry.image for entry in scored}
    entries = [entry for entry in kg.index(source, images) if entry.image not in pictures]
    return LabelCounts(respell(graph, predicate_form) for graph in read_graphs(kg.database, source, entries))


def _rule(lexicon: Lexicon | None, graphs: Sequence[SceneGraph], counts: LabelCounts) -> LabelRule:
    if lexicon is None:
        return operator.eq
    return wordnet_rule(
        lexicon, {counts.commonest_label, *(item.label for graph in graphs for item in graph.objects)}
    )
