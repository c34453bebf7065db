"""Algorithm 1 of the ESA paper (Choi et al. 2020)."""

from collections.abc import Iterable

from kgctl.align.lexicon import Lexicon
from kgctl.align.rules import Match, Name
from kgctl.records import normalise


class PaperRule:
    """Two labels match when one is a word of the other's first sense, or of a sense one hop from it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._senses: dict[Name, str] = {}
        self._words: dict[str, frozenset[str]] = {}

    def prepare(self, names: Iterable[Name]) -> None:
        names = [name for name in names if name not in self._senses]
        lexicon = self._lexicon
        lexicon.fetch(
            (form for label, _ in names for form in self._forms(label)),
            (synset for _, synsets in names for synset in synsets),
        )
        for label, synsets in names:
            given = [synset for synset in synsets if synset in lexicon.synsets]
            found = [sense.synset for form in self._forms(label) for sense in lexicon.nouns(form)]
            self._senses[label, synsets] = next(iter(given + found), "")
        self._words |= lexicon.neighbours({self._senses[name] for name in names} - self._words.keys())

    def compare(self, first: Name, second: Name) -> Match | None:
        if set(self._forms(first[0])) & set(self._forms(second[0])):
            return Match("same label")
        for (label, _), other in (first, second), (second, first):
            sense = self._senses[other]
            if self._words.get(sense, frozenset()) & set(self._forms(label)):
                return Match(f"'{normalise(label)}' is within one hop of {sense}")
        return None

    def knows(self, name: Name) -> bool:
        return bool(self._senses[name])

    def _forms(self, label: str) -> list[str]:
        text = normalise(label)
        return [text, *self._lexicon.inflections.singulars(text)]
