"""Decode photographs in batches, a little ahead of the models."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from kgctl.loaders.photographs import UnreadableError, read_photograph
from kgctl.models.detection.interface import Picture
from kgctl.records import SceneGraph
from kgctl.store.database import overlapped

_BATCH_SIZE = 8


def picture_batches(graphs: Iterable[SceneGraph], skipped: dict[str, str]) -> Iterator[list[Picture]]:
    """Each graph with the pixels at its `path`, and their size if it has none. Failures go in `skipped`."""

    def decode(graph: SceneGraph) -> Picture | None:
        if graph.path is None:
            skipped[graph.image] = "no photograph"
            return None
        try:
            photograph = read_photograph(Path(graph.path))
        except UnreadableError as error:
            skipped[graph.path] = str(error)
            return None
        width, height = graph.size or photograph.size
        return Picture(replace(graph, width=width, height=height), photograph.pixels)

    remaining = iter(graphs)
    batches = iter(lambda: list(islice(remaining, _BATCH_SIZE)), [])
    return filter(None, overlapped(lambda batch: list(filter(None, map(decode, batch))), batches))
