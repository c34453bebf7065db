"""The default rule: can two labels, each read as a name of something visible, name one thing?"""

from collections.abc import Iterable
from difflib import SequenceMatcher

from kgctl.align import people
from kgctl.align.glosses import definition_words, genus, likeness
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Interpreter, Meaning
from kgctl.align.rules import Match, Name
from kgctl.align.senses import Doubt, is_person, tells_only_sex_or_age

GLOSS_HOPS = 2
TYPO_SIMILARITY = 0.85
TYPO_LETTERS = 6


class VisualRule:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._interpreter = Interpreter(lexicon)
        self._meanings: dict[Name, Meaning] = {}

    def prepare(self, names: Iterable[Name]) -> None:
        if new := [name for name in names if name not in self._meanings]:
            self._meanings |= self._interpreter.interpret(new)

    def knows(self, name: Name) -> bool:
        return bool(self._meanings[name].senses)

    def compare(self, first: Name, second: Name) -> Match | None:
        if second < first:  # one order, so that the answer cannot depend on the caller's
            found = self.compare(second, first)
            return found and Match(found.reason, -found.narrower)
        a, b = self._meanings[first], self._meanings[second]
        if a.letters & b.letters and not (a.is_given and b.is_given):
            return Match("same label")
        if a.numbers and b.numbers and a.numbers != b.numbers:
            return None
        for test in (
            self._same_sense,
            self._hypernym,
            self._compound,
            self._gloss,
            self._role,
            self._misspelt,
        ):
            forward, backward = test(a, b), test(b, a)
            if forward and backward:
                extra = len(a.modifiers) - len(b.modifiers)
                return Match(forward, (extra > 0) - (extra < 0))
            if reason := forward or backward:
                return Match(reason, 1 if forward else -1)
        return None

    # Each test below says why `narrow` is a kind of `broad`, or returns None.

    def _same_sense(self, narrow: Meaning, broad: Meaning) -> str | None:
        if narrow.owners and broad.owners and not self._owners_agree(narrow, broad):
            return None
        for synset, doubt in narrow.senses.items():
            if synset in broad.senses and self._plausible(narrow, broad, doubt + broad.senses[synset], 0):
                clash = is_person(synset, self._lexicon) and self._clash(narrow, synset, broad, synset)
                return None if clash else f"same sense: {synset}"
        return None

    def _hypernym(self, narrow: Meaning, broad: Meaning) -> str | None:
        found = []
        for synset, doubt in narrow.senses.items():
            paths = self._lexicon.paths(synset)
            for ancestor in broad.senses.keys() & paths.keys() - {synset}:
                total, path = doubt + broad.senses[ancestor], paths[ancestor]
                if (
                    self._plausible(narrow, broad, total, len(path) - 1)
                    and self._fits_owners(narrow, synset, broad)
                    and not (
                        is_person(ancestor, self._lexicon) and self._clash(narrow, synset, broad, ancestor)
                    )
                ):
                    found.append((total, len(path), path))
        return f"hypernym: {' -> '.join(min(found)[2])}" if found else None

    def _compound(self, narrow: Meaning, broad: Meaning) -> str | None:
        """A made thing with a name of several words is usually what its last word says."""
        word = next(
            (term for term in sorted(broad.terms) if any(t.endswith(f" {term}") for t in narrow.terms)), None
        )
        if word is None or broad.owners or (narrow.is_given and broad.is_given):
            return None
        for synset in self._likely(narrow):
            entry = self._lexicon.synsets[synset]
            if word in likeness(entry.gloss):
                return f"gloss: {synset} is a toy or model {word}"
            if entry.category == "noun.artifact" and entry.category in self._categories(broad):
                return f"compound: {synset} ends in '{word}'"
        return None

    def _gloss(self, narrow: Meaning, broad: Meaning) -> str | None:
        """The hierarchy has holes: a foal is a young mammal there, and only its gloss calls it a horse."""
        categories = self._categories(broad)
        words = broad.terms if not broad.is_given else frozenset()
        words |= {synset.rsplit(".", 2)[0] for synset, doubt in broad.senses.items() if doubt == Doubt.MAIN}
        for synset in self._likely(narrow):
            for name, path in self._lexicon.paths(synset).items():
                entry = self._lexicon.synsets[name]
                if (
                    len(path) <= GLOSS_HOPS
                    and entry.category in categories
                    and not is_person(name, self._lexicon)
                ):
                    for word in genus(entry.gloss):
                        if (
                            word in words
                            and word not in narrow.terms
                            and self._fits_owners(narrow, synset, broad)
                        ):
                            return f"gloss: {name} is defined as a kind of {word}"
        return None

    def _role(self, narrow: Meaning, broad: Meaning) -> str | None:
        lexicon = self._lexicon
        role = next((synset for synset in self._likely(narrow) if is_person(synset, lexicon)), None)
        plain = next(iter(broad.senses), None)
        if (
            role
            and plain
            and tells_only_sex_or_age(plain, lexicon)
            and not self._clash(narrow, role, broad, plain)
        ):
            return f"person: {role} may be {plain}"
        return None

    def _misspelt(self, narrow: Meaning, broad: Meaning) -> str | None:
        """Here `broad` is the misspelt one, so that the right spelling is kept."""
        if broad.senses or not narrow.senses or min(map(len, broad.letters)) < TYPO_LETTERS:
            return None
        pairs = (
            (a, b)
            for a in narrow.letters
            for b in broad.letters
            if a[0] == b[0] and abs(len(a) - len(b)) <= 1
        )
        return (
            "spelling"
            if any(SequenceMatcher(None, a, b).ratio() >= TYPO_SIMILARITY for a, b in pairs)
            else None
        )

    def _plausible(self, narrow: Meaning, broad: Meaning, doubt: int, hops: int) -> bool:
        if doubt <= Doubt.LIKELY or (doubt == Doubt.RARE and hops == 0):
            return True
        # A word that ends the other label is meant in that label's sense: "bat" beside "baseball bat".
        longer, shorter = sorted(
            (narrow.terms, broad.terms), key=lambda terms: -max(map(len, terms), default=0)
        )
        return any(term.endswith(word) for term in longer for word in shorter)

    def _fits_owners(self, narrow: Meaning, synset: str, broad: Meaning) -> bool:
        """A crib is a bed, but no dog bed."""
        if not broad.owners or self._owners_agree(narrow, broad):
            return True
        words = {*definition_words(self._lexicon.synsets[synset].gloss), *" ".join(narrow.terms).split()}
        return not words.isdisjoint(broad.owners)

    def _owners_agree(self, first: Meaning, second: Meaning) -> bool:
        for a in first.owners:
            for b in second.owners:
                one, other = self._interpreter.senses([a]), self._interpreter.senses([b])
                for low, high in (one, other), (other, one):
                    if any(high.get(name) == Doubt.MAIN for name in self._lexicon.paths(next(iter(low)))):
                        return True
        return False

    def _clash(self, first: Meaning, first_synset: str, second: Meaning, second_synset: str) -> bool:
        return people.conflict(
            people.traits(first_synset, first.modifiers, self._lexicon),
            people.traits(second_synset, second.modifiers, self._lexicon),
        )

    def _likely(self, meaning: Meaning) -> list[str]:
        return [synset for synset, doubt in meaning.senses.items() if doubt <= Doubt.LIKELY]

    def _categories(self, meaning: Meaning) -> set[str]:
        return {self._lexicon.synsets[synset].category for synset in self._likely(meaning)}
