"""The evaluator's WordNet rule. It is kept simple, and apart from the aligner's rules, which it judges."""

from collections.abc import Iterable
from functools import cache

from kgctl.align.lexicon import Lexicon
from kgctl.models.sgg.matching import LabelRule
from kgctl.models.sgg.protocol import HYPERNYM_STEPS


def wordnet_rule(lexicon: Lexicon, labels: Iterable[str]) -> LabelRule:
    """Two of `labels` match if a first noun sense of one is the other's, or a near hypernym of it."""
    forms = {label: [label, *lexicon.inflections.singulars(label)] for label in labels}
    lexicon.fetch(form for of_label in forms.values() for form in of_label)
    # "Glasses" keeps its own sense as well as that of "glass".
    senses = {
        label: {nouns[0].synset for form in of_label if (nouns := lexicon.nouns(form))}
        for label, of_label in forms.items()
    }

    @cache
    def with_hypernyms(label: str) -> set[str]:
        paths = (path for sense in senses[label] for path in lexicon.paths(sense).values())
        return {path[-1] for path in paths if len(path) <= HYPERNYM_STEPS + 1}

    @cache
    def match(first: str, second: str) -> bool:
        return first == second or bool(
            senses[first] & with_hypernyms(second) or senses[second] & with_hypernyms(first)
        )

    return match
