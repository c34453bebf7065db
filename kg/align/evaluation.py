"""Score an alignment against judged pairs of objects."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from kgctl.errors import InputError
from kgctl.loaders.judged_pairs import JudgedPair, JudgedPairs
from kgctl.records import Origin, SceneGraph, normalise
from kgctl.store.database import Database
from kgctl.store.reading import find_images, read_graphs, read_index, select_images


@dataclass(frozen=True)
class AlignmentScore:
    """A pair is predicted when both objects end in one merged object. `absent` pairs count as not merged."""

    precision: float
    recall: float
    f1: float
    pairs: int
    true_merges: int
    false_merges: int
    missed_merges: int
    absent: int


class Place(NamedTuple):
    """Where an input object ended up."""

    merged: tuple[str, str]
    label: str
    key: str


Places = dict[tuple[str, str, str], list[Place]]
"""By Image, source and object id. A source with one photograph twice may use an id twice."""


def evaluate(
    database: Database, name: str, judged: JudgedPairs, images: Iterable[str | int] | None
) -> AlignmentScore:
    index = read_index(database, name)
    image_of = find_images(database, {pair.image for pair in judged.pairs}, index)
    pairs = judged.pairs
    if images is not None:
        chosen = select_images(database, images, index)
        pairs = [pair for pair in pairs if image_of.get(pair.image) in chosen]
    places = _places(database, name, set(image_of.values()))

    def locate(pair: JudgedPair, column: int, source: str) -> set[tuple[str, str]]:
        found = places.get((image_of.get(pair.image, ""), source, pair.ids[column]), [])
        own = [place for place in found if pair.image in (place.key, place.key.partition(":")[2])]
        return {place.merged for place in own or found}

    sources = _sources_of_columns(judged, places, image_of)
    if sources is None:
        raise InputError(f"none of the judged pairs is in {name!r}; is it an alignment of those sources?")
    counts: Counter[tuple[bool, bool]] = Counter()
    absent = 0
    for pair in pairs:
        first, second = locate(pair, 0, sources[0]), locate(pair, 1, sources[1])
        absent += not (first and second)
        counts[pair.same, bool(first & second)] += 1
    hits, false, missed = counts[True, True], counts[False, True], counts[True, False]
    precision, recall = hits / max(hits + false, 1), hits / max(hits + missed, 1)
    f1 = 2 * hits / max(2 * hits + false + missed, 1)
    return AlignmentScore(precision, recall, f1, len(pairs), hits, false, missed, absent)


def _places(database: Database, name: str, images: set[str]) -> Places:
    """Follow provenance down through alignments of alignments."""
    stored: dict[str, dict[str, tuple[str, SceneGraph]]] = {}
    aligned = {row["name"] for row in database.read("sources_read") if row["inputs"]}

    def graphs(source: str) -> dict[str, tuple[str, SceneGraph]]:
        if source not in stored:
            entries = {entry.key: entry for entry in read_index(database, source) if entry.image in images}
            found = read_graphs(database, source, entries.values())
            stored[source] = {graph.image: (entries[graph.image].image, graph) for graph in found}
        return stored[source]

    def descend(origins: Iterable[Origin], key: str, above: frozenset[str]) -> Iterator[tuple[Origin, str]]:
        for origin in origins:
            origin_key = origin.image or key
            yield origin, origin_key
            if origin.source in aligned - above and origin_key in graphs(origin.source):
                for item in graphs(origin.source)[origin_key][1].objects:
                    if item.id == origin.id:
                        yield from descend(item.merged_from, origin_key, above | {origin.source})

    places: Places = {}
    for key, (image, graph) in graphs(name).items():
        for item in graph.objects:
            for origin, origin_key in descend(item.merged_from, key, frozenset([name])):
                place = Place((key, item.id), normalise(origin.label), origin_key)
                places.setdefault((image, origin.source, origin.id), []).append(place)
    return places


def _sources_of_columns(
    judged: JudgedPairs, places: Places, image_of: dict[str, str]
) -> tuple[str, ...] | None:
    """The sources that the header names, else the two that hold most of the ids with their labels."""
    sources = {source.lower(): source for _, source, _ in places}
    if judged.sources[0] != judged.sources[1] and set(judged.sources) <= sources.keys():
        return tuple(sources[name] for name in judged.sources)

    def fits(column: int, source: str) -> int:
        return sum(
            not pair.labels or place.label == normalise(pair.labels[column])
            for pair in judged.pairs
            for place in places.get((image_of.get(pair.image, ""), source, pair.ids[column]), [])
        )

    fit = {(column, source): fits(column, source) for column in (0, 1) for source in sources.values()}
    ranked = sorted(
        ((fit[0, a] * fit[1, b], a, b) for a, b in permutations(sources.values(), 2)), reverse=True
    )
    if not ranked or not ranked[0][0]:
        return None
    if ranked[0][0] == ranked[1][0]:
        raise InputError(f"cannot tell which sources the id columns mean; name them as in {ranked[0][1]}_id")
    return ranked[0][1:]
