"""Scene graphs as DGL graphs in which objects, attributes and predicates are all nodes."""

import shutil
from collections.abc import Iterable
from enum import IntEnum
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dgl
import msgspec
import numpy as np
import torch

from kgctl.errors import InputError
from kgctl.loaders.files import replacing
from kgctl.models.retrieval.layout import unit_boxes
from kgctl.records import SceneGraph, normalise

FORMAT_VERSION = 1


class Kind(IntEnum):
    OBJECT = 0
    ATTRIBUTE = 1
    PREDICATE = 2
    OTHER_LABEL = 3


class DglGraphs(NamedTuple):
    """Edges run subject -> predicate -> object, and from an attribute or other label to its object.

    Node data: `kind`, a `Kind`; `word`, a position in `words`; `box`, from 0 to 1 (a predicate's encloses
    both ends); `score`, 1 where there is none; `sources`, how many sources agree on the node.
    A graph's objects come first, in their stored order.
    """

    graphs: list[dgl.DGLGraph]
    words: list[str]
    images: list[str]
    captions: list[list[str]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `dgl.save_graphs` file. Its labels hold only tensors, so text goes as bytes of JSON."""
        if Path(path).suffix.lower() == ".gz":
            raise InputError(f"{path}: DGL cannot read a gzipped file; choose another name")
        header = msgspec.json.encode(_Header(FORMAT_VERSION, self.words, self.images, self.captions))
        labels = {"kgctl": torch.frombuffer(bytearray(header), dtype=torch.uint8)}
        # DGL writes only to a file name, and reports a bad one with a C++ stack trace.
        with replacing(Path(path)) as stream, TemporaryDirectory() as folder:
            draft = Path(folder, "graphs")
            dgl.save_graphs(str(draft), self.graphs, labels)
            with draft.open("rb") as content:
                shutil.copyfileobj(content, stream)


class _Header(msgspec.Struct):
    version: int
    words: list[str]
    images: list[str]
    captions: list[list[str]]


def to_dgl(graphs: Iterable[SceneGraph]) -> DglGraphs:
    positions: dict[str, int] = {}
    converted, images, captions = [], [], []
    for graph in graphs:
        converted.append(_convert(graph, positions))
        images.append(graph.image)
        captions.append([*graph.captions])
    return DglGraphs(converted, [*positions], images, captions)


def read_dgl(path: str | PathLike[str]) -> DglGraphs:
    """Read what `kgctl export --format dgl` wrote."""
    try:
        graphs, labels = dgl.load_graphs(str(path))
        header = msgspec.json.decode(labels["kgctl"].numpy().tobytes(), type=_Header)
    except (dgl.DGLError, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is missing, or is not a DGL file that kgctl wrote") from error
    if header.version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer kgctl (format {header.version}); upgrade to read it")
    return DglGraphs(graphs, header.words, header.images, header.captions)


def _convert(graph: SceneGraph, positions: dict[str, int]) -> dgl.DGLGraph:
    # A node is its kind, word, score and number of sources, and the two objects whose boxes it spans.
    nodes: list[tuple[Kind, str, float | None, int, int, int]] = []
    edges: list[tuple[int, int]] = []
    for node, thing in enumerate(graph.objects):
        sources = len({origin.source for origin in thing.merged_from})
        nodes.append((Kind.OBJECT, thing.label, thing.score, sources, node, node))
    for owner, thing in enumerate(graph.objects):
        for kind, words in ((Kind.ATTRIBUTE, thing.attributes), (Kind.OTHER_LABEL, thing.other_labels)):
            for word in words:
                edges.append((len(nodes), owner))
                nodes.append((kind, word, thing.score, 1, owner, owner))
    node_of = {thing.id: node for node, thing in enumerate(graph.objects)}
    for relation in graph.relations:
        start, end = node_of[relation.subject], node_of[relation.object]
        edges += [(start, len(nodes)), (len(nodes), end)]
        nodes.append((Kind.PREDICATE, relation.predicate, relation.score, len(relation.sources), start, end))

    kinds, texts, scores, counts, starts, ends = zip(*nodes, strict=True) if nodes else [()] * 6
    spanned = unit_boxes(graph)[np.array([starts, ends], np.int64)]
    columns = {
        "kind": np.array(kinds, np.int64),
        "word": np.array([positions.setdefault(normalise(text), len(positions)) for text in texts], np.int64),
        "box": np.hstack([spanned.min(0)[:, :2], spanned.max(0)[:, 2:]]),
        "score": np.array([1 if score is None else score for score in scores], np.float32),
        "sources": np.array(counts, np.int64).clip(min=1),
    }
    tails, heads = torch.from_numpy(np.array(edges, np.int64).reshape(-1, 2).T.copy())
    converted = dgl.graph((tails, heads), num_nodes=len(nodes))
    converted.ndata.update({name: torch.from_numpy(column) for name, column in columns.items()})
    return converted
