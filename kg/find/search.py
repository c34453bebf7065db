"""Answer a question, starting from whichever of its parts is rarest in the database."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kgctl.errors import InputError
from kgctl.find.denotation import open_lexicon
from kgctl.find.kinds import kinds_of
from kgctl.find.labels import link_labels
from kgctl.find.query import Query
from kgctl.find.question import Question, Thing, Triple, parse, tokenise
from kgctl.progress import Progress
from kgctl.records import Relation
from kgctl.store.database import Database
from kgctl.store.sources import Source

MANY = 1_000_000


class Hit(NamedTuple):
    """An image, and the parts of one source's graph of it that answer the question."""

    image: str
    source: str
    path: str | None
    objects: dict[str, str]
    """The label of each matching object, by its id."""
    relations: list[Relation]

    @property
    def matches(self) -> list[str]:
        """What matched, in the graph's own words."""
        related = {end for relation in self.relations for end in (relation.subject, relation.object)}
        triples = [
            f"{self.objects[r.subject]} {r.predicate} {self.objects[r.object]}" for r in self.relations
        ]
        alone = [label for id_, label in self.objects.items() if id_ not in related]
        return list(dict.fromkeys(triples + alone))


class Hits(list[Hit]):
    """Hits sorted by image, with how the question was `read_as`, its `cypher`, and `notes` on dead ends."""

    read_as: str
    cypher: str
    notes: list[str]


def find(
    database: Database, text: str, sources: Sequence[Source], limit: int | None, progress: Progress
) -> Hits:
    tokens = tokenise(text)
    if limit is not None and limit < 1:
        raise InputError("the limit must be at least 1")
    if not sources:
        raise InputError("there are no sources to search; try `kgctl demo` or `kgctl ingest`")
    lexicon = open_lexicon(database, progress)
    question = parse(tokens, lexicon)
    query = Query(question, {thing: kinds_of(thing, lexicon) for thing in question.things})
    link_labels(database, lexicon, progress)
    counts = _counts(database, question, query)
    start = min(counts, key=counts.__getitem__, default=question.things[0])
    # An aligned graph says all that its inputs do, so it is the one to show.
    names = [source.name for source in sorted(sources, key=lambda source: not source.inputs)]
    cypher = query.search(start, names, limit)
    hits = Hits(_hit(*row) for row in database.execute(cypher, query.parameters, write=False).records)
    hits.read_as, hits.cypher = str(question), query.with_values(cypher)
    hits.notes = list(dict.fromkeys(_note(part) for part, count in counts.items() if not count))
    return hits


def _counts(database: Database, question: Question, query: Query) -> dict[Thing | Triple, int]:
    """How many objects or relations each part could match on its own. Wildcards are left out."""
    objects = database.execute(query.counts(), query.parameters, write=False).records[0][0]
    counts: dict[Thing | Triple, int] = {
        thing: count for thing, count in zip(question.things, objects, strict=True) if count is not None
    }
    for triple in question.triples:
        if triple.lemmas:
            enough = min(counts.values(), default=MANY) + 1
            counts[triple] = database.read("find_count_relations", lemmas=triple.lemmas, enough=enough)[0][0]
    return counts


def _note(part: Thing | Triple) -> str:
    if isinstance(part, Triple):
        return f"No stored predicate is a form of {' or '.join(map(repr, part.lemmas))}."
    return f"No stored label is a kind of {part.label!r}."


def _hit(image: str, source: str, path: str | None, matches: list[list[Any]]) -> Hit:
    objects, relations = {}, []
    for match in sorted(matches):
        objects[match[0]] = match[1]
        if len(match) > 2:
            subject, _, predicate, object_, objects[match[3]] = match
            relations.append(Relation(subject, predicate, object_))
    return Hit(image, source, path, objects, list(dict.fromkeys(relations)))
