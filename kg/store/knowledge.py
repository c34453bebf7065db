"""Write WordNet and ConceptNet. Both loads can be interrupted, repeated and run twice at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from kgctl.progress import Progress
from kgctl.store.database import Database, Transaction, overlapped, run

Item = TypeVar("Item")
Edge = tuple[str, str, str, Any]
"""Type, start, end and the value of the edge's one property."""

BATCH_ROWS = 5000


def write_terms(database: Database, terms: Iterable[str], progress: Progress) -> None:
    """`terms` must be sorted."""
    done = overlapped(lambda batch: database.write("terms_create", terms=batch), _chunks(terms))
    for _ in progress.track(done, "Storing terms", "batches"):
        pass


def write_synsets(database: Database, synsets: Sequence[Sequence[Any]], progress: Progress) -> None:
    _create_once(database, "wordnet_synsets", "synsets", synsets, progress)


def write_synset_links(database: Database, links: Iterable[Edge], progress: Progress) -> None:
    """`links` must be sorted, so that those of one type are together."""
    for type_, group in groupby(links, key=itemgetter(0)):
        rows = [link[1:] for link in group]
        _create_once(database, "wordnet_links", f"{type_} links", rows, progress, type=type_)


def write_term_edges(database: Database, edges: Iterable[Edge], progress: Progress) -> None:
    """`edges` must be sorted, so that those of one type are together."""
    batches = (
        {"type": type_, "edges": batch}
        for type_, group in groupby(edges, key=itemgetter(0))
        for batch in _chunks([*edge[1:]] for edge in group)
    )
    # One writer: edges meet on the same few hubs, where two would only deadlock and retry.
    done = overlapped(lambda batch: database.write("conceptnet_edges", **batch), batches, workers=1)
    for _ in progress.track(done, "Storing edges", "batches"):
        pass


def _create_once(
    database: Database,
    query: str,
    what: str,
    rows: Sequence[Sequence[Any]],
    progress: Progress,
    **shared: str,
) -> None:
    """Store rows that are the same in every run. A locked count of those done spares the slow MERGE."""
    counter = f"wordnet {what}"

    def store_next(transaction: Transaction) -> None:
        done = run(transaction, "fact_lock_count", name=counter)[0][0]
        if batch := [[*row] for row in rows[done : done + BATCH_ROWS]]:
            run(transaction, query, rows=batch, **shared)
            run(transaction, "fact_write", name=counter, value=done + len(batch))

    starts = range(0, len(rows), BATCH_ROWS)
    for _ in progress.track(starts, f"Storing {what}", "batches", len(starts)):
        database.transact(store_next, write=True)


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, BATCH_ROWS)):
        yield chunk
