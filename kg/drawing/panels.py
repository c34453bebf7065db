"""Decide what of each graph is drawn, in which colours, and which objects are one thing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from kgctl.drawing.limits import Limits
from kgctl.records import Origin, SceneGraph, SceneObject

# White text is legible on each, and dark text on its tint.
PALETTE = (
    *("#d62839", "#1769d2", "#1b873f", "#c75b00", "#8440cf", "#00838f"),
    *("#d1277f", "#6f7a00", "#3f47b5", "#8d5234", "#00795c", "#a4259f"),
)


@dataclass(frozen=True)
class Panel:
    """One source's graph of a picture. `handles` and `colours` are by object id."""

    source: str
    graph: SceneGraph
    drawn: SceneGraph
    handles: dict[str, str]
    """Names that are unique on the page and hold nothing of the user's."""
    colours: dict[str, str]

    @property
    def is_integrated(self) -> bool:
        return any(item.merged_from for item in self.graph.objects)

    @property
    def summary(self) -> str:
        objects = _share(len(self.drawn.objects), len(self.graph.objects), "object")
        relations = _share(len(self.drawn.relations), len(self.graph.relations), "relation")
        merged = sum(len(item.merged_from) > 1 for item in self.graph.objects)
        return f"{objects}, {relations}" + (f"; {merged:,} merged" if merged else "")

    def inputs(self, item: SceneObject, panels: Sequence["Panel"]) -> Iterator[tuple["Panel", str]]:
        """The panel and id of each input of `item` that is on the page, and has not changed since."""
        for origin in item.merged_from:
            yield from ((panel, origin.id) for panel in panels if panel._holds(origin, self.graph.image))

    def _holds(self, origin: Origin, image: str) -> bool:
        return (origin.source, origin.image or image) == (self.source, self.graph.image) and any(
            item.id == origin.id and item.label == origin.label for item in self.graph.objects
        )


def make_panels(graphs: Sequence[tuple[str, SceneGraph]], limits: Limits) -> list[Panel]:
    """A panel for each source and graph. Inputs must follow the graph that integrates them.

    An input object takes its merged object's colour, and is the last to be left out if that is drawn.
    """
    panels = [
        Panel(source, graph, graph, {item.id: f"{side}-{n}" for n, item in enumerate(graph.objects)}, {})
        for side, (source, graph) in enumerate(graphs)
    ]
    fresh = (PALETTE[number % len(PALETTE)] for number in count())
    for side, whole in enumerate(panels):
        drawn = abridged(whole.graph, limits, favoured=set(whole.colours))
        panel = panels[side] = Panel(whole.source, whole.graph, drawn, whole.handles, whole.colours)
        for item in drawn.objects:
            colour = panel.colours[item.id] = panel.colours.get(item.id) or next(fresh)
            for other, id_ in panel.inputs(item, panels):
                other.colours.setdefault(id_, colour)
    return panels


def abridged(graph: SceneGraph, limits: Limits, favoured: Collection[str] = ()) -> SceneGraph:
    """Keep first the objects that most sources agree on, then the related, the surest and the largest."""
    related = {end for relation in graph.relations for end in (relation.subject, relation.object)}

    def rank(item: SceneObject) -> tuple[bool, int, bool, float, float]:
        sources = len({origin.source for origin in item.merged_from})
        return (item.id not in favoured, -sources, item.id not in related, _doubt(item.score), -area(item))

    objects = sorted(graph.objects, key=rank)[: limits.objects]
    kept = {item.id for item in objects}
    relations = [r for r in graph.relations if r.subject in kept and r.object in kept]
    relations.sort(key=lambda relation: (_doubt(relation.score), -len(relation.sources)))
    return replace(graph, objects=tuple(objects), relations=tuple(relations[: limits.relations]))


def reason(origin: Origin) -> str:
    """Why an object merged, with a WordNet path's steps joined by a sign that the figures' font has."""
    return origin.reason.replace(" -> ", " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ")


def area(item: SceneObject) -> float:
    x1, y1, x2, y2 = item.box
    return (x2 - x1) * (y2 - y1)


def _doubt(score: float | None) -> float:
    """What has no score was annotated, and comes before any prediction."""
    return float("-inf") if score is None else -score


def _share(drawn: int, total: int, noun: str) -> str:
    return f"{f'{drawn:,} of ' if drawn < total else ''}{total:,} {noun}{'' if total == 1 else 's'}"
