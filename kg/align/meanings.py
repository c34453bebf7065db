"""Work out what a label can mean in a picture."""

from collections.abc import Iterable
from typing import NamedTuple

from kgctl.align import phrases
from kgctl.align.glosses import definition_words
from kgctl.align.lexicon import Lexicon
from kgctl.align.phrases import Phrase
from kgctl.align.rules import Name
from kgctl.align.senses import HUMAN, PERSON, THINGS, Doubt, Senses, visual_senses
from kgctl.records import normalise

TOY = "plaything.n.01"
TOY_WORDS = frozenset({"stuffed", "plush", "toy"})


class Meaning(NamedTuple):
    letters: frozenset[str]
    """The label without spaces or marks, as given and in the singular."""
    terms: frozenset[str]
    """The spellings of the words that were looked up: "traffic light" of "red traffic lights"."""
    senses: Senses
    modifiers: list[str]
    owners: list[str]
    """The modifiers that are things themselves, as in "train door"."""
    numbers: list[str]
    is_given: bool


class Interpreter:
    """Turns names into meanings, with a few bulk look-ups for any number of them."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._inflections = lexicon.inflections
        self._senses: dict[tuple[str, ...], Senses] = {}

    def interpret(self, names: Iterable[Name]) -> dict[Name, Meaning]:
        lexicon, inflections = self._lexicon, self._inflections
        parsed = {name: phrases.parse(name[0], inflections) for name in names}
        terms = (term for phrase in parsed.values() for term in phrases.lookups(phrase, inflections))
        lexicon.fetch(terms, [PERSON, TOY, *(synset.lower() for _, synsets in parsed for synset in synsets)])
        unknown = {
            phrase.core[-1]
            for phrase in parsed.values()
            if phrase.core and not self._is_word(phrase.core[-1])
        }
        parts = (part for word in unknown for split in phrases.splits(word) for part in split)
        lexicon.fetch(term for part in parts for term in phrases.spellings([part], inflections))
        return {name: self._meaning(name, phrase) for name, phrase in parsed.items()}

    def senses(self, words: list[str]) -> Senses:
        """The visible senses of exactly these words, however they are spaced or inflected."""
        key = tuple(words)
        if key not in self._senses:
            found: Senses = {}
            for term in phrases.spellings(words, self._inflections):
                for synset, doubt in visual_senses(term, self._lexicon).items():
                    found[synset] = min(doubt, found.get(synset, doubt))
            # WordNet files some species under the plural alone: "cows" are cattle, but a "cow" is a female.
            for synset in visual_senses(f"{''.join(words)}s", self._lexicon):
                if any(synset in self._lexicon.synsets[own].parents for own in found):
                    found.setdefault(synset, Doubt.MAIN)
            self._senses[key] = found
        return self._senses[key]

    def _meaning(self, name: Name, phrase: Phrase) -> Meaning:
        modifiers, head = self._head(phrase)
        senses = self._in_context(self._head_senses(head), modifiers, phrase.context) if head else {}
        given = [synset.lower() for synset in name[1] if ".n." in synset.lower()]
        given = [PERSON if synset == HUMAN else synset for synset in given if synset in self._lexicon.synsets]
        text = "".join(character for character in normalise(name[0]) if character.isalnum()) or name[0]
        return Meaning(
            letters=frozenset(
                [text] + [form for form in self._inflections.singulars(text) if self._may_be(form, text)]
            ),
            terms=frozenset(phrases.spellings(head, self._inflections) if head else ()),
            senses=dict.fromkeys(given, Doubt.MAIN) or senses,
            modifiers=modifiers,
            owners=[word for word in modifiers if self._is_thing(word)],
            numbers=phrase.numbers,
            is_given=bool(given),
        )

    def _may_be(self, singular: str, plural: str) -> bool:
        """Words that WordNet knows are compared by their senses: shorts are no plural of short."""
        return not self._lexicon.nouns(plural)

    def _head(self, phrase: Phrase) -> tuple[list[str], list[str]]:
        """Split off the longest ending that WordNet knows as a visible thing."""
        if phrase.whole and self.senses(phrase.whole):
            return [], phrase.whole
        words = phrase.core
        while words:
            for start in range(max(0, len(words) - phrases.MAX_COMPOUND_WORDS), len(words)):
                last_measures = (
                    start == len(words) - 1 and start and phrases.is_amount(words[-1], self._inflections)
                )
                if self.senses(words[start:]) and not (last_measures and self.senses(words[-2:-1])):
                    return words[:start], words[start:]
            if not self._is_word(words[-1]):
                for first, second in phrases.splits(words[-1]):
                    if self._is_word(first) and self.senses([second]):
                        return [*words[:-1], first], [second]
            if len(words) == 1 or not self._only_describes(words[-1]):
                break
            words = words[:-1]
        return phrase.core[:-1], phrase.core[-1:]

    def _head_senses(self, head: list[str]) -> Senses:
        if senses := self.senses(head):
            return senses
        nouns = [
            sense
            for term in phrases.spellings(head, self._inflections)
            for sense in self._lexicon.nouns(term)
        ]
        return {nouns[0].synset: Doubt.MAIN} if nouns else {}

    def _in_context(self, senses: Senses, modifiers: list[str], context: list[str]) -> Senses:
        """Keep the senses that the other words point to: "bat (animal)", "computer monitor", "corn dog"."""
        lexicon = self._lexicon
        if TOY_WORDS & set(modifiers) and any("animal.n.01" in lexicon.paths(synset) for synset in senses):
            return {TOY: Doubt.MAIN}
        kinds = {synset for word in context for synset in self.senses([word])}
        chosen = [synset for synset in senses if not kinds.isdisjoint(lexicon.paths(synset))]
        if chosen:
            return dict.fromkeys(chosen, Doubt.MAIN)
        clues = {word for word in modifiers + context if self._is_thing(word) or word in context}
        hinted = [
            synset
            for synset in senses
            if not clues.isdisjoint(definition_words(lexicon.synsets[synset].gloss))
        ]
        return senses | dict.fromkeys(hinted, Doubt.MAIN)

    def _is_word(self, word: str) -> bool:
        return any(self._lexicon.senses(term) for term in phrases.spellings([word], self._inflections))

    def _only_describes(self, word: str) -> bool:
        """As the last words of "dog running" and "pizza slice" do."""
        senses = self._lexicon.senses(word)
        is_adverb_or_adjective = bool(senses) and all(sense.pos in "asr" for sense in senses)
        return (
            word.endswith(("ing", "ed"))
            or is_adverb_or_adjective
            or phrases.is_amount(word, self._inflections)
        )

    def _is_thing(self, word: str) -> bool:
        """Colours and materials are not: they describe."""
        senses = self.senses([word])
        categories = {
            self._lexicon.synsets[synset].category for synset, doubt in senses.items() if doubt == Doubt.MAIN
        }
        is_adjective = any(sense.pos in "as" for sense in self._lexicon.senses(word))
        return bool(categories & THINGS) and "noun.substance" not in categories and not is_adjective
