"""The Python API. Each method imports its machinery when called, so that a small query starts quickly."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kgctl import extras
from kgctl.align.options import DEFAULT_IOU, AlignOptions, Overrides
from kgctl.drawing.limits import MAX_OBJECTS, MAX_RELATIONS, Limits
from kgctl.errors import InputError
from kgctl.exporting import EXPORTERS, Export, choose_format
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
    from kgctl.align.job import AlignReport, RecordMerger
    from kgctl.find.search import Hit, Hits
    from kgctl.generation.bottom_up import BottomUpReport
    from kgctl.generation.run import GenerateReport
    from kgctl.ingest import IngestReport
    from kgctl.kbgan.training import KbGanReport
    from kgctl.knowledge import KnowledgeReport
    from kgctl.models.retrieval.dgl_graphs import DglGraphs
    from kgctl.models.training import Epoch
    from kgctl.relations.evaluation import SggReport
    from kgctl.retrieval.evaluation import RetrievalScore
    from kgctl.retrieval.search import CaptionHit, ImageHit
    from kgctl.retrieval.training import RetrievalReport
    from kgctl.vocabulary import VocabularyMapper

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


def backup(file: PathLike, home: PathLike | None = None) -> None:
    """Write the whole database of a home to `file`. Its server pauses meanwhile."""
    from kgctl.server import backups

    backups.back_up(_local_server(home), Path(file), Progress())


def restore(file: PathLike, home: PathLike | None = None) -> Path:
    """Replace the database of a home with a backup, and return the file that holds the replaced one."""
    from kgctl.server import backups

    return backups.restore(_local_server(home), Path(file), Progress())


def _local_server(home: PathLike | None) -> LocalServer:
    if home is None and os.environ.get("NEO4J_URI"):
        raise InputError(
            "NEO4J_URI is set, and kgctl backs up only its local server; use that server's own tools"
        )
    return LocalServer(home)


class KnowledgeGraph:
    """Scene graphs, WordNet and ConceptNet in one database. Get one from `connect`."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self.database = database
        self.progress = progress
        self._warned: set[str] = set()
        self._merger: RecordMerger | None = None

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
        from kgctl.knowledge import ensure_wordnet

        ensure_wordnet(self.database, self.progress)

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
        overrides: PathLike | None = None,
        images: Images = None,
    ) -> AlignReport:
        """Merge two or more sources into the source `name`. The inputs do not change."""
        from kgctl.align.job import align

        options = _align_options(rule, iou, min_score, prefer, overrides)
        inputs = [self.source(source).name for source in _listed(sources)]
        return align(self.database, inputs, name, options, images, self.progress)

    def merge(
        self,
        sources: Mapping[str, Iterable[SceneGraph]],
        *,
        rule: str = "default",
        iou: float = DEFAULT_IOU,
        min_score: float | None = None,
        prefer: str | None = None,
        overrides: PathLike | None = None,
    ) -> list[SceneGraph]:
        """Merge records in memory as `align` merges stored ones. Only WordNet is read from the database."""
        from kgctl.align.job import RecordMerger

        options = _align_options(rule, iou, min_score, prefer, overrides)
        merger = self._merger
        if merger is None or merger.options != options:
            merger = self._merger = RecordMerger(self.database, options, self.progress)
        return merger.merge(sources)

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

    def find(self, question: str, source: str | Sequence[str] = (), *, limit: int | None = None) -> Hits:
        """The images that answer a question such as "person riding animal", in one, some or all sources."""
        from kgctl.find.search import find

        sources = [self.source(name) for name in _listed(source) or read_sources(self.database)]
        return find(self.database, question, sources, limit, self.progress)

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

    def vocabulary(self, path: PathLike, *more: PathLike) -> VocabularyMapper:
        """Read vocabulary files, to `map` graphs or `export` them. Its `report` then says what it did."""
        from kgctl.vocabulary import open_vocabulary

        return open_vocabulary(self.database, [Path(file) for file in (path, *more)], self.progress)

    def export(
        self,
        source: str,
        path: PathLike,
        *,
        format: str | None = None,
        images: Images = None,
        vocabulary: PathLike | VocabularyMapper | None = None,
    ) -> int:
        """Write a source to a file, by default in the format that its suffix names, and count the graphs."""
        exporter = EXPORTERS[choose_format(Path(path), format)]
        entries = self.index(source, images)
        mapper = self.vocabulary(vocabulary) if isinstance(vocabulary, str | os.PathLike) else vocabulary
        exporter.save(Export(self, source, entries, Path(path), mapper))
        return len(entries)

    def show(
        self,
        image: PathLike | int,
        path: PathLike,
        *,
        source: Sequence[str] = (),
        photos: PathLike | None = None,
        max_objects: int = MAX_OBJECTS,
        max_relations: int = MAX_RELATIONS,
    ) -> None:
        """Draw a picture's graphs into an `.html`, `.png` or `.svg` file. `source` is one name or several."""
        from kgctl.drawing.stored import show

        limits = Limits(max_objects, max_relations)
        show(self, str(image), Path(path), _listed(source), Path(photos) if photos else None, limits)

    def gallery(self, hits: Sequence[Hit | ImageHit], path: PathLike, title: str = "Results") -> None:
        """Draw what matched in the first hits of `find` or `search`, as `.html`, `.png` or `.svg`."""
        from kgctl.drawing.results import draw_hits

        draw_hits(self, hits, Path(path), title)

    def drop(self, source: str) -> int:
        """Delete a source and return the number of its graphs. Alignments built on it stay, as stale."""
        from kgctl.retrieval.vectors import drop_vectors
        from kgctl.store.dropping import drop_source

        count = drop_source(self.database, require_source(self.database, source), self.progress)
        drop_vectors(self.database, source)
        return count

    def dgl_graphs(self, source: str, images: Images = None) -> DglGraphs:
        """A source as DGL graphs, with objects, attributes and predicates as nodes."""
        extras.require("dgl")
        from kgctl.retrieval.splits import read_dgl_graphs

        return read_dgl_graphs(self, source, images)

    def search(
        self, text: str, source: str | None = None, *, limit: int = 10, model: PathLike | None = None
    ) -> list[ImageHit]:
        """The images whose graphs best fit `text`, by their own words or by a trained `model`."""
        from kgctl.retrieval.search import search_images

        return search_images(self, text, source, limit, model)

    def search_captions(
        self, image: str | int, source: str | None = None, *, limit: int = 10, model: PathLike | None = None
    ) -> list[CaptionHit]:
        """The stored captions that best fit the graph of `image`."""
        from kgctl.retrieval.search import search_captions

        return search_captions(self, str(image), source, limit, model)

    def search_parameters(
        self, text: str, source: str | None = None, *, model: PathLike | None = None
    ) -> dict[str, Any]:
        """Bring a source's vector index up to date; return its name and `text` as `index` and `vector`."""
        from kgctl.retrieval.search import search_parameters

        return search_parameters(self, text, source, model)

    def train_retrieval(self, source: str, output: PathLike, **options: Any) -> RetrievalReport:
        """Train on a source's captioned images. See `kgctl.retrieval.training.train` for the options."""
        extras.require("dgl")
        from kgctl.retrieval.training import train

        return train(self, source, Path(output), **options)

    def evaluate_retrieval(self, sources: Sequence[str], **options: Any) -> list[RetrievalScore]:
        """Recall in both directions. See `kgctl.retrieval.evaluation.evaluate` for the options."""
        extras.require("models")
        from kgctl.retrieval.evaluation import evaluate

        return evaluate(self, _listed(sources), **options)

    def _warn(self, message: str | None) -> None:
        if message and message not in self._warned:
            self._warned.add(message)
            self.progress.warn(message)


def _align_options(
    rule: str, iou: float, min_score: float | None, prefer: str | None, overrides: PathLike | None
) -> AlignOptions:
    from kgctl.loaders.overrides import read

    return AlignOptions(
        rule, float(iou), min_score, prefer, read(Path(overrides)) if overrides else Overrides()
    )


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
