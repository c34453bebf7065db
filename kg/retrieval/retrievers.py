"""Choose between a graph's own words and a trained model, importing only what that one needs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kgctl.extras import require
from kgctl.server.downloads import cache_folder

if TYPE_CHECKING:
    from kgctl.api import PathLike
    from kgctl.models.retrieval.retriever import Retriever


def load_retriever(model: PathLike | None) -> Retriever:
    if model is None:
        require("models")
        from kgctl.models.retrieval.text_cache import CachedText
        from kgctl.models.retrieval.words import WordsRetriever

        return WordsRetriever(CachedText(cache_folder()))
    require("dgl")
    from kgctl.models.retrieval.trained import TrainedRetriever

    return TrainedRetriever.load(Path(model), cache_folder())
