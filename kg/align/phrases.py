"""Take a label apart into the words that name a thing and those that only describe it."""

import re
from typing import NamedTuple

from kgctl.inflections import Inflections
from kgctl.records import normalise

MAX_WORDS = 12
MAX_COMPOUND_WORDS = 4
MAX_WORD_LETTERS = 24
DETERMINERS = frozenset({"a", "an", "the", "this", "that", "some", "his", "her", "its", "their"})
# What follows one of these describes the thing: "man in a hat" is a man.
LINKS = frozenset({
    "above", "are", "at", "behind", "below", "beside", "by", "for", "from", "holding", "in", "inside", "is",
    "near", "next", "of", "on", "over", "riding", "to", "under", "wearing", "with", "without",
})  # fmt: skip
# These only measure: "a slice of pizza" and "pizza slice" are pizza.
AMOUNTS = frozenset({
    "bit", "bunch", "chunk", "cluster", "couple", "crowd", "flock", "group", "half", "herd", "kind", "loaf",
    "lot", "pair", "patch", "piece", "pile", "row", "set", "slice", "stack", "type", "wedge",
})  # fmt: skip


class Phrase(NamedTuple):
    whole: list[str]
    """Every word outside brackets."""
    core: list[str]
    """The noun phrase that names the thing, which ends with its head."""
    context: list[str]
    """Words that tell which sense is meant: a bracketed qualifier, or what follows "of"."""
    numbers: list[str]


def parse(label: str, inflections: Inflections) -> Phrase:
    text = normalise(label)
    whole = _words(re.sub(r"\(.*?\)", " ", text).partition("/")[0])
    core, context = _noun_phrase(whole, inflections)
    qualifier = _noun_phrase(_words(" ".join(re.findall(r"\((.*?)\)", text))), inflections)[0]
    return Phrase(whole, core, context + qualifier, re.findall(r"\d+", text))


def spacings(words: list[str]) -> list[str]:
    return list(dict.fromkeys(gap.join(words) for gap in (" ", "", "-")))


def spellings(words: list[str], inflections: Inflections) -> list[str]:
    """How WordNet might list these words: spaced, joined or hyphenated, as they are and in the singular."""
    *front, last = words
    return [term for ending in (last, *inflections.singulars(last)) for term in spacings([*front, ending])]


def plural(word: str) -> str:
    return f"{word[:-1]}ies" if re.search("[^aeiou]y$", word) else f"{word}s"


def terms(words: list[str], inflections: Inflections) -> list[str]:
    """Every term that reading these words looks up."""
    return spellings(words, inflections) + spacings([*words[:-1], plural(words[-1])])


def lookups(phrase: Phrase, inflections: Inflections) -> set[str]:
    """Every term that could settle what a phrase names."""
    runs = [phrase.whole] + [
        words[start : start + length]
        for words in (phrase.core, phrase.context)
        for start in range(len(words))
        for length in range(1, min(MAX_COMPOUND_WORDS, len(words) - start) + 1)
    ]
    return {term for run in runs if run for term in terms(run, inflections)}


def splits(word: str) -> list[list[str]]:
    """The ways in which a word could be two run together, longest second word first."""
    return (
        [[word[:cut], word[cut:]] for cut in range(1, len(word) - 2)] if len(word) <= MAX_WORD_LETTERS else []
    )


def is_amount(word: str, inflections: Inflections) -> bool:
    return not AMOUNTS.isdisjoint(spellings([word], inflections))


def _noun_phrase(words: list[str], inflections: Inflections) -> tuple[list[str], list[str]]:
    end = next((index for index, word in enumerate(words) if index and word in LINKS), len(words))
    if words[end : end + 1] != ["of"] or end + 1 == len(words):
        return words[:end], []
    rest = _noun_phrase(words[end + 1 :], inflections)
    return rest if is_amount(words[end - 1], inflections) else (words[:end], rest[0])


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\W\d]+", re.sub(r"['\u2019]s\b", "", text))[:MAX_WORDS]
    return [word for word in words[:-1] if word not in DETERMINERS] + words[-1:]
