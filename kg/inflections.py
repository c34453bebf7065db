"""English inflection, by WordNet's suffix rules and its lists of exceptions."""

from msgspec import Struct

from kgctl.records import normalise

NOUN_ENDINGS = (("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
                ("oes", "o"), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))  # fmt: skip
VERB_ENDINGS = (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
ARTICLES = frozenset({"a", "an", "the"})
COPULAS = frozenset({"is", "are", "be", "was", "were"})


class Inflections(Struct, frozen=True):
    """Irregular forms with their base forms, and every one-word verb."""

    irregular_nouns: dict[str, list[str]]
    irregular_verbs: dict[str, list[str]]
    verbs: frozenset[str]

    def singulars(self, noun: str) -> list[str]:
        """What `noun` might be the plural of. The caller keeps the forms that WordNet has."""
        if noun in self.irregular_nouns:
            return self.irregular_nouns[noun]
        if noun == "people":  # WordNet has it only as a group
            return ["person"]
        return [] if noun.endswith("ss") else _strip(noun, NOUN_ENDINGS)

    def predicate_lemma(self, predicate: str) -> str:
        """The form that a predicate's spellings share: "is Riding a" and "rides" both give "ride"."""
        words = normalise(predicate.replace("-", " ")).split()
        words = [word for word in words if word not in ARTICLES] or words
        if len(words) > 1 and words[0] in COPULAS:
            del words[0]
        return " ".join([self._verb(words[0]), *words[1:]]) if words else predicate

    def _verb(self, word: str) -> str:
        if word in self.verbs or word == "left":  # in a picture, "left" is a side
            return word
        forms = self.irregular_verbs.get(word) or _strip(word, VERB_ENDINGS)
        return next((form for form in forms if form in self.verbs), word)


def _strip(word: str, endings: tuple[tuple[str, str], ...]) -> list[str]:
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old) and word != old]
