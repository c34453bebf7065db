"""Tell the words of a question that name things from those that relate them."""

from collections.abc import Sequence

from kgctl.align import phrases
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Interpreter
from kgctl.inflections import ARTICLES, COPULAS

PREPOSITIONS = frozenset({
    "above", "across", "against", "along", "alongside", "among", "around", "at", "atop", "behind", "below",
    "beneath", "beside", "between", "beyond", "by", "down", "for", "from", "in", "inside", "into", "near",
    "next", "of", "off", "on", "onto", "out", "outside", "over", "past", "through", "to", "toward", "towards",
    "under", "underneath", "up", "upon", "with", "within", "without",
})  # fmt: skip
# Before "of" or "to", these belong to the predicate: "in front of", "close to".
PLACES = frozenset({
    "adjacent", "back", "bottom", "center", "centre", "close", "corner", "edge", "end", "front", "full",
    "left", "middle", "part", "right", "side", "top",
})  # fmt: skip
MAINLY = 3
"""A word is mainly a verb if WordNet's corpus uses it so this many times as often as a noun."""


class Grammar:
    """Parts of speech for the words of one question, from WordNet's counts and the neighbouring words."""

    def __init__(self, words: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._lemma = lexicon.inflections.predicate_lemma
        self._interpreter = Interpreter(lexicon)
        runs = phrases.lookups(phrases.Phrase([], list(words), [], []), lexicon.inflections)
        lexicon.fetch([*runs, *map(self._lemma, words)])

    def is_adjective(self, word: str) -> bool:
        return self._uses([word], "as") > self._uses([word], "n")

    def predicate_length(self, before: Sequence[str], rest: Sequence[str]) -> int:
        """How many words at the start of `rest` are a predicate, given the noun phrase `before` them."""
        if self._continues_noun(before, rest):
            return 0
        length = int(rest[0] in COPULAS)
        if length < len(rest) and self._is_verb([*before, *rest[:length]], rest[length:]):
            length += 1
        while step := _place_length(rest[length:]):
            length += step
        return length

    def _continues_noun(self, before: Sequence[str], rest: Sequence[str]) -> bool:
        """As in "office building", "chest of drawers" and "slice of pizza"."""
        if not before:
            return False
        if rest[0] == "of" and phrases.is_amount(before[-1], self._lexicon.inflections):
            return True
        return any(self._is_compound([before[-1], *rest[:length]]) for length in (1, 2))

    def _is_compound(self, words: list[str]) -> bool:
        """Only as spaced, since "hand holds" are not handholds."""
        spaced = (term for term in phrases.spellings(words, self._lexicon.inflections) if " " in term)
        return any(map(self._lexicon.nouns, spaced)) and bool(self._interpreter.senses(words))

    def _is_verb(self, before: Sequence[str], rest: Sequence[str]) -> bool:
        """Whether the first of `rest` is a verb."""
        word, lemma = rest[0], self._lemma(rest[0])
        if lemma not in self._lexicon.inflections.verbs or _place_length(rest):
            return False
        has_object = len(rest) > 1 and rest[1] not in COPULAS and not _place_length(rest[1:])
        if before and before[-1] in COPULAS:  # "is parked on", but "is parked" only describes
            return len(rest) > 1 or word.endswith("ing")
        if has_object and rest[1] in ARTICLES:
            return True
        nouns = phrases.spellings([word], self._lexicon.inflections)
        is_mainly_verb = self._uses([lemma], "v") > MAINLY * self._uses(nouns, "n")
        if has_object and word.endswith("ed") and (not before or self.is_adjective(before[-1])):
            return False  # "red striped shirt"
        if not before:
            return is_mainly_verb and word != lemma
        is_participle = word.endswith(("ing", "ed"))
        if self.is_adjective(before[-1]):  # "green leaves", "wooden dining table", but "orange sitting on"
            return is_participle and is_mainly_verb and not self._interpreter.senses(list(rest[:2]))
        if has_object:  # "girl pets dog", but "brick building has window"
            return is_mainly_verb or (word != lemma and not self._is_verb([word], rest[1:]))
        if is_participle:
            return is_mainly_verb or not self._interpreter.senses([word])
        return is_mainly_verb and len(rest) > 1

    def _uses(self, words: Sequence[str], parts_of_speech: str) -> int:
        senses = (sense for word in words for sense in self._lexicon.senses(word))
        return sum(sense.uses + 1 for sense in senses if sense.pos in parts_of_speech)


def _place_length(words: Sequence[str]) -> int:
    """The length of a leading preposition, or of a part of one such as "the left side of"."""
    if words and words[0] in PREPOSITIONS:
        return 1
    for index, word in enumerate(words):
        if word in ("of", "to") and words[index - 1] in PLACES:
            return index + 1
        if word not in PLACES and word not in ARTICLES:
            break
    return 0
