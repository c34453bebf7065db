"""Link each stored label, once, to every synset that it is a kind of, so that a search only follows edges."""

from uuid import uuid4

from kgctl.align.lexicon import Lexicon
from kgctl.find.denotation import Denotation, LabelReader
from kgctl.progress import Progress
from kgctl.store.database import Database, overlapped
from kgctl.store.schema import LABELS_READ, create_indexes, record, recorded
from kgctl.store.sources import read_sources

# Raise this when a change here or in kgctl.align should make stored labels be read again.
READING_VERSION = 1
BATCH_LABELS = 2000


def link_labels(database: Database, lexicon: Lexicon, progress: Progress) -> None:
    """Bring the `KIND_OF` edges up to date. This costs two small reads if no source has changed."""
    if recorded(database, LABELS_READ) == str(READING_VERSION) and not _is_being_written(database):
        return
    # A writer that brings labels resets this fact, which then stays unfinished for the next search.
    claim = f"being read by {uuid4()}"
    record(database, LABELS_READ, claim)
    was_being_written = _is_being_written(database)
    create_indexes(database, "find_indexes")
    unread = sorted(text for (text,) in database.read("labels_unread", version=READING_VERSION))
    if len(unread) > BATCH_LABELS:
        progress.say(f"Reading {len(unread):,} new labels, once...")
    reader = LabelReader(lexicon)
    batches = (
        _rows(reader.read(unread[at : at + BATCH_LABELS])) for at in range(0, len(unread), BATCH_LABELS)
    )
    for _ in overlapped(
        lambda rows: database.write("labels_link", labels=rows, version=READING_VERSION), batches, workers=1
    ):
        pass
    if not was_being_written:
        database.write("fact_replace", name=LABELS_READ, old=claim, new=READING_VERSION)


def _is_being_written(database: Database) -> bool:
    return any(source.state == "incomplete" for source in read_sources(database).values())


def _rows(labels: dict[str, Denotation]) -> list[tuple[object, ...]]:
    return [
        (label, found.words, None if found.kinds else " ".join(found.head) or None, list(found.kinds))
        for label, found in labels.items()
    ]
