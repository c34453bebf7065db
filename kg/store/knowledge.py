"""Write WordNet and ConceptNet. Both loads can be interrupted, repeated and run twice at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from kgctl.progress import Progress
from kgctl.store.database import Database, overlapped

Item = TypeVar("Item")
Edge = tuple[str, str, str, Any]
"""Type, start, end and the value of the edge's one property."""

BATCH_ROWS = 5000


def write_terms(database: Database, terms: Iterable[str], progress: Progress) -> None:
    """`terms` must be sorted."""
    _write(database, "terms_create", ({"terms": batch} for batch in _chunks(terms)), "terms", progress)


def write_synsets(database: Database, synsets: Sequence[tuple[Any, ...]], progress: Progress) -> None:
    _write(
        database,
        "wordnet_synsets",
        ({"synsets": batch} for batch in _chunks(map(list, synsets))),
        "synsets",
        progress,
    )


def write_edges(database: Database, query: str, edges: Iterable[Edge], progress: Progress) -> None:
    """`edges` must be sorted, so that those of one type are together."""
    batches = (
        {"type": type_, "edges": batch}
        for type_, group in groupby(edges, key=itemgetter(0))
        for batch in _chunks([*edge[1:]] for edge in group)
    )
    # One writer: edges meet on the same few hubs, where two would only deadlock and retry.
    _write(database, query, batches, "edges", progress, workers=1)


def _write(
    database: Database,
    query: str,
    batches: Iterable[dict[str, Any]],
    what: str,
    progress: Progress,
    workers: int = 2,
) -> None:
    done = overlapped(lambda parameters: database.write(query, **parameters), batches, workers)
    for _ in progress.track(done, f"Storing {what}", "batches"):
        pass


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, BATCH_ROWS)):
        yield chunk
