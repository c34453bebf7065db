"""Turn the words for a thing into the stored labels and attributes that would answer to them."""

import re
from typing import NamedTuple

from kgctl.align import phrases
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Meaning
from kgctl.align.senses import Doubt
from kgctl.errors import InputError
from kgctl.find.denotation import LabelReader
from kgctl.find.question import SYNSET, Thing
from kgctl.records import normalise


class Kind(NamedTuple):
    """Labels at or below `synsets` or among `spellings`, on objects that all of `words` describe."""

    synsets: list[str]
    spellings: list[str]
    words: list[str]


def describing_words(texts: list[str]) -> list[str]:
    return re.findall(r"[^\W_]+", " ".join(texts))


def kinds_of(thing: Thing, lexicon: Lexicon) -> list[Kind]:
    """The ways to read a thing: a "brown bear" is that species, or any bear that is brown."""
    if not thing.words:
        return []
    attributes = describing_words(thing.attributes)
    *front, last = thing.words
    if SYNSET.fullmatch(last):
        lexicon.fetch([], [last])
        if last not in lexicon.synsets:
            raise InputError(f"WordNet 3.0 has no synset {last!r}")
        return [Kind([last], [], describing_words(front) + attributes)]
    label, reader = normalise(thing.label), LabelReader(lexicon)
    found = reader.read([label])[label]
    phrase = phrases.parse(label, lexicon.inflections)
    # Reading "man in a hat" as any man would drop half of what was asked.
    if not found.head or (found.head != phrase.whole and phrase.core[-1] != phrase.whole[-1]):
        return [Kind([], [label], attributes)]
    words = [*found.meaning.modifiers, *found.meaning.numbers, *attributes]
    kinds = [Kind(_synsets(found.meaning), _spellings(label, found.meaning), words)]
    *first_words, last_word = found.head
    if first_words:
        kinds.append(Kind(_synsets(reader.read([last_word])[last_word].meaning), [], words + first_words))
    return kinds


def _synsets(meaning: Meaning) -> list[str]:
    # Labels keep only their main senses, so a question can afford its rare ones.
    return [sense for sense, doubt in meaning.senses.items() if doubt <= Doubt.RARE]


def _spellings(label: str, meaning: Meaning) -> list[str]:
    if meaning.senses:
        return [label]
    return sorted({label, *(term + ending for term in meaning.terms for ending in ("", "s", "es"))})
