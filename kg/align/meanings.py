"""Work out what a label can mean in a picture."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kgctl.align import phrases
from kgctl.align.glosses import definition_words
from kgctl.align.lexicon import PERSON, Lexicon
from kgctl.align.phrases import Phrase
from kgctl.align.rules import Name
from kgctl.align.senses import HUMAN, Doubt, Senses, is_person, visual_senses
from kgctl.records import normalise

SOFT_TOY = "teddy.n.01"  # WordNet's only one
DOER = "actor.n.02"
TOY_WORDS = frozenset({"stuffed", "plush", "toy"})
MIN_PART_LETTERS = 3


class Meaning(NamedTuple):
    letters: frozenset[str]
    """The label without spaces or marks, and what it may be the plural of."""
    terms: frozenset[str]
    """The spellings of the words that were looked up: "traffic light" of "red traffic lights"."""
    senses: Senses
    modifiers: list[str]
    nouns: list[str]
    """The modifiers that make a kind, as in "train door" and "paper bag", where adjectives only describe."""
    numbers: list[str]
    is_given: bool
    """Whether `senses` came with the label."""


class Interpreter:
    """Turns names into meanings, with a few bulk look-ups for any number of them."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._inflections = lexicon.inflections
        self._senses: dict[tuple[str, ...], Senses] = {}
        self._term_sets: dict[frozenset[str], frozenset[str]] = {}  # labels with one head share one set

    def interpret(self, names: Iterable[Name]) -> dict[Name, Meaning]:
        lexicon, inflections = self._lexicon, self._inflections
        parsed = {name: phrases.parse(name[0], inflections) for name in names}
        terms = (term for phrase in parsed.values() for term in phrases.lookups(phrase, inflections))
        lexicon.fetch(
            terms, [SOFT_TOY, DOER, *(synset.lower() for _, synsets in parsed for synset in synsets)]
        )
        unknown = {word for phrase in parsed.values() for word in phrase.core[-1:] if not self._is_word(word)}
        lexicon.fetch(
            term
            for word in unknown
            for first, second in phrases.splits(word)
            for words in ([first], [second], [first, second])
            for term in phrases.terms(words, inflections)
        )
        return {name: self._meaning(name, phrase) for name, phrase in parsed.items()}

    def senses(self, words: list[str]) -> Senses:
        """The visible senses of exactly these words, however they are spaced or inflected."""
        key = tuple(words)
        if (found := self._senses.get(key)) is None:
            found = self._look_up(words)
            if found or len(words) == 1:  # most longer phrases occur once
                self._senses[key] = found
        return found

    def _look_up(self, words: list[str]) -> Senses:
        lexicon = self._lexicon
        *front, last = words
        own = self._spelt(words)
        singulars = (self._spelt([*front, form]) for form in self._inflections.singulars(last))
        singular = next(filter(None, singulars), {})
        found = dict(own)
        for synset, doubt in singular.items():
            if not own:
                found[synset] = doubt
            elif not is_person(synset, lexicon) or any(is_person(other, lexicon) for other in own):
                # A plural's own senses come first: glasses are for the eyes, and bleachers are no workers.
                found.setdefault(synset, max(doubt, Doubt.LIKELY))
        plural = self._spelt([*front, phrases.plural(last)])
        if not found and not self._is_word(" ".join(words)):  # a scissor, a french fry
            return plural
        # WordNet files some species under the plural alone: "cows" are cattle, but a "cow" is a female.
        parents = {parent for synset in found for parent in lexicon.synsets[synset].parents}
        return found | {synset: Doubt.MAIN for synset in plural if synset in parents}

    def _spelt(self, words: list[str]) -> Senses:
        found: Senses = {}
        for term in phrases.spacings(words):
            for synset, doubt in visual_senses(term, self._lexicon).items():
                found[synset] = min(doubt, found.get(synset, doubt))
        return found

    def _meaning(self, name: Name, phrase: Phrase) -> Meaning:
        label, synsets = name
        modifiers, head = self._head(phrase)
        nouns = [word for word in modifiers if self._is_noun(word)]
        given = [
            PERSON if synset == HUMAN else synset for synset in map(str.lower, synsets) if ".n." in synset
        ]
        senses = {synset: Doubt.MAIN for synset in given if synset in self._lexicon.synsets}
        is_given = bool(senses)
        if head and not is_given:
            senses = self._in_context(self._head_senses(head), modifiers, nouns, phrase.context)
        text = "".join(character for character in normalise(label) if character.isalnum()) or label
        terms = frozenset(phrases.spellings(head, self._inflections) if head else [])
        terms = self._term_sets.setdefault(terms, terms)
        letters = frozenset([text, *self._inflections.singulars(text)])
        return Meaning(letters, terms, senses, modifiers, nouns, phrase.numbers, is_given)

    def _head(self, phrase: Phrase) -> tuple[list[str], list[str]]:
        """Split off the longest ending that WordNet knows as a visible thing."""
        if phrase.whole and self.senses(phrase.whole):
            return [], phrase.whole
        words = phrase.core
        while words:
            measured = (
                phrases.is_amount(words[-1], self._inflections) and words[1:] and self.senses(words[-2:-1])
            )
            for start in range(max(0, len(words) - phrases.MAX_COMPOUND_WORDS), len(words) - bool(measured)):
                if self.senses(words[start:]):
                    return words[:start], words[start:]
            if not self._is_word(words[-1]) and (split := self._split(words[-1])):
                return words[:-1] + split[0], split[1]
            if len(words) == 1 or not self._only_describes(words[-1]):
                break
            words = words[:-1]
        return phrase.core[:-1], phrase.core[-1:]

    def _split(self, word: str) -> tuple[list[str], list[str]] | None:
        """Read an unknown word as two: "tshirt" is WordNet's "t-shirt", and "skatepark" is a park."""
        splits = phrases.splits(word)
        if whole := next((split for split in splits if self.senses(split)), None):
            return [], whole
        for first, second in splits:
            is_common = len(first) > MIN_PART_LETTERS or any(
                sense.uses for sense in self._lexicon.senses(first)
            )
            long_enough = min(len(first), len(second)) >= MIN_PART_LETTERS
            if long_enough and is_common and self._is_word(first) and self.senses([second]):
                return [first], [second]
        return None

    def _head_senses(self, head: list[str]) -> Senses:
        if senses := self.senses(head):
            return senses
        terms = phrases.spellings(head, self._inflections)
        nouns = [sense.synset for term in terms for sense in self._lexicon.nouns(term)]
        if not nouns and self._names_a_doer(head[-1]):
            return {DOER: Doubt.MAIN}
        return {synset: Doubt.MAIN for synset in nouns[:1] if not is_person(synset, self._lexicon)}

    def _names_a_doer(self, word: str) -> bool:
        """WordNet has no "biker", but it has the verb."""
        stem = re.fullmatch(r"(\w{3,})ers?", word)
        return stem is not None and not self._inflections.verbs.isdisjoint((stem[1], f"{stem[1]}e"))

    def _in_context(
        self, senses: Senses, modifiers: list[str], nouns: list[str], context: list[str]
    ) -> Senses:
        """Keep the senses that the other words point to: "bat (animal)", "computer monitor", "toy dog"."""
        lexicon = self._lexicon
        is_animal = bool(senses) and "animal.n.01" in lexicon.paths(next(iter(senses)))
        if is_animal and TOY_WORDS.intersection(modifiers):
            return {SOFT_TOY: Doubt.MAIN}
        kinds = {synset for word in context for synset in self.senses([word])}
        chosen = [synset for synset in senses if not kinds.isdisjoint(lexicon.paths(synset))]
        if chosen := chosen or self._defined_with(senses, context):
            return dict.fromkeys(chosen, Doubt.MAIN)
        if not (hinted := dict.fromkeys(self._defined_with(senses, nouns), Doubt.MAIN)):
            return senses
        return hinted | {synset: doubt for synset, doubt in senses.items() if synset not in hinted}

    def _defined_with(self, senses: Senses, words: list[str]) -> list[str]:
        glosses = ((synset, self._lexicon.synsets[synset].gloss) for synset in senses if words)
        return [synset for synset, gloss in glosses if not set(words).isdisjoint(definition_words(gloss))]

    def _is_word(self, word: str) -> bool:
        return any(self._lexicon.senses(term) for term in phrases.spellings([word], self._inflections))

    def _is_noun(self, word: str) -> bool:
        """Whether the word is used as a noun more than as an adjective: "stop" is, and "orange" is not."""
        senses = [
            sense
            for term in phrases.spellings([word], self._inflections)
            for sense in self._lexicon.senses(term)
        ]
        as_noun, as_adjective = (sum(s.uses + 0.1 for s in senses if s.pos in pos) for pos in ("n", "as"))
        return as_noun > 2 * as_adjective and not word.endswith(("ing", "ed"))

    def _only_describes(self, word: str) -> bool:
        """As the last words of "dog running" and "pizza slice" do."""
        senses = self._lexicon.senses(word)
        qualifies = bool(senses) and max(senses, key=lambda sense: sense.uses).pos in "asr"
        return qualifies or word.endswith(("ing", "ed")) or phrases.is_amount(word, self._inflections)
