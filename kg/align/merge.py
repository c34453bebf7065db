"""Merge the graphs of each picture in memory. Only the label rule touches the database."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from kgctl.align.corrections import CorrectedRule
from kgctl.align.grouping import Grouping, Picture, group_by_best_fit, group_by_first_fit
from kgctl.align.labels import VisualRule
from kgctl.align.lexicon import Lexicon
from kgctl.align.options import AlignOptions, Overrides
from kgctl.align.paper import PaperRule
from kgctl.align.rules import LabelRule, Match, Name
from kgctl.align.sheets import Member, Sheet, Sourced, lay_out, names_of
from kgctl.align.uniting import unite
from kgctl.boxes import overlapping_pairs
from kgctl.records import SceneGraph

REPORTED_IOU = 0.5
"""Refused pairs that overlap this much are counted, as the ones that a user may want to override."""
REMEMBERED_VERDICTS = 2**17

Overlaps = dict[tuple[int, int], float]


class Merger:
    """Merges pictures under one set of options, remembering what it has learnt of their labels."""

    def __init__(self, lexicon: Lexicon, options: AlignOptions) -> None:
        self.options = options
        self.rule: LabelRule = PaperRule(lexicon) if options.rule == "paper" else VisualRule(lexicon)
        if options.overrides != Overrides():
            self.rule = CorrectedRule(self.rule, options.overrides, lexicon)
        self.merged_labels: Counter[tuple[str, str]] = Counter()
        self.refused_labels: Counter[tuple[str, str]] = Counter()
        self.inflections = lexicon.inflections
        self._lemma = cache(lexicon.inflections.predicate_lemma)
        # Objects carry a small number for their names, which makes the cache of verdicts quick.
        self._numbers: dict[tuple[Name, ...], int] = {}
        self._names: list[tuple[Name, ...]] = []
        self._compare = lru_cache(REMEMBERED_VERDICTS)(self._compare_numbered)

    def merge(self, pictures: Sequence[Sequence[Sourced]]) -> list[list[SceneGraph]]:
        """One graph for each picture, or one for each frame where its graphs cannot be compared."""
        laid_out = [lay_out(picture, self.options) for picture in pictures]
        compared = [sheet for sheets in laid_out for sheet in sheets if sheet.compared]
        groupings = map(self._group, compared, self._number_names(compared), self._overlaps(compared))
        return [
            [
                unite(
                    sheet,
                    *(next(groupings) if sheet.compared else Grouping([], {})),
                    self.options,
                    self._lemma,
                )
                for sheet in sheets
            ]
            for sheets in laid_out
        ]

    def names(self) -> set[Name]:
        """The names that have been compared so far."""
        return set(chain.from_iterable(self._names))

    def _number_names(self, sheets: list[Sheet]) -> list[list[int]]:
        numbers = self._numbers
        numbered = [[numbers.setdefault(names_of(m.item), len(numbers)) for m in s.members] for s in sheets]
        if len(numbers) > len(self._names):
            names = list(numbers)
            self.rule.prepare(set(chain.from_iterable(names[len(self._names) :])))
            self._names = names
        return numbered

    def _overlaps(self, sheets: list[Sheet]) -> list[Overlaps]:
        sizes = [len(sheet.members) for sheet in sheets]
        starts = np.cumsum([0, *sizes])
        corners = chain.from_iterable([member.box for sheet in sheets for member in sheet.members])
        boxes = np.fromiter(corners, np.float64).reshape(-1, 4)
        overlaps: list[Overlaps] = [{} for _ in sheets]
        for first, second, iou in overlapping_pairs(boxes, sizes, self.options.iou):
            owner = np.searchsorted(starts, first, side="right") - 1
            columns = (owner, first - starts[owner], second - starts[owner], iou.round(6))
            for index, a, b, value in zip(*(column.tolist() for column in columns), strict=True):
                overlaps[index][a, b] = value
        return overlaps

    def _group(self, sheet: Sheet, names: list[int], overlaps: Overlaps) -> Grouping:
        members, compare = sheet.members, self._compare
        matches = {}
        for (a, b), iou in overlaps.items():
            if found := compare(names[a], names[b]):
                matches[a, b] = (iou, found.reason)
            elif iou >= REPORTED_IOU and members[a].side != members[b].side:
                self.refused_labels[_label_pair(members[a], members[b])] += 1

        def are_related(a: int, b: int) -> bool:
            if not related:
                related.update(
                    (side, r.subject, r.object) for side, (_, g) in sheet.graphs.items() for r in g.relations
                )
            side, one, other = members[a].side, members[a].id, members[b].id
            return (side, one, other) in related or (side, other, one) in related

        related: set[tuple[int, str, str]] = set()
        sides = [member.side for member in members]
        picture = Picture(sides, matches, lambda a, b: bool(compare(names[a], names[b])), are_related)
        grouping = (group_by_first_fit if self.options.rule == "paper" else group_by_best_fit)(picture)
        for group in grouping.groups:
            self._put_lead_first(group, members, names, grouping)
            for other in group[1:]:
                self.merged_labels[_label_pair(members[group[0]], members[other])] += 1
        return grouping

    def _put_lead_first(
        self, group: list[int], members: list[Member], names: list[int], grouping: Grouping
    ) -> None:
        """The preferred source leads, then the most specific label, the best overlap and the best score."""
        prefer, compare = self.options.prefer, self._compare
        kinds = {names[index] for index in group}

        def rank(index: int) -> tuple[bool, int, float, float, str]:
            member = members[index]
            narrower = sum([found.narrower for kind in kinds if (found := compare(names[index], kind))])
            return (
                member.source != prefer,
                -narrower,
                -grouping.links[index][0],
                member.doubt,
                member.source,
            )

        group.sort(
            key=(lambda index: members[index].source != prefer) if self.options.rule == "paper" else rank
        )

    def _compare_numbered(self, first: int, second: int) -> Match | None:
        matches = [self.rule.compare(a, b) for a in self._names[first] for b in self._names[second]]
        return matches[0] if all(matches) or self.options.rule == "paper" else None


def _label_pair(first: Member, second: Member) -> tuple[str, str]:
    return (first.label, second.label) if first.label <= second.label else (second.label, first.label)
