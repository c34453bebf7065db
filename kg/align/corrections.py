"""A label rule with the user's overrides laid over it."""

from collections.abc import Iterable

from kgctl.align.lexicon import Lexicon
from kgctl.align.options import Overrides
from kgctl.align.rules import LabelRule, Match, Name
from kgctl.errors import InputError
from kgctl.records import normalise


class CorrectedRule:
    """An override for a label holds for its plural too."""

    def __init__(self, rule: LabelRule, overrides: Overrides, lexicon: Lexicon) -> None:
        self._rule = rule
        self._singulars = lexicon.inflections.singulars
        self._synsets = dict(overrides.synsets)
        self._is_same = dict.fromkeys(overrides.same, True) | dict.fromkeys(overrides.different, False)
        lexicon.fetch((), self._synsets.values())
        for label, synset in overrides.synsets:
            if synset not in lexicon.synsets or ".n." not in synset:
                raise InputError(
                    f"the override for {label!r} names {synset!r}, which is no noun of WordNet 3.0"
                )

    def prepare(self, names: Iterable[Name]) -> None:
        self._rule.prepare(map(self._corrected, names))

    def knows(self, name: Name) -> bool:
        return self._rule.knows(self._corrected(name))

    def compare(self, first: Name, second: Name) -> Match | None:
        pairs = ((min(a, b), max(a, b)) for a in self._forms(first) for b in self._forms(second))
        is_same = next((self._is_same[pair] for pair in sorted(pairs) if pair in self._is_same), None)
        if is_same is False:
            return None
        found = self._rule.compare(self._corrected(first), self._corrected(second))
        return found or (Match("override: same") if is_same else None)

    def _corrected(self, name: Name) -> Name:
        synset = next((self._synsets[form] for form in self._forms(name) if form in self._synsets), None)
        return (name[0], (synset,)) if synset else name

    def _forms(self, name: Name) -> list[str]:
        text = normalise(name[0])
        return [text, *self._singulars(text)]
