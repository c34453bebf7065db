"""Remove a source, in transactions small enough for any heap."""

from kgctl.progress import Progress
from kgctl.store.database import Database
from kgctl.store.reading import read_index
from kgctl.store.sources import Source, begin, dependents, read_sources
from kgctl.store.writing import delete_graphs

TERMS_AT_ONCE = 20_000


def drop_source(database: Database, source: Source, progress: Progress) -> int:
    """Return how many graphs the source had. If this is interrupted, the source is left incomplete."""
    begin(database, source.name, "a drop", source.made_by, source.inputs)
    entries = read_index(database, source.name)
    delete_graphs(database, source.name, progress.track(entries, "Dropping", "images", len(entries)))
    while (
        database.write("terms_delete_unused", source=source.name, limit=TERMS_AT_ONCE)[0][0] == TERMS_AT_ONCE
    ):
        pass
    database.write("sources_outdate", names=sorted(dependents(read_sources(database), [source.name])))
    database.write("source_delete", name=source.name)
    return len(entries)
