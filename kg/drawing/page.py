"""The interactive page of one picture."""

from collections.abc import Sequence
from typing import Any

from kgctl.drawing.diagram import Diagram
from kgctl.drawing.output import fill_template
from kgctl.drawing.panels import Panel, reason
from kgctl.drawing.picture import Picture
from kgctl.records import SceneObject

PICTURE_SIZE = (560, 480)
DIAGRAM_WIDTH = 760


def draw_page(panels: Sequence[Panel], picture: Picture) -> str:
    return fill_template(
        "page.html",
        graph=panels[0].graph,
        captions=list(dict.fromkeys(caption for panel in panels for caption in panel.graph.captions)),
        picture=picture.draw(*(picture.boxes(panel, side) for side, panel in enumerate(panels))),
        reason=reason,
        has_photograph=not picture.missing,
        panels=[
            {
                "panel": panel,
                "fits": picture.fits(side),
                "diagram": Diagram(panel).draw(DIAGRAM_WIDTH),
                "merges": [item for item in panel.graph.objects if len(item.merged_from) > 1],
            }
            for side, panel in enumerate(panels)
        ],
        objects={
            panel.handles[item.id]: _facts(item, panel, panels)
            for panel in panels
            for item in panel.drawn.objects
        },
    )


def _facts(item: SceneObject, panel: Panel, panels: Sequence[Panel]) -> dict[str, Any]:
    """What the page's script says about an object under the pointer."""
    facts = {
        "attributes": ", ".join(item.attributes),
        "also called": ", ".join(item.other_labels),
        "synsets": ", ".join(item.synsets),
        "score": "" if item.score is None else f"{item.score:.2f}",
        "box": ", ".join(f"{round(edge, 2 if panel.graph.size == (1, 1) else 0):g}" for edge in item.box),
    }
    return {
        "label": item.label,
        "where": f"{panel.source}, id {item.id}",
        "facts": [[name, text] for name, text in facts.items() if text],
        "inputs": [other.handles[id_] for other, id_ in panel.inputs(item, panels)],
        "merge": [
            [origin.source, origin.label, f"IoU {origin.iou:.2f}", reason(origin)]
            for origin in item.merged_from
            if len(item.merged_from) > 1
        ],
    }
