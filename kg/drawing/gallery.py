"""Many pictures on one sheet: the results of `find` and `search`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kgctl.drawing.diagram import Diagram
from kgctl.drawing.figure import headed
from kgctl.drawing.limits import Limits
from kgctl.drawing.output import fill_template, write_drawing
from kgctl.drawing.panels import make_panels
from kgctl.drawing.picture import Picture
from kgctl.drawing.svg import MUTED, Font, Piece, flowed, stacked
from kgctl.records import SceneGraph

CARD_WIDTH = 340
PICTURE_HEIGHT = 255
COLUMNS = 4
GAP = 24
CARD_LIMITS = Limits(objects=10, relations=10)
HEADING = Font(22, bold=True)
CAPTION = Font(12, italic=True)


class Card(NamedTuple):
    """A graph, or the part of it that matched, and a few words such as its score."""

    graph: SceneGraph
    note: str = ""


def write_gallery(cards: Iterable[Card], path: str | os.PathLike[str], title: str) -> int:
    """Write cards to an `.html`, `.png` or `.svg` file, and return how many have no photograph."""
    drawn, missing = [], 0
    for card in cards:
        picture = Picture([card.graph], CARD_WIDTH, PICTURE_HEIGHT)
        drawn.append(_draw_card(card, picture))
        missing += bool(picture.missing)
    write_drawing(
        Path(path),
        page=lambda: fill_template("gallery.html", title=title, cards=drawn),
        figure=lambda: _sheet(drawn, title),
    )
    return missing


def _draw_card(card: Card, picture: Picture) -> Piece:
    [panel] = make_panels([("", card.graph)], CARD_LIMITS)
    parts = [picture.draw(picture.boxes(panel))]
    for caption in card.graph.captions[:1]:
        parts.append(Piece(CAPTION.write(CAPTION.fit(caption, CARD_WIDTH), 0, 6, MUTED), CARD_WIDTH, 12))
    diagram = Diagram(panel).draw(CARD_WIDTH)
    parts.append(diagram.scaled(CARD_WIDTH / max(diagram.width, CARD_WIDTH)))
    return headed(card.graph.image, card.note, stacked(parts, 10), CARD_WIDTH)


def _sheet(cards: Sequence[Piece], title: str) -> Piece:
    width = min(max(len(cards), 2), COLUMNS) * (CARD_WIDTH + GAP) - GAP
    heading = Piece(HEADING.write(HEADING.fit(title, width), 0, 14), width, 24)
    return stacked([heading, flowed(list(cards), width, GAP)], GAP)
