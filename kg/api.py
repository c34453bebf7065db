"""The Python API. Each method imports its machinery when called, so that a small query starts quickly."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kgctl import extras
from kgctl.align.options import DEFAULT_IOU, AlignOptions
from kgctl.errors import InputError
from kgctl.progress import Progress
from kgctl.records import SceneGraph
from kgctl.server.local import USERNAME, LocalServer
from kgctl.store.database import Database
from kgctl.store.querying import Rows, run_query
from kgctl.store.reading import IndexEntry, read_graphs, read_index, select_images
from kgctl.store.schema import ensure_schema, recorded
from kgctl.store.sources import Source, read_sources, require_source

if TYPE_CHECKING:
    from kgctl.align.evaluation import AlignmentScore
    from kgctl.align.job import AlignReport
    from kgctl.generation.bottom_up import BottomUpReport
    from kgctl.generation.run import GenerateReport
    from kgctl.ingest import IngestReport
    from kgctl.kbgan.training import KbGanReport
    from kgctl.knowledge import KnowledgeReport
    from kgctl.models.training import Epoch
    from kgctl.relations.evaluation import SggReport

PathLike = str | os.PathLike[str]
Images = Iterable[str | int] | None
"""Image keys or bare ids; None means every image."""


def connect(home: PathLike | None = None, *, quiet: bool = False) -> KnowledgeGraph:
    """Open the graph in `home`, starting its server if need be.

    Without `home`, this is the server at `NEO4J_URI` if that is set, else the one in `KGCTL_HOME`.
    `quiet` turns off progress on standard error.
    """
    progress = Progress(quiet)
    if home is None and (uri := os.environ.get("NEO4J_URI")):
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or USERNAME, password) if password else None
        database = Database(uri, auth, os.environ.get("NEO4J_DATABASE") or None)
    else:
        server = LocalServer(home, progress)
        database = Database(server.start().uri, (USERNAME, server.password), "neo4j")
    try:
        ensure_schema(database)
    except BaseException:
        database.close()
        raise
    return KnowledgeGraph(database, progress)


class KnowledgeGraph:
    """Scene graphs, WordNet and ConceptNet in one database. Get one from `connect`."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self.database = database
        self.progress = progress
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A local server keeps running."""
        self.database.close()

    def ingest_wordnet(self, path: PathLike | None = None) -> KnowledgeReport:
        """Load WordNet 3.0 from Princeton's files at `path`, or from a download, unless it is loaded."""
        from kgctl.knowledge import load_wordnet

        return load_wordnet(self.database, Path(path) if path else None, self.progress)

    def ensure_wordnet(self) -> None:
        if recorded(self.database, "wordnet") is None:
            self.ingest_wordnet()

    def ingest_conceptnet(self, path: PathLike) -> KnowledgeReport:
        """Load the English edges of a ConceptNet assertions dump, plain or gzipped."""
        from kgctl.knowledge import load_conceptnet

        return load_conceptnet(self.database, Path(path), self.progress)

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        source: str,
        *,
        format: str | None = None,
        ids: str | None = None,
        photos: PathLike | None = None,
    ) -> IngestReport:
        """Store the graphs in some files under `source`, each replacing any earlier graph of its image."""
        from kgctl.ingest import ingest_files

        files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
        return ingest_files(
            self.database, files, source, format, ids, Path(photos) if photos else None, self.progress
        )

    def write(
        self, graphs: Iterable[SceneGraph], source: str, *, made_by: Mapping[str, Any] | None = None
    ) -> IngestReport:
        """Store records as `ingest` stores a file's. `made_by` says how they were made."""
        from kgctl.ingest import ingest_records

        return ingest_records(self.database, graphs, source, made_by or {}, self.progress)

    def align(
        self,
        sources: Sequence[str],
        name: str,
        *,
        rule: str = "default",
        iou: float = DEFAULT_IOU,
        min_score: float | None = None,
        prefer: str | None = None,
        images: Images = None,
    ) -> AlignReport:
        """Merge two or more sources into the source `name`. The inputs do not change."""
        from kgctl.align.job import align

        options = AlignOptions(rule, float(iou), min_score, prefer)
        inputs = [self.source(source).name for source in _listed(sources)]
        return align(self.database, inputs, name, options, images, self.progress)

    def evaluate_alignment(self, name: str, pairs: PathLike, *, images: Images = None) -> AlignmentScore:
        """Score the alignment `name` against a table of judged pairs."""
        from kgctl.align.evaluation import evaluate
        from kgctl.loaders import judged_pairs

        return evaluate(self.database, self.source(name).name, judged_pairs.read(Path(pairs)), images)

    def generate(
        self, photos: PathLike | Iterable[PathLike] = (), source: str = "photos", **options: Any
    ) -> GenerateReport:
        """Make graphs of photographs. The options are those of `kgctl.generation.run.generate`."""
        extras.require("models")
        from kgctl.generation.run import generate

        return generate(self, photos, source, **options)

    def train_bottom_up(self, source: str, output: PathLike, **options: Any) -> BottomUpReport:
        """Train the attribute head. The options are those of `kgctl.generation.bottom_up.train_bottom_up`."""
        extras.require("models")
        from kgctl.generation.bottom_up import train_bottom_up

        return train_bottom_up(self, source, Path(output), **options)

    def train_comptransr(self, source: str, output: PathLike, **options: Any) -> list[Epoch]:
        """Train the relation model. The options are those of `kgctl.relations.training.train_comptransr`."""
        extras.require("models")
        from kgctl.relations.training import train_comptransr

        return train_comptransr(self, source, Path(output), **options)

    def evaluate_sgg(self, predicted: str | None = None, *, truth: str, **options: Any) -> SggReport:
        """Score scene graphs. The options are those of `kgctl.relations.evaluation.evaluate_sgg`."""
        from kgctl.relations.evaluation import evaluate_sgg

        return evaluate_sgg(self, predicted, truth=truth, **options)

    def train_kbgan(self, source: str, output: PathLike, **options: Any) -> KbGanReport:
        """Train KB-GAN. The options are those of `kgctl.kbgan.training.train_kbgan`."""
        extras.require("models")
        from kgctl.kbgan.training import train_kbgan

        return train_kbgan(self, source, Path(output), **options)

    def query(self, cypher: str, params: Mapping[str, Any] | None = None, *, write: bool = False) -> Rows:
        """Run Cypher and return a list of dicts. Unless `write` is set, the server refuses any change."""
        for source in read_sources(self.database).values():
            self._warn(source.warning)
        if re.search(r"\b(Synset|SENSE|HYPERNYM)\b", cypher) and recorded(self.database, "wordnet") is None:
            self._warn("WordNet is not loaded whole; `kgctl ingest wordnet` loads it")
        if re.search(r"\bTerm\b", cypher) and recorded(self.database, "conceptnet") == "incomplete":
            self._warn("ConceptNet is incomplete; run `kgctl ingest conceptnet` again")
        return run_query(self.database, cypher, params or {}, write=write)

    def source(self, name: str) -> Source:
        """How a source was made, and its state. Warns if it is incomplete or stale."""
        source = require_source(self.database, name)
        self._warn(source.warning)
        return source

    def sources(self) -> list[dict[str, Any]]:
        """Each source's name, state, counts and inputs."""
        counts = {row["name"]: row.data() for row in self.database.read("sources_list")}
        return [
            {"name": name, "state": source.state, **counts[name], "inputs": source.inputs}
            for name, source in read_sources(self.database).items()
            if name in counts
        ]

    def stats(self, sources: Sequence[str] = ()) -> list[dict[str, Any]]:
        """The mean and the largest number of objects, relations and attributes per image, by source."""
        names = [self.source(name).name for name in _listed(sources) or read_sources(self.database)]
        return [
            {"source": name, **self.database.read("source_stats", source=name)[0].data()} for name in names
        ]

    def index(self, source: str, images: Images = None) -> list[IndexEntry]:
        """A source's graphs without their contents, sorted by key."""
        entries = read_index(self.database, self.source(source).name)
        if images is None:
            return entries
        chosen = select_images(self.database, images, entries)
        return [entry for entry in entries if entry.image in chosen]

    def graphs(self, source: str, images: Images = None) -> Iterator[SceneGraph]:
        """Stream a source's graphs, sorted by key."""
        return read_graphs(self.database, source, self.index(source, images))

    def export(self, source: str, path: PathLike, *, format: str = "native", images: Images = None) -> int:
        """Write a source to a file, and return the number of graphs."""
        from kgctl.loaders import native
        from kgctl.loaders.files import replacing

        if format != "native":
            raise InputError(f"cannot export as {format!r}; the format is native")
        entries = self.index(source, images)
        tracked = self.progress.track(entries, "Exporting", "images", len(entries))
        with replacing(Path(path)) as stream:
            native.write(read_graphs(self.database, source, tracked), stream)
        return len(entries)

    def drop(self, source: str) -> int:
        """Delete a source and return the number of its graphs. Alignments built on it stay, as stale."""
        from kgctl.store.dropping import drop_source

        return drop_source(self.database, require_source(self.database, source), self.progress)

    def _warn(self, message: str | None) -> None:
        if message and message not in self._warned:
            self._warned.add(message)
            self.progress.warn(message)


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
