"""Link each stored label, once, to every synset that it is a kind of, so that a search only follows edges."""

from kgctl import cypher
from kgctl.align.lexicon import Lexicon
from kgctl.errors import DatabaseError
from kgctl.find.denotation import Denotation, LabelReader
from kgctl.progress import Progress
from kgctl.store.database import Database, overlapped
from kgctl.store.schema import record, recorded

# Raise this when a change here or in kgctl.align should make stored labels be read again.
READING_VERSION = 1
BATCH_LABELS = 2000


def link_labels(database: Database, lexicon: Lexicon, progress: Progress) -> None:
    """Bring the `KIND_OF` edges up to date. This costs two small reads if no source has changed."""
    sources = database.read("labels_revisions")
    state = repr([READING_VERSION, *map(tuple, sources)])
    before = recorded(database, "labels")
    if state == before and not any(source["is_incomplete"] for source in sources):
        return
    if before is None:
        _create_indexes(database)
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
    record(database, "labels", state)


def _rows(labels: dict[str, Denotation]) -> list[tuple[object, ...]]:
    return [
        (label, found.words, None if found.kinds else " ".join(found.head) or None, list(found.kinds))
        for label, found in labels.items()
    ]


def _create_indexes(database: Database) -> None:
    for statement in cypher.load("find_indexes").split(";"):
        try:
            database.execute(statement, {}, write=True)
        except DatabaseError:  # IF NOT EXISTS does not cover two clients that create one index at once
            database.execute(statement, {}, write=True)
