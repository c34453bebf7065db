"""Lay the graphs of one picture on common frames, ready to be compared."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from kgctl.align.frames import SAME_SCALE, Frame, find_frames
from kgctl.align.options import AlignOptions
from kgctl.align.rules import Name
from kgctl.records import Box, SceneGraph, SceneObject

Sourced = tuple[str, SceneGraph]
"""A graph and the name of its source."""


class Member(Struct, gc=False):
    """An input object, with its box in the merged frame."""

    box: Box
    label: str
    source: str
    doubt: float
    """The negated score. An annotation counts as certain."""
    attributes: tuple[str, ...]
    key: str
    id: str
    side: int
    """The position of its graph among the picture's."""
    item: SceneObject


class Sheet(Struct):
    """The graphs of one picture that share a frame, and so become one graph."""

    key: str
    same_as: tuple[str, ...]
    size: tuple[int, int] | None
    graphs: dict[int, Sourced]
    members: list[Member]
    compared: bool


# Objects are ordered by what they are, so that nothing depends on the order of records or sources.
_content = attrgetter("box", "label", "source", "doubt", "attributes", "key", "id")


def lay_out(picture: Sequence[Sourced], options: AlignOptions) -> list[Sheet]:
    if picture[0][0] == picture[-1][0]:  # one source alone has the picture, so its graphs are copied
        frames = [Frame(graph.size, {side: SAME_SCALE}) for side, (_, graph) in enumerate(picture)]
    else:
        frames = find_frames([graph.image for _, graph in picture], [graph.size for _, graph in picture])
    keys = dict.fromkeys([key for _, graph in picture for key in graph.image_keys])
    sheets: dict[str, Sheet] = {}
    for frame in frames:
        graphs = {side: picture[side] for side in frame.scales}
        source, lead = next(iter(graphs.values()))
        key = f"{lead.image}#{source}" if lead.image in sheets else lead.image
        members = [
            member for side, graph in graphs.items() for member in _members(side, graph, frame, options)
        ]
        compared = options.rule != "none" and len(graphs) > 1
        if compared and options.rule != "paper":
            members.sort(key=_content)
        same_as = tuple([other for other in keys if other != key])
        sheets[key] = Sheet(key, same_as, frame.size, graphs, members, compared)
    return list(sheets.values())


def names_of(item: SceneObject) -> tuple[Name, ...]:
    """An object that was merged before answers to all its inputs' labels, so it cannot become a bridge."""
    if not item.merged_from:
        return ((item.label, item.synsets),)
    earlier = sorted({origin.label for origin in item.merged_from} - {item.label})
    return ((item.label, item.synsets), *((label, ()) for label in earlier))


def _members(side: int, sourced: Sourced, frame: Frame, options: AlignOptions) -> list[Member]:
    source, graph = sourced
    key = graph.image
    members = [
        Member(
            o.box, o.label, source, -1.0 if o.score is None else -o.score, o.attributes, key, o.id, side, o
        )
        for o in graph.objects
        if o.score is None or options.keeps(o.score)
    ]
    if frame.size and frame.scales[side] != SAME_SCALE:
        across, down = frame.scales[side]
        width, height = map(float, frame.size)
        for member in members:
            x1, y1, x2, y2 = member.box
            # Scaling to the edge must not round past it.
            member.box = (x1 * across, y1 * down, min(x2 * across, width), min(y2 * down, height))
    return members
