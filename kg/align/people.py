"""People have a sex, an age and a role, and a label tells only some: a skier may well be a woman."""

from collections.abc import Iterable

from kgctl.align.glosses import genus
from kgctl.align.lexicon import Lexicon

TRAIT_OF_SYNSET = {
    "male.n.02": "male",
    "female.n.02": "female",
    "adult.n.01": "adult",
    "juvenile.n.01": "young",
}
TRAIT_OF_WORD = {
    **dict.fromkeys(("male", "man", "boy"), "male"),
    **dict.fromkeys(("female", "woman", "girl", "lady"), "female"),
    **dict.fromkeys(("child", "baby"), "young"),
}
OPPOSITES = ({"male", "female"}, {"adult", "young"})


def traits(synset: str, modifiers: Iterable[str], lexicon: Lexicon) -> set[str]:
    ancestors = lexicon.paths(synset)
    words = [*modifiers, genus(lexicon.synsets[synset].gloss) or ""]
    found = {TRAIT_OF_SYNSET[name] for name in ancestors if name in TRAIT_OF_SYNSET}
    return found | {TRAIT_OF_WORD[word] for word in words if word in TRAIT_OF_WORD}


def conflict(first: set[str], second: set[str]) -> bool:
    return any(first & pair and second & pair and not first & second & pair for pair in OPPOSITES)
