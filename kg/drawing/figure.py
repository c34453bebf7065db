"""A still figure: the photograph and the integrated graph, above the graphs that went into it."""

from collections.abc import Sequence

from kgctl.drawing.diagram import Diagram
from kgctl.drawing.limits import Limits
from kgctl.drawing.panels import Panel, make_panels, reason
from kgctl.drawing.picture import Picture
from kgctl.drawing.svg import MUTED, Font, Piece, beside, document, element, in_rows, stacked
from kgctl.records import SceneGraph, normalise

TITLE = Font(16, bold=True)
SUBTITLE = Font(12)
NAMES = Font(12, bold=True)
HEADER_HEIGHT = 44
LINE_HEIGHT = 19
PICTURE_SIZE = (520, 460)
LEAD_WIDTH = 560
NARROWEST_CARD = 300
GAP = 24


def draw_figure(panels: Sequence[Panel], picture: Picture) -> Piece:
    lead, *others = diagrams = [Diagram(panel) for panel in panels]
    photo = headed(
        panels[0].graph.image, "", picture.draw(picture.boxes(panels[0])), max(picture.width, NARROWEST_CARD)
    )
    widths = [max(diagram.least_width, NARROWEST_CARD) for diagram in diagrams]
    width = max(photo.width + GAP + max(lead.least_width, LEAD_WIDTH), *widths)

    def card(side: int, card_width: float) -> Piece:
        panel = panels[side]
        title = f"{panel.source} (integrated)" if panel.is_integrated and others else panel.source
        return headed(title, panel.summary, diagrams[side].draw(card_width), card_width)

    lead_width = width - photo.width - GAP
    first = card(0, lead_width)
    room = abs(photo.height - first.height) - GAP
    top = [photo, first]
    shorter = int(first.height < photo.height)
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
    """As many of the reasons for merging unlike labels as fit into the room that is left, if any."""
    reasons = [
        (item, origin)
        for item in panel.drawn.objects
        for origin in item.merged_from
        if normalise(origin.label) != normalise(item.label)
    ]
    lines = []
    for item, origin in reasons[: max(int((height - HEADER_HEIGHT) // LINE_HEIGHT), 0)]:
        line = element(
            "g",
            NAMES.write(NAMES.fit(f"{item.label} = {origin.label}", 150), 0, 7, panel.colours[item.id]),
            SUBTITLE.write(f"IoU {origin.iou:.2f}", 158, 7),
            SUBTITLE.write(SUBTITLE.fit(reason(origin), width - 218), 218, 7, MUTED),
        )
        lines.append(Piece(line, width, LINE_HEIGHT))
    count = f"{len(lines)} of {len(reasons)}" if len(lines) < len(reasons) else ""
    return [headed("Why unlike labels merged", count, stacked(lines, 0), width)] if lines else []


def graph_svg(graph: SceneGraph) -> str:
    """One graph beside its picture, as a notebook shows it."""
    panels = make_panels([("scene graph", graph)], Limits())
    return document(draw_figure(panels, Picture([graph], *PICTURE_SIZE)), margin=8)
