"""Load WordNet and ConceptNet into the database."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kgctl.inflections import Inflections
from kgctl.loaders import conceptnet, wordnet
from kgctl.progress import Progress
from kgctl.store import knowledge
from kgctl.store.database import Database
from kgctl.store.schema import record, recorded


@dataclass(frozen=True)
class KnowledgeReport:
    """What a knowledge base put in the database, and the rows that were left out, by cause."""

    stored: dict[str, int]
    skipped: dict[str, int]


def load_wordnet(database: Database, path: Path | None, progress: Progress) -> KnowledgeReport:
    files = wordnet.Files(path) if path else None
    if recorded(database, "wordnet") is None:
        progress.say("Loading WordNet 3.0, once for this database...")
        files = files or _download(progress)
        content = wordnet.read(files)
        knowledge.write_terms(database, content.terms, progress)
        knowledge.write_synsets(database, content.synsets, progress)
        knowledge.write_synset_links(database, content.links, progress)
        _store_inflections(database, files)
        record(database, "wordnet", wordnet.RELEASE)  # last, so that half a load is never taken for whole
    return KnowledgeReport(dict(database.read("wordnet_counts")[0].items()), {})


def ensure_wordnet(database: Database, progress: Progress) -> None:
    if recorded(database, "wordnet") is None:
        load_wordnet(database, None, progress)


def read_inflections(database: Database, progress: Progress) -> Inflections:
    """WordNet's word forms. They are stored apart, so that an ingest need not wait for all of WordNet."""
    stored = recorded(database, "inflections") or _store_inflections(database, _download(progress))
    return msgspec.json.decode(stored, type=Inflections)


def load_conceptnet(database: Database, path: Path, progress: Progress) -> KnowledgeReport:
    skipped: Counter[str] = Counter()
    progress.say(f"Reading {path}...")
    with conceptnet.read(path, skipped) as content:
        record(database, "conceptnet", "incomplete")
        knowledge.write_terms(database, content.terms(), progress)
        knowledge.write_term_edges(database, content.edges(), progress)
        record(database, "conceptnet", "complete")
        return KnowledgeReport({"edges": content.edge_count}, dict(+skipped))


def _store_inflections(database: Database, files: wordnet.Files) -> str:
    text = msgspec.json.encode(wordnet.read_inflections(files), order="deterministic").decode()
    record(database, "inflections", text)
    return text


def _download(progress: Progress) -> wordnet.Files:
    from kgctl.server.downloads import fetch

    return wordnet.Files(fetch("wordnet", progress)[0])
