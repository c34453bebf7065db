"""The default rule: can two labels, each read as a name of something visible, name one thing?"""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from kgctl.align import people
from kgctl.align.glosses import definition_words, genus, likeness, purposes
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Interpreter, Meaning
from kgctl.align.rules import Match, Name
from kgctl.align.senses import Doubt, is_person, tells_only_sex_or_age

TYPO_SIMILARITY = 0.85
TYPO_LETTERS = 5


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
        tests = (self._same_sense, self._hypernym, self._compound, self._gloss, self._purpose, self._role)
        for test in (*tests, _misspelt):
            forward, backward = test(a, b), test(b, a)
            if forward and backward:
                extra = len(a.modifiers) - len(b.modifiers)
                return Match(forward, (extra > 0) - (extra < 0))
            if reason := forward or backward:
                return Match(reason, 1 if forward else -1)
        return None

    # Each test says why `narrow` is a kind of `broad`, or returns None.

    def _same_sense(self, narrow: Meaning, broad: Meaning) -> str | None:
        if self._are_other_kinds(narrow, broad):
            return None
        for synset in narrow.senses:
            if synset not in broad.senses or self._clash(narrow, synset, broad, synset):
                continue
            doubt = narrow.senses[synset] + broad.senses[synset]
            # A bag may be a handbag, but a trash bag is only the plain kind.
            strays = any(
                synset != next(iter(one.senses)) and not self._fits_kind(other, synset, one)
                for one, other in ((narrow, broad), (broad, narrow))
            )
            if narrow.terms & broad.terms or (
                not strays and (doubt <= Doubt.RARE or _share_head(narrow, broad))
            ):
                return f"same sense: {synset}"
        return None

    def _hypernym(self, narrow: Meaning, broad: Meaning) -> str | None:
        found = []
        for synset, doubt in narrow.senses.items():
            paths = self._lexicon.paths(synset)
            for ancestor in broad.senses.keys() & paths.keys() - {synset}:
                total = doubt + broad.senses[ancestor]
                if len(paths[ancestor]) == 2 and self._lexicon.synsets[synset].category == "noun.animal":
                    total -= 1  # beside "sheep", a ram is no battering ram
                if (
                    (total <= Doubt.LIKELY or (_share_head(narrow, broad) and not narrow.terms & broad.terms))
                    and self._fits_kind(narrow, synset, broad)
                    and not self._clash(narrow, synset, broad, ancestor)
                ):
                    found.append((total, len(paths[ancestor]), paths[ancestor]))
        return f"hypernym: {' -> '.join(min(found)[2])}" if found else None

    def _compound(self, narrow: Meaning, broad: Meaning) -> str | None:
        """A compound is what its last word says if the two are near in the hierarchy: sailboat and boat."""
        endings = [(term, word) for term in narrow.terms for word in broad.terms if term.endswith(word)]
        if not endings or narrow.terms & broad.terms or broad.nouns or (narrow.is_given and broad.is_given):
            return None
        spaced = {word for term, word in endings if term.endswith(f" {word}")}
        for synset, other in _pairs(narrow, broad, Doubt.LIKELY):
            entry = self._lexicon.synsets[synset]
            if toy := spaced.intersection(likeness(entry.gloss)):
                return f"gloss: {synset} is a toy or model {min(toy)}"
            # Of natural things only spaced names count: a pineapple is no apple.
            if (spaced or entry.category == "noun.artifact") and self._lexicon.are_near(synset, other):
                return f"compound: {synset} is named after {other}"
        return None

    def _gloss(self, narrow: Meaning, broad: Meaning) -> str | None:
        """The hierarchy has holes: there a foal is a young mammal, and only its gloss calls it a horse."""
        lexicon = self._lexicon
        for synset, other in _pairs(narrow, broad, Doubt.MAIN):
            entry = lexicon.synsets[synset]
            is_animal = entry.category == lexicon.synsets[other].category == "noun.animal"
            if is_person(synset, lexicon) or not (is_animal or lexicon.are_near(synset, other)):
                continue
            words = (broad.terms | {other.removesuffix(".n.01")}) - narrow.terms
            for name in (synset, *entry.parents) if is_animal else (synset,):
                word = genus(lexicon.synsets[name].gloss)
                if word in words and self._fits_kind(narrow, synset, broad):
                    return f"gloss: {name} is defined as a kind of {word}"
        return None

    def _purpose(self, narrow: Meaning, broad: Meaning) -> str | None:
        """Made things of one class and one purpose go by each other's names, as a glass and a cup do."""
        for synset, other in _pairs(narrow, broad, Doubt.MAIN):
            shared = self._purposes(synset) & self._purposes(other)
            if shared and synset != other and self._lexicon.are_near(synset, other):
                return f"gloss: {' and '.join(sorted((synset, other)))} are both for {min(shared)}"
        return None

    def _role(self, narrow: Meaning, broad: Meaning) -> str | None:
        for role, plain in _pairs(narrow, broad, Doubt.MAIN):
            if (
                is_person(role, self._lexicon)
                and tells_only_sex_or_age(plain, self._lexicon)
                and not self._clash(narrow, role, broad, plain)
            ):
                return f"person: {role} may be {plain}"
        return None

    def _purposes(self, synset: str) -> set[str]:
        entry = self._lexicon.synsets[synset]
        if entry.category != "noun.artifact":
            return set()
        if entry.gloss.startswith("with "):  # a gloss that only adds to its parent's
            return {verb for parent in entry.parents for verb in self._purposes(parent)}
        return purposes(entry.gloss)

    def _fits_kind(self, narrow: Meaning, synset: str, broad: Meaning) -> bool:
        """A crib is a bed but no dog bed, whereas a tennis ball is a sports ball."""
        if not broad.nouns:
            return True
        words = [*narrow.modifiers, *(word for term in narrow.terms for word in term.split())]
        defining = definition_words(self._lexicon.synsets[synset].gloss)
        return any(
            noun in defining or any(self._is_kind(word, noun) for word in words) for noun in broad.nouns
        )

    def _are_other_kinds(self, first: Meaning, second: Meaning) -> bool:
        """A train door is no car door. Materials do not count: a metal pole may be a light pole."""
        ones, others = (
            [noun for noun in side.nouns if not self._is_material(noun)] for side in (first, second)
        )
        agree = any(self._is_kind(a, b) or self._is_kind(b, a) for a in ones for b in others)
        return bool(ones and others) and not agree

    def _is_kind(self, word: str, other: str) -> bool:
        above = {name for synset in self._first_senses(word) for name in self._lexicon.paths(synset)}
        return word == other or not above.isdisjoint(self._first_senses(other))

    def _is_material(self, word: str) -> bool:
        return any("substance.n.01" in self._lexicon.paths(synset) for synset in self._first_senses(word))

    def _first_senses(self, word: str) -> list[str]:
        forms = (word, *self._lexicon.inflections.singulars(word))
        firsts = [sense.synset for form in forms for sense in self._lexicon.nouns(form)[:1]]
        return firsts + [synset for synset, doubt in self._interpreter.senses([word]).items() if not doubt]

    def _clash(self, first: Meaning, first_synset: str, second: Meaning, second_synset: str) -> bool:
        return is_person(first_synset, self._lexicon) and people.conflict(
            people.traits(first_synset, first.modifiers, self._lexicon),
            people.traits(second_synset, second.modifiers, self._lexicon),
        )


def _misspelt(narrow: Meaning, broad: Meaning) -> str | None:
    """Here `broad` is the misspelt one, so that the right spelling is kept."""
    if broad.senses or not narrow.senses or max(map(len, broad.letters)) < TYPO_LETTERS:
        return None
    pairs = (
        (a, b) for a in narrow.letters for b in broad.letters if a[0] == b[0] and abs(len(a) - len(b)) < 2
    )
    return (
        "spelling" if any(SequenceMatcher(None, a, b).ratio() >= TYPO_SIMILARITY for a, b in pairs) else None
    )


def _share_head(first: Meaning, second: Meaning) -> bool:
    """A word that ends the other label is meant in that label's sense: "bat" beside "baseball bat"."""
    return any(a.endswith(b) or b.endswith(a) for a in first.terms for b in second.terms)


def _pairs(first: Meaning, second: Meaning, doubt: Doubt) -> Iterator[tuple[str, str]]:
    """The pairs of senses whose doubts add up to no more than `doubt`."""
    return (
        (a, b)
        for a, one in first.senses.items()
        for b, other in second.senses.items()
        if one + other <= doubt
    )
