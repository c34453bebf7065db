"""What a label is a kind of. Alignment asks what a label may mean; here it is what it most likely does."""

from collections.abc import Iterable
from typing import NamedTuple

from kgctl.align import phrases
from kgctl.align.glosses import definition_words
from kgctl.align.labels import VisualRule
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Interpreter, Meaning
from kgctl.align.people import TRAIT_OF_WORD
from kgctl.align.senses import Doubt, is_person
from kgctl.knowledge import ensure_wordnet, read_inflections
from kgctl.progress import Progress
from kgctl.store.database import Database

COLOURS = frozenset({"black", "blue", "brown", "gray", "green", "grey", "red", "white", "yellow"})

Head = tuple[str, tuple[str, ...]]
"""The words that name a thing, and their senses."""


class Denotation(NamedTuple):
    meaning: Meaning
    head: list[str]
    """The words that name the thing: ["traffic", "lights"] of "red traffic lights"."""
    kinds: dict[str, int]
    """Every synset that the thing is a kind of, with the steps up to it. Its own senses are at 0."""

    @property
    def words(self) -> list[str]:
        """The words about the thing itself, which "in a hat" of "tall man in a hat" are not."""
        return [*self.meaning.modifiers, *self.head, *self.meaning.numbers]


def open_lexicon(database: Database, progress: Progress) -> Lexicon:
    ensure_wordnet(database, progress)
    return Lexicon(database, read_inflections(database, progress))


class LabelReader:
    """Reads any number of labels with a few bulk look-ups."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._interpreter = Interpreter(lexicon)
        self._rule = VisualRule(lexicon)
        self._kinds: dict[Head, dict[str, int]] = {}

    def read(self, labels: Iterable[str]) -> dict[str, Denotation]:
        found = self._interpreter.interpret((label, ()) for label in labels)
        meanings = {label: meaning for (label, _), meaning in found.items()}
        heads = {label: self._head(label, meaning) for label, meaning in meanings.items()}
        proposed = {
            head: self._broader_words(head) for head in set(heads.values()) if head not in self._kinds
        }
        self._rule.prepare({(text, ()) for head, words in proposed.items() for text in (head[0], *words)})
        self._kinds |= {head: self._all_kinds(head, words) for head, words in proposed.items()}
        return {
            label: Denotation(meanings[label], head[0].split(), self._kinds[head])
            for label, head in heads.items()
        }

    def _head(self, label: str, meaning: Meaning) -> Head:
        phrase = phrases.parse(label, self._lexicon.inflections)
        ends = range(len(phrase.core), 0, -1)
        runs = [phrase.whole, *(phrase.core[len(meaning.modifiers) : end] for end in ends)]
        written = (text for text in map(" ".join, runs) if text in meaning.terms)
        # No run is written as the head where that is the second half of a word such as "skatepark".
        text = next(written, max(sorted(meaning.terms), key=len, default=""))
        return text, () if text in COLOURS else self._likeliest(meaning)

    def _likeliest(self, meaning: Meaning) -> tuple[str, ...]:
        people = [name for name in meaning.senses if is_person(name, self._lexicon)]
        if people and not meaning.terms.isdisjoint(TRAIT_OF_WORD):  # a boy is no man, and a male no animal
            return (people[0],)
        # A nickname such as "bike" has no sense named after it, so none has the better claim.
        names = (name.rsplit(".", 2)[0].replace("_", " ") for name in meaning.senses)
        allowed = Doubt.LIKELY if meaning.terms.isdisjoint(names) else Doubt.MAIN
        return tuple(name for name, doubt in meaning.senses.items() if doubt <= allowed)

    def _broader_words(self, head: Head) -> dict[str, str]:
        """Words that the hierarchy may have missed, each with the reason that the rule must give for it."""
        words: dict[str, str] = {}
        for name in head[1]:
            synset = self._lexicon.synsets[name]
            if synset.category == "noun.animal":  # only its gloss calls a foal a horse
                glosses = (self._lexicon.synsets[near].gloss for near in (name, *synset.parents))
                words |= {word: "gloss" for gloss in glosses for word in definition_words(gloss)}
        return words | dict.fromkeys(head[0].split()[1:][-1:], "compound")

    def _all_kinds(self, head: Head, words: dict[str, str]) -> dict[str, int]:
        text, senses = head
        categories = {self._lexicon.synsets[name].category for name in senses}
        starts = dict.fromkeys(senses, 0)
        for word, reason in words.items():
            match = self._rule.compare((text, ()), (word, ()))
            is_coloured = text.removesuffix(f" {word}") in COLOURS  # WordNet's "black cat" is a marten
            if is_coloured or (match and match.narrower == 1 and match.reason.startswith(reason)):
                for name in self._interpreter.senses([word]):
                    if is_coloured or self._lexicon.synsets[name].category in categories:
                        starts.setdefault(name, 1)
                        break
        kinds: dict[str, int] = {}
        for start, steps in starts.items():
            for name, path in self._lexicon.paths(start).items():
                kinds[name] = min(steps + len(path) - 1, kinds.get(name, steps + len(path)))
        return kinds
