"""Write the Cypher for a question. The question's text only ever goes into parameters."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from textwrap import indent
from typing import Any

from kgctl import cypher
from kgctl.find.kinds import Kind, describing_words
from kgctl.find.question import Question, Thing, Triple

LABELLED = "[:LABELLED|ALSO_LABELLED]"


class Query:
    """Things are the variables o1, o2, ... and triples r1, r2, ..., in the question's order."""

    def __init__(self, question: Question, kinds: Mapping[Thing, list[Kind]]) -> None:
        self.parameters: dict[str, Any] = {}
        self._question = question
        self._kinds = kinds
        self._objects = {thing: f"o{number}" for number, thing in enumerate(question.things, 1)}
        self._relations = {t: f"r{number}" for number, t in enumerate(dict.fromkeys(question.triples), 1)}

    def counts(self) -> str:
        """A query for the number of objects that have each thing's labels, from the labels' degrees."""
        degrees = "n + COUNT { (label)<-[:LABELLED]-() } + COUNT { (label)<-[:ALSO_LABELLED]-() }"
        sums = (
            f"reduce(n = 0, label IN {' + '.join(self._lists(thing))} | {degrees})" if kinds else "null"
            for thing, kinds in self._kinds.items()
        )
        return "\n".join([*self._labels(), f"RETURN [{', '.join(sums)}]"])

    def search(self, start: Thing | Triple, sources: Sequence[str], limit: int | None) -> str:
        """A query with a row for each image. Of its matching graphs, that of the earliest source is given."""
        sources_name = self._parameter("sources", list(sources))
        first = start.subject if isinstance(start, Triple) else start
        found = [
            f"collect(DISTINCT [{self._pair(t.subject)}, {name}.predicate, {self._pair(t.object)}])"
            for t, name in self._relations.items()
        ] + [f"collect(DISTINCT [{self._pair(thing)}])" for thing in self._question.unrelated]
        return "\n".join(
            [
                *self._labels(),
                *self._start(start, f"{self._objects[first]}.source IN {sources_name}"),
                *self._joins(start, first),
                "WITH graph, " + "\n  + ".join(found) + " AS matches",
                f"UNWIND range(0, size({sources_name}) - 1) AS rank",
                f"MATCH (graph)-[:DEPICTS]->(picture) WHERE graph.source = {sources_name}[rank]",
                "WITH picture, graph, matches ORDER BY rank, graph.key",
                "WITH picture, collect([graph, matches])[0] AS best",
                "WITH best[0] AS graph, best[1] AS matches",
                "RETURN graph.key AS image, graph.source AS source, graph.path AS path, matches",
                "ORDER BY image" + (f" LIMIT {self._parameter('limit', limit)}" if limit else ""),
            ]
        )

    def with_values(self, text: str) -> str:
        """`text` with its parameters written out, for a person to paste. kgctl never runs this."""
        # In a Cypher string, JSON's escapes mean the same, but \\ before a u could start a Unicode escape.
        return re.sub(
            r"\$(\w+)",
            lambda name: json.dumps(self.parameters[name[1]]).replace("\\\\u", '\\\\" + "u'),
            text,
        )

    def _labels(self) -> list[str]:
        lists = []
        for thing, kinds in self._kinds.items():
            for name, kind in zip(self._lists(thing), kinds, strict=True):
                text = cypher.load("find_labels")
                for field in ("synsets", "spellings"):
                    text = text.replace(f"${field}", self._parameter(f"{name}_{field}", getattr(kind, field)))
                lists.append(f"COLLECT {{\n{indent(text, '  ')}}} AS {name}")
        return ["WITH " + ", ".join(lists)] if lists else []

    def _start(self, start: Thing | Triple, in_sources: str) -> list[str]:
        """A subquery, so that the planner cannot choose to start elsewhere."""
        if isinstance(start, Triple):
            ends = f"{self._objects[start.subject]}, {self._relations[start]}, {self._objects[start.object]}"
            steps = (
                f"MATCH {self._pattern(start)} WHERE {' AND '.join([*self._predicate(start), in_sources])}"
            )
            tests = self._tests(start.object) + self._tests(start.subject)
            return [f"CALL () {{ {steps} RETURN {ends} }}", *_clause("WITH *", tests)]
        name, lists = self._objects[start], self._lists(start)
        steps = f"UNWIND {' + '.join(lists)} AS label MATCH (label)<-{LABELLED}-({name})"
        return [
            f"CALL ({', '.join(lists)}) {{",
            f"  {steps if lists else f'MATCH ({name}:Object)'} WHERE {in_sources} RETURN {name}",
            "}",
            *_clause("WITH *", self._tests(start) if start.attributes or self._has_words(start) else []),
        ]

    def _joins(self, start: Thing | Triple, first: Thing) -> list[str]:
        """Follow relations out from what is matched, and cross the graph only to what none leads to."""
        matched = {start.subject, start.object} if isinstance(start, Triple) else {start}
        triples = [triple for triple in self._relations if triple != start]
        lines: list[str] = []
        graph = [f"MATCH (graph)-[:HAS_OBJECT]->({self._objects[first]})"]
        while triples or len(matched) < len(self._objects):
            triple = next((t for t in triples if t.subject in matched or t.object in matched), None)
            if triple:
                triples.remove(triple)
                new = [thing for thing in (triple.subject, triple.object) if thing not in matched]
                pattern, tests = self._pattern(triple), self._predicate(triple)
            else:
                new = [next(thing for thing in self._objects if thing not in matched)]
                pattern, tests = f"(graph)-[:HAS_OBJECT]->({self._objects[new[0]]})", []
                lines, graph = lines + graph, []
            lines += _clause(f"MATCH {pattern}", tests + [test for t in new for test in self._tests(t)])
            matched.update(new)
        different = [f"{one} <> {other}" for one, other in combinations(self._objects.values(), 2)]
        return lines + graph + _clause("WITH *", different)

    def _tests(self, thing: Thing) -> list[str]:
        name = self._objects[thing]
        if not self._kinds[thing]:
            if not thing.attributes:
                return []
            options = [self._described(name, name, describing_words(thing.attributes))]
        else:
            options = [
                f"label IN {labels}"
                + (f" AND {self._described(name, labels, kind.words)}" if kind.words else "")
                for labels, kind in zip(self._lists(thing), self._kinds[thing], strict=True)
            ]
        return [f"EXISTS {{ ({name})-{LABELLED}->(label) WHERE {' OR '.join(options)} }}"]

    def _described(self, name: str, prefix: str, words: list[str]) -> str:
        return (
            f"all(word IN {self._parameter(f'{prefix}_words', words)} WHERE word IN label.words\n"
            f"    OR any(a IN {name}.attributes WHERE word IN split(toLower(a), [' ', '-', '_', ',', '/'])))"
        )

    def _has_words(self, thing: Thing) -> bool:
        return any(kind.words for kind in self._kinds[thing])

    def _pattern(self, triple: Triple) -> str:
        subject, object_ = self._objects[triple.subject], self._objects[triple.object]
        return f"({subject})-[{self._relations[triple]}:RELATES]->({object_})"

    def _predicate(self, triple: Triple) -> list[str]:
        name = self._relations[triple]
        return [f"{name}.lemma IN {self._parameter(name, list(triple.lemmas))}"] if triple.lemmas else []

    def _lists(self, thing: Thing) -> list[str]:
        return [f"{self._objects[thing]}_labels{number or ''}" for number in range(len(self._kinds[thing]))]

    def _pair(self, thing: Thing) -> str:
        return f"{self._objects[thing]}.id, {self._objects[thing]}.label"

    def _parameter(self, name: str, value: object) -> str:
        self.parameters[name] = value
        return f"${name}"


def _clause(opening: str, tests: list[str]) -> list[str]:
    if tests:
        return [f"{opening} WHERE " + "\n  AND ".join(tests)]
    return [] if opening == "WITH *" else [opening]
