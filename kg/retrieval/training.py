"""Train a retriever on a stored source."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgctl.errors import InputError
from kgctl.models.retrieval.joint import Recipe
from kgctl.models.retrieval.text_cache import TEXT_MODEL, CachedText
from kgctl.models.retrieval.training import Trainer
from kgctl.models.training import state_path_for
from kgctl.retrieval.splits import Captions, captioned_images, read_split
from kgctl.server.downloads import cache_folder

if TYPE_CHECKING:
    from kgctl.api import Images, KnowledgeGraph


class RetrievalReport(NamedTuple):
    images: int
    captions: int
    epochs: int
    loss: float
    """The mean over the last epoch."""
    val_rsum: float | None
    """The saved model's sum of six recalls on the validation images."""


def train(
    kg: KnowledgeGraph,
    source: str,
    output: Path,
    *,
    images: Images = None,
    val: Images = None,
    recipe: Recipe = "default",
    epochs: int | None = None,
    seed: int = 0,
    cnn: str | None = None,
    text_model: str = TEXT_MODEL,
) -> RetrievalReport:
    """Train on `images` less `val`, and save the epoch that does best on `val`, or else the last.

    `cnn` names a pretrained network that encodes the photographs in place of the graphs.
    A run that was interrupted goes on from its last epoch.
    """
    if output.is_dir():
        raise InputError(f"{output} is a folder; name the checkpoint's file")
    trainer = prepare(kg, source, images, val, cnn, text_model)
    retriever, history = trainer.run(recipe, seed, epochs, state_path_for(output))
    retriever.save(output)
    return RetrievalReport(
        len(set(trainer.train.graph_owners)),
        len(trainer.train.captions),
        len(history),
        history[-1].loss,
        trainer.val.evaluate(retriever).rsum if trainer.val else None,
    )


def prepare(
    kg: KnowledgeGraph, source: str, images: Images, val: Images, cnn: str | None, text_model: str
) -> Trainer:
    held_out: Captions = {} if val is None else captioned_images(kg, [source], val)
    chosen = captioned_images(kg, [source], images)
    captions = {image: texts for image, texts in chosen.items() if image not in held_out}
    kg.progress.say(f"Embedding {len(captions):,} images of {source} and their captions...")
    return Trainer(
        read_split(kg, source, captions),
        read_split(kg, source, held_out) if held_out else None,
        CachedText(cache_folder(), text_model),
        cnn,
    )
