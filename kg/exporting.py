"""The formats that a source can be written in. The command line imports this, so writers load when used."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgctl.errors import InputError

if TYPE_CHECKING:
    from kgctl.api import KnowledgeGraph
    from kgctl.records import SceneGraph
    from kgctl.store.reading import IndexEntry
    from kgctl.vocabulary import VocabularyMapper


class Export(NamedTuple):
    """Which graphs of which source go to which file."""

    kg: KnowledgeGraph
    source: str
    entries: list[IndexEntry]
    path: Path
    vocabulary: VocabularyMapper | None = None

    def graphs(self) -> Iterator[SceneGraph]:
        from kgctl.store.reading import read_graphs

        tracked = self.kg.progress.track(self.entries, "Exporting", "images", len(self.entries))
        graphs = read_graphs(self.kg.database, self.source, tracked)
        return self.vocabulary.map(graphs) if self.vocabulary else graphs


class Exporter(NamedTuple):
    save: Callable[[Export], None]
    suffix: str | None = None
    """The suffix that means this format and no other."""


def _streamed(module: str) -> Callable[[Export], None]:
    """Save through `write(graphs, stream)` in that module of `kgctl.loaders`."""

    def save(export: Export) -> None:
        from kgctl.loaders.files import replacing

        with replacing(export.path) as stream:
            import_module(f"kgctl.loaders.{module}").write(export.graphs(), stream)

    return save


def _save_dgl(export: Export) -> None:
    if export.vocabulary:
        raise InputError("DGL graphs hold words, not class numbers; export them without a vocabulary")
    export.kg.dgl_graphs(export.source, [entry.key for entry in export.entries]).save(export.path)


def _save_coco(export: Export) -> None:
    from kgctl.loaders import coco_export
    from kgctl.loaders.class_table import ClassTable
    from kgctl.loaders.files import replacing

    classes = export.vocabulary.classes if export.vocabulary else ClassTable()
    with replacing(export.path) as stream:
        coco_export.write(export.graphs(), stream, classes.objects.index, classes.predicates.index)


EXPORTERS = {
    "native": Exporter(_streamed("native"), ".jsonl"),
    "vg": Exporter(_streamed("visual_genome_export")),
    "coco": Exporter(_save_coco),
    "graphml": Exporter(_streamed("graphml"), ".graphml"),
    "dgl": Exporter(_save_dgl),
}


def choose_format(path: Path, format: str | None) -> str:
    """`format` if given, else the one that the suffix names, else native."""
    if format is None:
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        return next((name for name, exporter in EXPORTERS.items() if exporter.suffix == suffix), "native")
    if format.lower() not in EXPORTERS:
        raise InputError(f"cannot export as {format!r}; choose from {', '.join(EXPORTERS)}")
    return format.lower()
