"""The graph encoders. Each maps a `GraphBatch` to one row per graph, of the words' width."""

from collections.abc import Sequence
from typing import NamedTuple

import dgl
import torch
from dgl.nn import GraphConv
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize, one_hot, relu

from kgctl.models.retrieval.dgl_graphs import Kind, to_dgl
from kgctl.models.retrieval.text_cache import CachedText
from kgctl.records import SceneGraph

_FEATURES = 12 + len(Kind)
_FEATURE_WIDTH = 64
_WORD_SCALE = 10  # unit vectors are too short for a layer's default initialisation
_LEARNED_SHARE = 0.2


class GraphBatch(NamedTuple):
    graph: dgl.DGLGraph
    words: Tensor
    """The embeddings that `graph.ndata["word"]` points into."""


class GraphInputs:
    """Graphs that are converted and embedded once, and batched many times."""

    def __init__(self, graphs: Sequence[SceneGraph], text: CachedText) -> None:
        converted = to_dgl(graphs)
        self._graphs = converted.graphs
        self._words = text.encode(converted.words)

    def __call__(self, positions: Sequence[int]) -> GraphBatch:
        graph = dgl.batch([self._graphs[position] for position in positions])
        used, graph.ndata["word"] = graph.ndata["word"].unique(return_inverse=True)
        return GraphBatch(graph, self._words[used])


class PaperGcn(nn.Module):
    """The ESA paper's encoder: two graph convolutions over word embeddings, and the mean of the nodes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = GraphConv(width, width)
        self.second = GraphConv(width, width)

    def forward(self, batch: GraphBatch) -> Tensor:
        graph = dgl.add_self_loop(dgl.add_reverse_edges(batch.graph, copy_ndata=False))
        nodes = batch.words[batch.graph.ndata["word"]] * _WORD_SCALE
        nodes = self.second(graph, relu(self.first(graph, nodes)))
        # DGL's own mean is NaN for a batch without a node.
        sizes: Tensor = batch.graph.batch_num_nodes().clamp(min=1)
        return _pool(batch.graph, nodes, "sum") / sizes[:, None]


class GatedGcn(nn.Module):
    """Words modulated by geometry, a residual convolution in each direction, and gated pooling.

    The result is added to the gated sum of the graph's frozen word embeddings. That path starts close to
    the captions, which matters with few training images, and it carries labels that training never saw.
    """

    def __init__(self, width: int, hidden: int = 256) -> None:
        super().__init__()
        self.word = nn.Linear(width, hidden)
        self.features = nn.Sequential(nn.Linear(_FEATURES, _FEATURE_WIDTH), nn.GELU())
        self.modulation = nn.Linear(_FEATURE_WIDTH, 2 * hidden)
        self.along = GraphConv(hidden, hidden, norm="right", allow_zero_in_degree=True)
        self.against = GraphConv(hidden, hidden, norm="right", allow_zero_in_degree=True)
        self.gate = nn.Linear(hidden + _FEATURE_WIDTH, 1)
        self.output = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * hidden, width))
        self.word_shift = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.word_shift.weight)

    def forward(self, batch: GraphBatch) -> Tensor:
        graph, words = batch
        word = graph.ndata["word"]
        owner = torch.repeat_interleave(graph.batch_num_nodes())
        features = self.features(_node_features(graph, owner, len(words)))
        scale, shift = self.modulation(features).chunk(2, 1)
        nodes = gelu(self.word(words * _WORD_SCALE).index_select(0, word) * (1 + scale) + shift)
        reverse = dgl.reverse(graph, copy_ndata=False)
        nodes = nodes + gelu(self.along(graph, nodes) + self.against(reverse, nodes)) / 2

        gate = self.gate(torch.cat([nodes, features], 1)).sigmoid()
        gated = nodes * gate
        mean = _pool(graph, gated, "sum") / (_pool(graph, gate, "sum") + 1)
        learned: Tensor = self.output(torch.cat([mean, _pool(graph, gated, "max")], 1))

        # Repeats of a word add up as a root, so that twenty windows do not outweigh the bus.
        energy = words.new_zeros(graph.batch_size, len(words))
        energy = energy.index_put((owner, word), gate[:, 0] ** 2, accumulate=True)
        bag = ((energy + 1e-4).sqrt() - 1e-2) * (energy > 0)
        return normalize(bag @ (words + self.word_shift(words))) + learned * _LEARNED_SHARE


def _pool(graph: dgl.DGLGraph, nodes: Tensor, reducer: str) -> Tensor:
    """One row per graph; zeros for an empty one."""
    pooled: Tensor = dgl.ops.segment_reduce(graph.batch_num_nodes(), nodes, reducer)
    return pooled


def _node_features(graph: dgl.DGLGraph, owner: Tensor, word_count: int) -> Tensor:
    """(nodes, _FEATURES), each of about unit range: place, size, prominence, agreement and kind."""
    data = graph.ndata
    corner, opposite = data["box"].chunk(2, 1)
    sides = opposite - corner
    area = sides.prod(1) + 1e-5
    _, namesakes, counts = (owner * word_count + data["word"]).unique(return_inverse=True, return_counts=True)

    def share_of_largest(group: Tensor, areas: Tensor) -> Tensor:
        largest = areas.new_zeros(len(area) + graph.batch_size).scatter_reduce(0, group, areas, "amax")
        return (areas / largest[group].clamp(min=1e-5)).float()

    scalars = [
        area.sqrt() * 3 - 1,
        area.log() / 2 + 1.5,
        counts[namesakes].log(),
        1 / counts[namesakes],
        share_of_largest(namesakes, area),
        share_of_largest(owner, area * (data["kind"] == Kind.OBJECT)),
        data["sources"].log2(),
        data["score"].clamp(0, 1) - 1,
    ]
    kinds = one_hot(data["kind"], len(Kind))
    return torch.cat([corner + opposite - 1, sides * 2 - 0.6, torch.stack(scalars, 1), kinds], 1)
