"""Table 2 of the ESA paper: recall in both directions, for several sources on the same images."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

from kgctl.errors import InputError
from kgctl.extras import require
from kgctl.models.retrieval.metrics import Recalls
from kgctl.models.retrieval.retriever import Retriever
from kgctl.models.retrieval.text_cache import TEXT_MODEL
from kgctl.retrieval.retrievers import load_retriever
from kgctl.retrieval.splits import captioned_images, read_split

if TYPE_CHECKING:
    from kgctl.api import Images, KnowledgeGraph, PathLike
    from kgctl.models.retrieval.joint import Recipe

MEASURES = (*Recalls._fields, "rsum")


class RetrievalScore(NamedTuple):
    source: str
    method: str
    images: int
    runs: list[Recalls]
    """One for each seed."""

    def mean(self, measure: str) -> float:
        return float(mean(getattr(run, measure) for run in self.runs))

    def spread(self, measure: str) -> float | None:
        """The sample standard deviation over the seeds, if there are several."""
        return stdev(getattr(run, measure) for run in self.runs) if len(self.runs) > 1 else None

    def row(self) -> dict[str, Any]:
        """The means under the measures' names, and the spreads under `<measure>_sd`."""
        means = {measure: self.mean(measure) for measure in MEASURES}
        return self._heading() | means | {f"{measure}_sd": self.spread(measure) for measure in MEASURES}

    def text_row(self) -> dict[str, Any]:
        row = self._heading()
        for measure in MEASURES:
            spread = self.spread(measure)
            row[measure] = f"{self.mean(measure):.1f}" + ("" if spread is None else f" ± {spread:.1f}")
        return row

    def _heading(self) -> dict[str, Any]:
        return {"source": self.source, "method": self.method, "images": self.images, "runs": len(self.runs)}


def evaluate(
    kg: KnowledgeGraph,
    sources: Sequence[str],
    *,
    images: Images = None,
    model: PathLike | None = None,
    train: Images = None,
    val: Images = None,
    recipe: Recipe = "default",
    seeds: int = 3,
    epochs: int | None = None,
    cnn: str | None = None,
    text_model: str = TEXT_MODEL,
) -> list[RetrievalScore]:
    """Score each source on `images`: by its own words, by a trained `model`, or by training on `train`.

    With `train`, each source gets one model per seed, and the options from `val` on say how.
    """
    if train is None and (val, recipe, seeds, epochs, cnn, text_model) != (
        None,
        "default",
        3,
        None,
        None,
        TEXT_MODEL,
    ):
        raise InputError("these options are for training, so they need --train")
    if train is not None and (model is not None or images is None):
        raise InputError("--train needs --images, the images to test on, and does not go with --model")
    if seeds < 1:
        raise InputError("there must be at least one seed")
    train, val = (None if names is None else [*names] for names in (train, val))
    captions = captioned_images(kg, sources, images)
    scores = []
    for source in sources:
        split = read_split(kg, source, captions)
        retrievers: Iterable[Retriever]
        if train is None:
            retriever = load_retriever(model)
            method, retrievers, seen = str(model or "words"), [retriever], retriever.training_images
        else:
            require("dgl")
            from kgctl.retrieval.training import prepare

            trainer = prepare(kg, source, train, val, cnn, text_model)
            method, seen = f"{recipe}, {cnn}" if cnn else recipe, trainer.image_keys
            retrievers = (trainer.run(recipe, seed, epochs)[0] for seed in range(seeds))
        if overlap := split.count_among(seen):
            kg.progress.warn(
                f"training saw {overlap:,} of the {len(captions):,} images, so recall is too high"
            )
        scores.append(RetrievalScore(source, method, len(captions), [*map(split.evaluate, retrievers)]))
    return scores
