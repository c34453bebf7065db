"""Merge the graphs of each picture. Nothing here touches the database but the label rule."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kgctl.align.frames import Frame, find_frames
from kgctl.align.grouping import Grouping, Link, Picture, group_by_best_fit, group_by_first_fit
from kgctl.align.labels import VisualRule
from kgctl.align.lexicon import Lexicon
from kgctl.align.options import AlignOptions
from kgctl.align.paper import PaperRule
from kgctl.align.rules import LabelRule, Match, Name
from kgctl.boxes import overlapping_pairs
from kgctl.records import Box, Origin, Relation, SceneGraph, SceneObject, normalise

Sourced = tuple[str, SceneGraph]
"""A graph and the name of its source."""

COPIED = Link(1.0, "copied")
UNMATCHED = Link(1.0, "no match")


class Member(NamedTuple):
    """An input object with its box in the merged frame. The fields' order is the order of the output."""

    box: Box
    label: str
    source: str
    score: float
    attributes: tuple[str, ...]
    key: str
    id: str
    side: int
    item: SceneObject


@dataclass
class Sheet:
    """The graphs of one picture that share a frame, and so become one graph."""

    key: str
    keys: list[str]
    frame: Frame
    graphs: dict[int, Sourced]
    members: list[Member]
    compared: bool


