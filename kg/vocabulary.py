"""Map graphs into one vocabulary: by name or alias, then synonym, then nearest ancestor."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kgctl.align.lexicon import Lexicon
from kgctl.find.denotation import Denotation, LabelReader, open_lexicon
from kgctl.loaders.class_table import CROWD, Classes, ClassTable, read_class_table
from kgctl.progress import Progress
from kgctl.records import Relation, SceneGraph, SceneObject, normalise
from kgctl.store.database import Database
from kgctl.store.reading import batches


class Choice(NamedTuple):
    """The class that a text goes to, or None, and by which rule."""

    name: str | None
    how: str


class Outcome(NamedTuple):
    """What became of the objects, attributes or relations that had one text, and how many `times`."""

    kind: str
    text: str
    name: str | None
    how: str
    times: int


NO_CLASS = Choice(None, "no class")


class VocabularyMapper:
    """Maps graphs, and counts what it did. A kind of name that the vocabulary lacks is left as it is."""

    def __init__(self, classes: ClassTable, lexicon: Lexicon) -> None:
        self.classes = classes
        self._reader = LabelReader(lexicon)
        self._meanings = self._reader.read(classes.objects.index)
        self._by_term: dict[str, list[str]] = {}
        self._by_sense: dict[str, list[str]] = {}
        for name, found in self._meanings.items():
            for term in found.meaning.terms:
                self._by_term.setdefault(term, []).append(name)
            for sense in (sense for sense, steps in found.kinds.items() if not steps):
                self._by_sense.setdefault(sense, []).append(name)
        self._lemma = lexicon.inflections.predicate_lemma
        spellings = {name: name for name in classes.predicates.index} | classes.predicates.aliases
        self._by_lemma = {self._lemma(text): name for text, name in reversed(spellings.items())}
        self._labels: dict[str, Choice] = {}
        self._predicates: dict[str, Choice] = {}
        self._counts: Counter[tuple[str, str, Choice]] = Counter()

    @property
    def report(self) -> list[Outcome]:
        """Every label, attribute and predicate mapped so far, commonest first."""
        return [Outcome(kind, text, *choice, n) for (kind, text, choice), n in self._counts.most_common()]

    def map(self, graphs: Iterable[SceneGraph]) -> Iterator[SceneGraph]:
        for batch in batches(graphs, lambda graph: len(graph.objects)):
            labels = {
                text
                for graph in batch
                for item in graph.objects
                for text in (item.label, *(origin.label for origin in item.merged_from))
            }
            if self.classes.objects.index:
                new = self._reader.read(label for label in labels if label not in self._labels)
                self._labels |= {label: self._choose_label(label, found) for label, found in new.items()}
            yield from map(self._graph, batch)

    def _graph(self, graph: SceneGraph) -> SceneGraph:
        objects = tuple(filter(None, map(self._object, graph.objects)))
        kept = {item.id for item in objects}
        relations: dict[tuple[str, str, str], Relation] = {}
        for relation in graph.relations:
            choice = self._predicate(relation)
            key = (relation.subject, choice.name or "", relation.object)
            if choice.name and not kept.issuperset((relation.subject, relation.object)):
                choice = Choice(None, "an end was dropped")
            elif key in relations:
                choice = Choice(None, "repeats another")
            elif choice.name:
                others = _others(choice.name, relation.predicate, relation.other_predicates)
                relations[key] = replace(relation, predicate=choice.name, other_predicates=others)
            self._counts["relations", relation.predicate, choice] += 1
        return replace(graph, objects=objects, relations=tuple(relations.values()))

    def _object(self, item: SceneObject) -> SceneObject | None:
        choice = self._labels.get(item.label, Choice(item.label, "unchanged"))
        # What other sources called a merged object may give it a class, or a narrower one.
        for origin in item.merged_from:
            rival = self._labels.get(origin.label, NO_CLASS).name
            if rival and self._is_narrower(rival, choice.name):
                choice = Choice(rival, "merged label")
        self._counts["objects", item.label, choice] += 1
        if choice.name is None:
            return None
        attributes = item.attributes
        if attributes and self.classes.attributes.index:
            choices = [(text, self._attribute(text)) for text in attributes]
            self._counts.update(("attributes", *pair) for pair in choices)
            attributes = tuple(dict.fromkeys(found.name for _, found in choices if found.name))
        others = _others(choice.name, item.label, item.other_labels)
        return replace(item, label=choice.name, other_labels=others, attributes=attributes)

    def _attribute(self, text: str) -> Choice:
        otherwise = Choice(text, "unchanged") if text == CROWD else NO_CLASS
        return _by_name(text, self.classes.attributes) or otherwise

    def _is_narrower(self, name: str, other: str | None) -> bool:
        if other is None:
            return True
        above = self._meanings[name].kinds
        return any(above.get(sense) for sense, steps in self._meanings[other].kinds.items() if not steps)

    def _choose_label(self, label: str, found: Denotation) -> Choice:
        if named := _by_name(label, self.classes.objects):
            return named
        senses, head, words = found.meaning.senses.keys(), " ".join(found.head), set(found.words)
        # A stuffed bear has the word "bear" and none of its senses.
        candidates = [
            (-1, name != head, name)
            for term in found.meaning.terms
            for name in self._by_term.get(term, ())
            if not senses or not senses.isdisjoint(self._meanings[name].meaning.senses)
        ]
        # Of classes with one sense, such as "man" and "men", the one that WordNet names it by goes first.
        candidates += [
            (steps, not sense.startswith(f"{name.replace(' ', '_')}."), name)
            for sense, steps in found.kinds.items()
            for name in self._by_sense.get(sense, ())
        ]
        # A word that ends the head is meant in any sense that fits: "table" of "dining table".
        candidates += [
            (steps, False, name)
            for name in self._by_term.get(head.rpartition(" ")[2], ())
            for sense in self._meanings[name].meaning.senses
            if (steps := found.kinds.get(sense))
        ]
        ranked = [
            (steps, -len(needed), is_second, self.classes.objects.index[name], name)
            for steps, is_second, name in candidates
            if words.issuperset(needed := self._qualifiers(name))
        ]
        if not ranked:
            return NO_CLASS
        steps, *_, name = min(ranked)
        return Choice(name, {-1: "head word", 0: "synonym"}.get(steps, "ancestor"))

    def _qualifiers(self, name: str) -> list[str]:
        """What a label must also say: only a tennis player goes to the class "tennis player"."""
        meaning = self._meanings[name].meaning
        return meaning.modifiers + meaning.numbers

    def _predicate(self, relation: Relation) -> Choice:
        text = relation.predicate
        if not self.classes.predicates.index:
            return Choice(text, "unchanged")
        if text not in self._predicates:
            name = self._by_lemma.get(self._lemma(text))
            inflected = Choice(name, "inflection") if name else NO_CLASS
            self._predicates[text] = _by_name(text, self.classes.predicates) or inflected
        return self._predicates[text]


def open_vocabulary(database: Database, paths: list[Path], progress: Progress) -> VocabularyMapper:
    classes = read_class_table(*paths)
    return VocabularyMapper(classes, open_lexicon(database, progress))


def _by_name(text: str, classes: Classes) -> Choice | None:
    text = normalise(text)
    if text in classes.index:
        return Choice(text, "name")
    return Choice(classes.aliases[text], "alias") if text in classes.aliases else None


def _others(name: str, original: str, others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text for text in dict.fromkeys((original, *others)) if text != name)
