"""Decide which objects of one picture are one thing, from their overlaps and their labels' matches."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

DUPLICATE_IOU = 0.7
"""Two objects of one source that overlap this much are one thing."""
WITNESS_IOU = 0.5
"""So are two that both overlap another source's object this much, unless that source doubles it too."""

Link = tuple[float, str]
"""An IoU, and the reason why two labels match."""


class Grouping(NamedTuple):
    """Groups of two or more objects, by position, and the link that brought in each member."""

    groups: list[list[int]]
    links: dict[int, Link]


class Picture(NamedTuple):
    """Objects, by position, as grouping sees them."""

    sides: Sequence[int]
    """The graph that each object came from, in the order of the sources."""
    matches: dict[tuple[int, int], Link]
    """The pairs `i < j` whose boxes overlap enough and whose labels match."""
    are_compatible: Callable[[int, int], bool]
    are_related: Callable[[int, int], bool]


def group_by_best_fit(picture: Picture) -> Grouping:
    """Join objects from the best overlap down, as long as every label of a group fits every other."""
    sides = picture.sides
    # Pairs across sources go first: a partner of its own is what tells a neighbour from a duplicate.
    candidates = sorted(
        [(sides[a] == sides[b], -link[0], a, b, link) for (a, b), link in picture.matches.items()]
    )
    group_of: dict[int, list[int]] = {}
    links: dict[int, Link] = {}
    for is_duplicate, _, a, b, (iou, reason) in candidates:
        if is_duplicate and iou < DUPLICATE_IOU:
            break
        first, second = group_of.get(a) or [a], group_of.get(b) or [b]
        is_plain_pair = a not in links and b not in links and not is_duplicate
        if is_plain_pair or (first is not second and _may_join(picture, first, second, iou)):
            joined = first + second
            for member in joined:
                group_of[member] = joined
            link = (iou, f"duplicate; {reason}" if is_duplicate else reason)
            links.setdefault(a, link)
            links.setdefault(b, link)
    return Grouping([sorted(group) for member, group in group_of.items() if member == group[0]], links)


def _may_join(picture: Picture, first: list[int], second: list[int], iou: float) -> bool:
    sides = picture.sides
    ones, others = [sides[a] for a in first], [sides[b] for b in second]
    if not set(ones).isdisjoint(others):
        each_has_a_partner = len(set(ones)) > 1 and len(set(others)) > 1
        both = ones + others
        doubled = {side for side in set(both) if both.count(side) > 1}
        if iou < WITNESS_IOU or each_has_a_partner or (iou < DUPLICATE_IOU and len(doubled) > 1):
            return False
    for a in first:
        for b in second:
            if sides[a] != sides[b]:
                if not picture.are_compatible(a, b):
                    return False
            elif ((a, b) if a < b else (b, a)) not in picture.matches or picture.are_related(a, b):
                return False
    return True


def group_by_first_fit(picture: Picture) -> Grouping:
    """Algorithm 1: each object joins the first kept object of an earlier graph that passes, or is kept."""
    groups: dict[int, list[int]] = {}
    links: dict[int, Link] = {}
    joined = set()
    for later, earlier in sorted((b, a) for a, b in picture.matches if picture.sides[a] != picture.sides[b]):
        if later not in joined and earlier not in joined:
            joined.add(later)
            groups.setdefault(earlier, [earlier]).append(later)
            links[later] = picture.matches[earlier, later]
            links.setdefault(earlier, links[later])
    return Grouping(list(groups.values()), links)
