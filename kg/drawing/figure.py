"""A still figure: the photograph and the integrated graph, above the graphs that went into it."""

from collections.abc import Sequence
from itertools import islice

from kgctl.drawing.diagram import Diagram
from kgctl.drawing.limits import Limits
from kgctl.drawing.panels import Panel, make_panels, reason
from kgctl.drawing.picture import Picture
from kgctl.drawing.svg import MUTED, Font, Piece, beside, document, element, in_rows, stacked
from kgctl.records import SceneGraph

TITLE = Font(16, bold=True)
SUBTITLE = Font(12)
NAMES = Font(12, bold=True)
HEADER_HEIGHT = 44
LINE_HEIGHT = 19
PICTURE_SIZE = (520, 460)
LEAD_WIDTH = 560
NARROWEST_CARD = 300
GAP = 24
ZOOMS = (1.6, 1.4, 1.2)
LEAD_SHARE = 0.7


def draw_figure(panels: Sequence[Panel], picture: Picture) -> Piece:
    diagrams = [Diagram(panel) for panel in panels]
    boxed = picture.draw(picture.boxes(panels[0]))
    photo = headed(panels[0].graph.image, "", boxed, max(picture.width, NARROWEST_CARD))
    widths = [max(diagram.least_width, NARROWEST_CARD) for diagram in diagrams]
    width = max(photo.width + GAP + max(widths[0], LEAD_WIDTH), *widths)

    def card(side: int, card_width: float, zoom: float = 1.0) -> Piece:
        panel = panels[side]
        title = f"{panel.source} (integrated)" if panel.is_integrated else panel.source
        return headed(title, panel.summary, diagrams[side].draw(card_width / zoom).scaled(zoom), card_width)

    # A sparse graph grows into the room beside the photograph.
    lead_width = width - photo.width - GAP
    enlarged = (card(0, lead_width, zoom) for zoom in ZOOMS if diagrams[0].least_width * zoom <= lead_width)
    lead = next((piece for piece in enlarged if piece.height <= photo.height * LEAD_SHARE), None)
    top = [photo, lead or card(0, lead_width)]
    shorter = int(top[1].height < photo.height)
    room = abs(photo.height - top[1].height) - GAP
    top[shorter] = stacked([top[shorter], *_merges(panels[0], top[shorter].width, room)], GAP)

    rows = [beside(top, GAP)]
    for row in in_rows(widths[1:], width, GAP):
        # Spare width goes mostly to the tallest cards, which it shortens.
        heights = {index + 1: card(index + 1, widths[index + 1]).height for index in row}
        spare = (width + GAP - sum(widths[side] + GAP for side in heights)) / sum(heights.values())
        rows.append(beside([card(side, widths[side] + spare * tall) for side, tall in heights.items()], GAP))
    return stacked(rows, GAP)


def headed(title: str, subtitle: str, body: Piece, width: float) -> Piece:
    """`body` under a title and a rule."""
    title = TITLE.fit(title, width)
    room = width - TITLE.width(title) - 12
    group = element(
        "g",
        TITLE.write(title, 0, 12),
        SUBTITLE.write(SUBTITLE.fit(subtitle, room) if room > 30 else "", width, 13, MUTED, "end"),
        element("rect", y=28, width=width, height=1, fill="#d5dae1"),
        body.at(0, HEADER_HEIGHT - 4),
    )
    return Piece(group, width, HEADER_HEIGHT + body.height)


def _merges(panel: Panel, width: float, height: float) -> list[Piece]:
    """As many merges as fit into the room that is left. Those of objects with several labels come first."""
    links: dict[tuple[str, str, float], dict[str, None]] = {}
    for item in sorted(panel.drawn.objects, key=lambda item: not item.other_labels):
        for origin in item.merged_from if len(item.merged_from) > 1 else ():
            # Two objects that were joined to each other record the same link.
            links.setdefault((item.id, reason(origin), origin.iou), {})[origin.label] = None
    fitting = max(int((height - HEADER_HEIGHT) // LINE_HEIGHT), 0)
    lines = []
    for (id_, why, iou), labels in islice(links.items(), fitting):
        line = element(
            "g",
            NAMES.write(NAMES.fit(" = ".join(labels), 130), 0, 7, panel.colours[id_]),
            SUBTITLE.write(f"IoU {iou:.2f}", 138, 7),
            SUBTITLE.write(SUBTITLE.fit(why, width - 196), 196, 7, MUTED),
        )
        lines.append(Piece(line, width, LINE_HEIGHT))
    count = f"{len(lines)} of {len(links)}" if len(lines) < len(links) else ""
    return [headed("Why objects merged", count, stacked(lines, 0), width)] if lines else []


def graph_svg(graph: SceneGraph) -> str:
    """One graph beside its picture, as a notebook shows it."""
    panels = make_panels([("scene graph", graph)], Limits())
    return document(draw_figure(panels, Picture([graph], *PICTURE_SIZE)), margin=8)
