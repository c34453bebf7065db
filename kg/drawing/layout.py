"""Place the nodes and route the edges of a directed graph with Graphviz, which pygraphviz's wheels contain.

Graphviz is given only sizes and numbers. It never sees users' text, and needs no fonts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pygraphviz import AGraph

Point = tuple[float, float]

POINTS_PER_INCH = 72


class Edge(NamedTuple):
    tail: int
    head: int
    has_arrow: bool


class Route(NamedTuple):
    curve: list[Point]
    """The control points of cubic Bézier segments."""
    tip: Point | None
    """Where the arrow points. Its base is the end of the curve."""


class Layout(NamedTuple):
    width: float
    height: float
    corners: list[Point]
    routes: list[Route]


def lay_out(sizes: Sequence[Point], edges: Sequence[Edge]) -> Layout:
    """Rank boxes of the given sizes from left to right. Results are in the order of the arguments."""
    # The limits bound the search for fewer crossings, which is slow on a dense graph.
    graph = AGraph(directed=True, rankdir="LR", ranksep=0.3, nodesep=0.12, nslimit=4, mclimit=0.5)
    graph.node_attr.update(shape="box", label="", fixedsize="true")
    for index, size in enumerate(sizes):
        across, down = (f"{length / POINTS_PER_INCH:.4f}" for length in size)
        graph.add_node(index, width=across, height=down)
    for edge in edges:
        graph.add_edge(edge.tail, edge.head, dir="forward" if edge.has_arrow else "none", arrowsize=0.6)
    graph.layout("dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.removeprefix("e,").split(","))
        return x - left, top - y

    corners = []
    for index, (width, height) in enumerate(sizes):
        x, y = point(graph.get_node(index).attr["pos"])
        corners.append((x - width / 2, y - height / 2))
    routes = []
    for edge in edges:
        points = [point(text) for text in graph.get_edge(edge.tail, edge.head).attr["pos"].split()]
        routes.append(Route(points[1:], points[0]) if edge.has_arrow else Route(points, None))
    return Layout(right - left, top - bottom, corners, routes)