class Merger:
    """Merges pictures under one set of options, remembering what it has learnt of their labels."""

    def __init__(self, lexicon: Lexicon, options: AlignOptions) -> None:
        self.options = options
        self.rule: LabelRule = PaperRule(lexicon) if options.rule == "paper" else VisualRule(lexicon)
        self.merged_labels: Counter[tuple[str, str]] = Counter()
        self.refused_labels: Counter[tuple[str, str]] = Counter()
        self._lemma = cache(lexicon.inflections.predicate_lemma)
        self._compare = cache(self._compare_all)

    def merge(self, pictures: Sequence[Sequence[Sourced]]) -> list[list[SceneGraph]]:
        """One graph for each picture, or one for each frame where its graphs cannot be compared."""
        sheets = [self._sheets(picture) for picture in pictures]
        compared = [sheet for sheet in chain.from_iterable(sheets) if sheet.compared]
        groupings = dict(zip(map(id, compared), self._group(compared), strict=True))
        return [[self._graph(sheet, groupings.get(id(sheet))) for sheet in picture] for picture in sheets]

    def _sheets(self, picture: Sequence[Sourced]) -> list[Sheet]:
        keys = list(dict.fromkeys(key for _, graph in picture for key in graph.image_keys))
        frames = find_frames([graph.image for _, graph in picture], [graph.size for _, graph in picture])
        if len({source for source, _ in picture}) == 1:
            frames = [Frame(graph.size, {side: (1.0, 1.0)}) for side, (_, graph) in enumerate(picture)]
        sheets: list[Sheet] = []
        for frame in frames:
            graphs = {side: picture[side] for side in frame.scales}
            source, lead = next(iter(graphs.values()))
            taken = any(sheet.key == lead.image for sheet in sheets)
            members = [m for side, graph in graphs.items() for m in self._members(side, *graph, frame)]
            compared = self.options.rule != "none" and len(graphs) > 1
            if compared:
                members.sort(key=(lambda member: member.side) if self.options.rule == "paper" else None)
            sheets.append(
                Sheet(
                    f"{lead.image}#{source}" if taken else lead.image, keys, frame, graphs, members, compared
                )
            )
        return sheets

    def _members(self, side: int, source: str, graph: SceneGraph, frame: Frame) -> Iterable[Member]:
        across, down = frame.scales[side]
        for item in graph.objects:
            if self.options.keeps(item.score):
                x1, y1, x2, y2 = box = item.box
                if across != 1 or down != 1:
                    # Scaling to the edge must not round past it.
                    width, height = frame.size or (x2, y2)
                    box = (
                        x1 * across,
                        y1 * down,
                        min(x2 * across, float(width)),
                        min(y2 * down, float(height)),
                    )
                doubt = -1.0 if item.score is None else -item.score
                yield Member(
                    box, item.label, source, doubt, item.attributes, graph.image, item.id, side, item
                )

    def _group(self, sheets: list[Sheet]) -> list[Grouping]:
        """Overlaps for a whole batch come from one pass in NumPy, and its labels from one look-up."""
        sizes = [len(sheet.members) for sheet in sheets]
        members = [member for sheet in sheets for member in sheet.members]
        names = [_names(member.item) for member in members]
        self.rule.prepare(set(chain.from_iterable(set(names))))
        starts = np.cumsum([0, *sizes])
        boxes = np.array([member.box for member in members], dtype=np.float64).reshape(-1, 4)
        overlaps: list[dict[tuple[int, int], float]] = [{} for _ in sheets]
        for first, second, iou in overlapping_pairs(boxes, sizes, self.options.iou):
            owner = np.searchsorted(starts, first, side="right") - 1
            columns = (owner, first - starts[owner], second - starts[owner], iou)
            for index, a, b, value in zip(*(column.tolist() for column in columns), strict=True):
                overlaps[index][a, b] = value
        return [
            self._group_sheet(sheet, names[start : start + size], pairs)
            for sheet, start, size, pairs in zip(sheets, starts.tolist(), sizes, overlaps, strict=False)
        ]

    def _group_sheet(
        self, sheet: Sheet, names: list[tuple[Name, ...]], overlaps: dict[tuple[int, int], float]
    ) -> Grouping:
        members, compare = sheet.members, self._compare
        position = {(member.side, member.id): index for index, member in enumerate(members)}
        related = set()
        for side, (_, graph) in sheet.graphs.items():
            for relation in graph.relations:
                a, b = position.get((side, relation.subject), -1), position.get((side, relation.object), -1)
                related.add((a, b) if a < b else (b, a))
        sides = [member.side for member in members]
        self.refused_labels.update(
            _label_pair(members[a], members[b])
            for (a, b), iou in overlaps.items()
            if iou >= 0.5 and sides[a] != sides[b] and not compare(names[a], names[b])
        )
        group = group_by_first_fit if self.options.rule == "paper" else group_by_best_fit
        return group(Picture(sides, overlaps, related, lambda a, b: compare(names[a], names[b])))

    def _compare_all(self, first: tuple[Name, ...], second: tuple[Name, ...]) -> Match | None:
        matches = [self.rule.compare(a, b) for a in first for b in second]
        return matches[0] if all(matches) or self.options.rule == "paper" else None

    def _graph(self, sheet: Sheet, grouping: Grouping | None) -> SceneGraph:
        groups = {group[0]: group for group in grouping.groups} if grouping else {}
        links = grouping.links if grouping else {}
        alone = UNMATCHED if grouping else COPIED
        objects: list[SceneObject] = []
        new_ids = {}
        for index, member in enumerate(sheet.members):
            id_ = member.id if len(sheet.graphs) == 1 else str(len(objects))
            if index in groups:
                group = [sheet.members[other] for other in groups[index]]
                origins = [_origin(sheet.members[other], links[other], sheet.key) for other in groups[index]]
                objects.append(self._unite(id_, group, origins))
                new_ids |= {(other.side, other.id): id_ for other in group}
            elif index not in links:
                origin = _origin(member, alone, sheet.key)
                objects.append(replace(member.item, id=id_, box=member.box, merged_from=(origin,)))
                new_ids[member.side, member.id] = id_
        graphs = [graph for _, graph in sheet.graphs.values()]
        return SceneGraph(
            sheet.key,
            tuple(key for key in sheet.keys if key != sheet.key),
            *(sheet.frame.size or (None, None)),
            max((graph.path for graph in graphs if graph.path), key=_is_full_path, default=None),
            graphs[0].captions if len(graphs) == 1 else _union(graph.captions for graph in graphs),
            tuple(objects),
            self._relations(sheet, new_ids),
        )

    def _unite(self, id_: str, group: list[Member], origins: list[Origin]) -> SceneObject:
        order = self._precedence(group, origins)
        lead, items = group[order[0]], [group[index].item for index in order]
        self.merged_labels.update(_label_pair(lead, group[index]) for index in order[1:])
        labels = {
            normalise(label): label for item in items[::-1] for label in (*item.other_labels, item.label)
        }
        del labels[normalise(lead.label)]
        return SceneObject(
            id_,
            lead.label,
            lead.box,
            _best_score(item.score for item in items),
            _union_of_words(item.attributes for item in items),
            _union(item.synsets for item in items),
            tuple(sorted(labels.values())),
            tuple(origins[index] for index in order),
        )

    def _precedence(self, group: list[Member], origins: list[Origin]) -> list[int]:
        """The members in order; the first gives the merged object its label and its box."""
        prefer = self.options.prefer
        if self.options.rule == "paper":
            return sorted(range(len(group)), key=lambda index: group[index].source != prefer)
        names = [_names(member.item) for member in group]

        def rank(index: int) -> tuple[bool, int, float, float, str]:
            member = group[index]
            narrower = sum(found.narrower for other in names if (found := self._compare(names[index], other)))
            return (member.source != prefer, -narrower, -origins[index].iou, member.score, member.source)

        return sorted(range(len(group)), key=rank)

    def _relations(self, sheet: Sheet, new_ids: Mapping[tuple[int, str], str]) -> tuple[Relation, ...]:
        """Redirect relations to the merged objects. Spellings of one predicate on one pair become one relation."""
        stated: dict[tuple[str, str, str], list[tuple[str, Relation]]] = {}
        for side, (source, graph) in sheet.graphs.items():
            for relation in graph.relations:
                subject, object_ = new_ids.get((side, relation.subject)), new_ids.get((side, relation.object))
                if subject is not None and object_ is not None and self.options.keeps(relation.score):
                    predicate = self._lemma(relation.predicate) if sheet.compared else relation.predicate
                    stated.setdefault((subject, predicate, object_), []).append((source, relation))
        triples = sorted(stated) if sheet.compared else stated
        return tuple(self._relation(triple[0], triple[2], stated[triple]) for triple in triples)

    def _relation(self, subject: str, object_: str, stated: list[tuple[str, Relation]]) -> Relation:
        if len(stated) == 1:
            source, only = stated[0]
            return Relation(subject, only.predicate, object_, only.score, only.other_predicates, (source,))
        # The preferred source's spelling, else the plainest.
        predicate = min(
            (source != self.options.prefer, len(r.predicate), r.predicate.swapcase(), r.predicate)
            for source, r in stated
        )[-1]
        others = {text for _, r in stated for text in (r.predicate, *r.other_predicates)} - {predicate}
        score = _best_score(relation.score for _, relation in stated)
        sources = sorted({source for source, _ in stated})
        return Relation(subject, predicate, object_, score, tuple(sorted(others)), tuple(sources))


def _names(item: SceneObject) -> tuple[Name, ...]:
    """An object that was merged before answers to all its inputs' labels, so that it cannot become a bridge."""
    if not item.merged_from:
        return ((item.label, item.synsets),)
    earlier = sorted({origin.label for origin in item.merged_from} - {item.label})
    return ((item.label, item.synsets), *((label, item.synsets[:0]) for label in earlier))


def _origin(member: Member, link: Link, key: str) -> Origin:
    image = None if member.key == key else member.key
    return Origin(member.source, member.id, member.label, round(link.iou, 4), link.reason, image)


def _label_pair(first: Member, second: Member) -> tuple[str, str]:
    return (first.label, second.label) if first.label <= second.label else (second.label, first.label)


def _best_score(scores: Iterable[float | None]) -> float | None:
    return max((score for score in scores if score is not None), default=None)


def _is_full_path(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:2] == ":"


def _union(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(lists)))


def _union_of_words(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for text in chain.from_iterable(lists):
        first.setdefault(normalise(text), text)
    return tuple(first.values())
