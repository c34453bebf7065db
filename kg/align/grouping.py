"""Decide which objects of one picture are the same thing, from their overlaps and their labels' matches."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kgctl.align.rules import Match

DUPLICATE_IOU = 0.7
"""Two objects of one source that overlap this much are one thing."""
WITNESS_IOU = 0.5
"""So are two that both overlap another source's object this much, unless that source doubles it too."""


class Link(NamedTuple):
    """Why an object is in its group."""

    iou: float
    reason: str


class Grouping(NamedTuple):
    """Groups of two or more objects, by position, and the link that holds each member."""

    groups: list[list[int]]
    links: dict[int, Link]


class Picture(NamedTuple):
    """Objects, by position, as grouping sees them."""

    sides: Sequence[int]
    """The graph that each object came from, in the order of the sources."""
    overlaps: dict[tuple[int, int], float]
    """The IoU of the pairs `i < j` that are over the threshold."""
    related: set[tuple[int, int]]
    """The pairs that a relation connects."""
    match: Callable[[int, int], Match | None]


def group_by_best_fit(picture: Picture) -> Grouping:
    """Join objects from the best overlap down, while all labels of a group stay compatible with each other."""
    sides, overlaps, related, match = picture
    candidates = sorted((-iou, pair, found) for pair, iou in overlaps.items() if (found := match(*pair)))
    group_of: dict[int, list[int]] = {}
    links: dict[int, Link] = {}

    def may_join(first: list[int], second: list[int], iou: float) -> bool:
        pairs = [(a, b) if a < b else (b, a) for a in first for b in second]
        if not all(match(*pair) for pair in pairs):
            return False
        doubles = [pair for pair in pairs if sides[pair[0]] == sides[pair[1]]]
        if not doubles:
            return True
        if iou < WITNESS_IOU or any(pair in related or pair not in overlaps for pair in doubles):
            return False
        counts = Counter(sides[member] for member in first + second)
        return iou >= DUPLICATE_IOU or sum(count > 1 for count in counts.values()) == 1

    def is_paired(group: list[int]) -> bool:
        return any(sides[member] != sides[group[0]] for member in group)

    # Across sources first: a partner of its own is what tells a neighbour from a duplicate.
    for across in (True, False):
        for negated, (a, b), found in candidates:
            if (sides[a] != sides[b]) != across or (not across and -negated < DUPLICATE_IOU):
                continue
            first, second = group_of.get(a, [a]), group_of.get(b, [b])
            if first is second or not may_join(first, second, -negated):
                continue
            if (
                is_paired(first)
                and is_paired(second)
                and {sides[m] for m in first} & {sides[m] for m in second}
            ):
                continue
            group_of |= dict.fromkeys(joined := first + second, joined)
            link = Link(-negated, found.reason if across else f"duplicate, {found.reason}")
            links.setdefault(a, link)
            links.setdefault(b, link)
    return Grouping([sorted(group) for member, group in group_of.items() if member == group[0]], links)


def group_by_first_fit(picture: Picture) -> Grouping:
    """Algorithm 1: each object joins the first kept object of an earlier graph that passes, else it is kept."""
    groups: dict[int, list[int]] = {}
    links: dict[int, Link] = {}
    joined = set()
    for later, earlier in sorted((b, a) for a, b in picture.overlaps if picture.sides[a] != picture.sides[b]):
        if later not in joined and earlier not in joined and (found := picture.match(earlier, later)):
            joined.add(later)
            groups.setdefault(earlier, [earlier]).append(later)
            links[later] = Link(picture.overlaps[earlier, later], found.reason)
            links.setdefault(earlier, links[later])
    return Grouping(list(groups.values()), links)
