"""Draw one graph as nodes and arrows."""

import math
from xml.etree.ElementTree import Element

from PIL.ImageColor import getrgb

from kgctl.drawing.layout import Edge, Route, lay_out
from kgctl.drawing.panels import Panel
from kgctl.drawing.svg import INK, MUTED, Font, Piece, element, flowed, shortened, stacked
from kgctl.records import SceneObject

LABEL = Font(14, bold=True)
DETAIL = Font(11)
ATTRIBUTES = Font(11, italic=True)
PREDICATE = Font(13)
LINE_COLOUR = "#8792a2"
LONGEST_DETAIL = 24

Pair = tuple[str, str]


class Diagram:
    """A panel's connected parts, each laid out once, and its lone objects. They flow into any width."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._nodes = {item.id: self._node(item) for item in panel.drawn.objects}
        self._predicates: dict[Pair, list[str]] = {}
        for relation in panel.drawn.relations:
            self._predicates.setdefault((relation.subject, relation.object), []).append(relation.predicate)
        parts = [self._part(pairs) for pairs in _connected(list(self._predicates))]
        self._parts = sorted(parts, key=lambda part: -part.height)
        related = {end for pair in self._predicates for end in pair}
        lone = [node for id_, node in self._nodes.items() if id_ not in related]
        self._lone = sorted(lone, key=lambda node: -node.height)
        self.least_width = max((piece.width for piece in (*self._parts, *self._lone)), default=0.0)

    def draw(self, width: float) -> Piece:
        width = max(width, self.least_width)
        groups = ((self._parts, 16), (self._lone, 7))
        return stacked([flowed(pieces, width, gap) for pieces, gap in groups if pieces], 18)

    def _node(self, item: SceneObject) -> Piece:
        """A merged object is filled, and any other is tinted."""
        colour, merged = self._panel.colours[item.id], len(item.merged_from) > 1
        lines = [(LABEL, shortened(item.label))]
        if item.other_labels:
            lines.append((DETAIL, shortened(f"= {', '.join(item.other_labels)}", LONGEST_DETAIL)))
        if item.attributes:
            lines.append((ATTRIBUTES, shortened(", ".join(item.attributes), LONGEST_DETAIL)))
        width = max(font.width(text) for font, text in lines) + 18
        height = 12 + 13 * len(lines)
        fill = colour if merged else _tint(colour)
        node = element(
            "g",
            element("rect", width=width, height=height, rx=6, fill=fill, stroke=colour, stroke_width=1.2),
            *(
                font.write(text, width / 2, 12 + 13.5 * line, "white" if merged else INK, "middle")
                for line, (font, text) in enumerate(lines)
            ),
            class_="node",
            data_object=self._panel.handles[item.id],
        )
        return Piece(node, width, height)

    def _part(self, pairs: list[Pair]) -> Piece:
        """The predicates of a pair are a node between its objects, so that no text overlaps."""
        ids = list(dict.fromkeys(end for pair in pairs for end in pair))
        pieces = [self._nodes[id_] for id_ in ids] + [_words(self._predicates[pair]) for pair in pairs]
        edges = []
        for middle, (subject, object_) in enumerate(pairs, len(ids)):
            edges += [Edge(ids.index(subject), middle, False), Edge(middle, ids.index(object_), True)]
        layout = lay_out([(piece.width, piece.height) for piece in pieces], edges)
        placed = [piece.at(*corner) for piece, corner in zip(pieces, layout.corners, strict=True)]
        relations = [
            element(
                "g",
                *(_line(route) for route in layout.routes[2 * index : 2 * index + 2]),
                placed[len(ids) + index],
                class_="relation",
                data_ends=" ".join(self._panel.handles[end] for end in pair),
            )
            for index, pair in enumerate(pairs)
        ]
        return Piece(element("g", *relations, *placed[: len(ids)]), layout.width, layout.height)


def _connected(pairs: list[Pair]) -> list[list[Pair]]:
    parts: list[list[Pair]] = []
    for pair in pairs:
        touched = [part for part in parts if any(end in pair for other in part for end in other)]
        parts = [part for part in parts if part not in touched]
        parts.append([*(other for part in touched for other in part), pair])
    return parts


def _words(predicates: list[str]) -> Piece:
    lines = [shortened(predicate) for predicate in dict.fromkeys(predicates)]
    width = max(map(PREDICATE.width, lines)) + 8
    texts = (PREDICATE.write(text, width / 2, 8 + 15 * n, MUTED, "middle") for n, text in enumerate(lines))
    height = 2 + 15 * len(lines)
    return Piece(
        element("g", element("rect", width=width, height=height, fill="white"), *texts), width, height
    )


def _line(route: Route) -> Element:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in route.curve)
    line = element("g", stroke=LINE_COLOUR, stroke_width=1.2)
    line.append(element("path", d=f"M{start} C{' '.join(rest)}", fill="none"))
    if route.tip:
        (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
        angle = math.degrees(math.atan2(tip_y - y, tip_x - x))
        turn = f"translate({x:.1f} {y:.1f}) rotate({angle:.0f})"
        line.append(element("path", d="M0,-2.5 L6,0 L0,2.5 Z", fill=LINE_COLOUR, transform=turn))
    return line


def _tint(colour: str) -> str:
    return "#" + "".join(f"{round(255 - (255 - channel) * 0.12):02x}" for channel in getrgb(colour))
