"""Build the integrated graph of a sheet, once it is known which of its objects are one."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import PurePosixPath, PureWindowsPath

from kgctl.align.grouping import Link
from kgctl.align.options import AlignOptions
from kgctl.align.sheets import Member, Sheet
from kgctl.records import Origin, Relation, SceneGraph, SceneObject, normalise

COPIED = (1.0, "copied")
UNMATCHED = (1.0, "no match")


def unite(
    sheet: Sheet,
    groups: list[list[int]],
    links: Mapping[int, Link],
    options: AlignOptions,
    lemma: Callable[[str], str],
) -> SceneGraph:
    """The first member of each of `groups` gives the merged object its label and its box."""
    members, key = sheet.members, sheet.key
    led_by = {group[0]: group for group in groups}
    alone = UNMATCHED if sheet.compared else COPIED
    origins = [
        Origin(m.source, m.id, m.label, *links.get(index, alone), None if m.key == key else m.key)
        for index, m in enumerate(members)
    ]
    is_copy = len(sheet.graphs) == 1
    objects: list[SceneObject] = []
    new_ids: dict[int, dict[str, str]] = {side: {} for side in sheet.graphs}
    for index, member in enumerate(members):
        id_ = member.id if is_copy else str(len(objects))
        if index not in links:
            o = member.item
            provenance = (origins[index],)
            objects.append(
                SceneObject(
                    id_, o.label, member.box, o.score, o.attributes, o.synsets, o.other_labels, provenance
                )
            )
            new_ids[member.side][member.id] = id_
        elif group := led_by.get(index):
            objects.append(_object(id_, [members[i] for i in group], tuple([origins[i] for i in group])))
            for i in group:
                new_ids[members[i].side][members[i].id] = id_
    graphs = [graph for _, graph in sheet.graphs.values()]
    captions = [graph.captions for graph in graphs if graph.captions]
    paths = [graph.path for graph in graphs if graph.path]
    width, height = sheet.size or (None, None)
    return SceneGraph(
        key,
        sheet.same_as,
        width,
        height,
        max(paths, key=_is_full_path) if paths[1:] else next(iter(paths), None),
        captions[0] if len(captions) == 1 else _union(captions),
        tuple(objects),
        _relations(sheet, new_ids, options, lemma),
    )


def _object(id_: str, group: list[Member], origins: tuple[Origin, ...]) -> SceneObject:
    lead, items = group[0], [member.item for member in group]
    others = [label for item in items for label in (item.label, *item.other_labels) if label != lead.label]
    attributes = [text for item in items for text in item.attributes]
    return SceneObject(
        id_,
        lead.label,
        lead.box,
        _best_score([item.score for item in items]),
        _distinct_words(attributes) if attributes else (),
        _union([item.synsets for item in items]),
        _distinct_words([lead.label, *sorted(others)])[1:] if others else (),
        origins,
    )


def _relations(
    sheet: Sheet, new_ids: Mapping[int, Mapping[str, str]], options: AlignOptions, lemma: Callable[[str], str]
) -> tuple[Relation, ...]:
    """Redirect relations to the merged objects. Spellings of one predicate on one pair become one."""
    stated: dict[tuple[str, str, str], list[Relation]] = {}
    for side, (source, graph) in sheet.graphs.items():
        ids, sources = new_ids[side], (source,)
        for r in graph.relations:
            if r.subject in ids and r.object in ids and (r.score is None or options.keeps(r.score)):
                subject, object_ = ids[r.subject], ids[r.object]
                triple = (subject, lemma(r.predicate) if sheet.compared else r.predicate, object_)
                moved = Relation(subject, r.predicate, object_, r.score, r.other_predicates, sources)
                stated.setdefault(triple, []).append(moved)
    spellings = [stated[triple] for triple in sorted(stated)] if sheet.compared else stated.values()
    return tuple([_relation(same, options.prefer) if same[1:] else same[0] for same in spellings])


def _relation(same: list[Relation], prefer: str | None) -> Relation:
    """Take the preferred source's spelling, else the plainest: the shortest, then lower case."""
    lead = min(same, key=lambda r: (r.sources[0] != prefer, len(r.predicate), r.predicate.swapcase()))
    others = {text for r in same for text in (r.predicate, *r.other_predicates)} - {lead.predicate}
    sources = sorted({r.sources[0] for r in same})
    score = _best_score([r.score for r in same])
    return Relation(lead.subject, lead.predicate, lead.object, score, tuple(sorted(others)), tuple(sources))


def _best_score(scores: list[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return max(known) if known else None


def _is_full_path(path: str) -> bool:
    return PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()


def _union(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(lists)))


def _distinct_words(texts: list[str]) -> tuple[str, ...]:
    """The first spelling of each: "Red" and "red" are one."""
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(normalise(text), text)
    return tuple(first.values())
