"""Which of a word's senses a label on a box is likely to mean."""

from enum import IntEnum

from kgctl.align.lexicon import PERSON, Lexicon, Sense

HUMAN = "homo.n.02"  # the species, which would make every person an animal
VISIBLE = frozenset({"physical_entity.n.01", "sign.n.02", "visual_signal.n.01"})
NATURAL = frozenset({"noun.animal", "noun.food", "noun.plant"})
THINGS = NATURAL | {"noun.artifact", "noun.body"}
UNSEEN = frozenset({"noun.act", "noun.process", "noun.state", "noun.cognition", "noun.attribute"})
NEUTRAL_USAGES = frozenset({"plural.n.01", "trade_name.n.01", "trademark.n.02"})
SEX_AND_AGE = frozenset({"male.n.02", "female.n.02", "juvenile.n.01"})
# Shares of the uses that the word's commonest visible sense has in WordNet's tagged corpus.
MAIN_SHARE = 0.25
LIKELY_SHARE = 0.05
FEW_USES = 3
FEW_SENSES = 4
NICKNAMES = 6
"""A sense with this many words has them as nicknames, as a toilet is a can, a pot and a throne."""


class Doubt(IntEnum):
    """How far a sense is from what people usually mean by the word."""

    MAIN = 0
    LIKELY = 1
    RARE = 2


Senses = dict[str, Doubt]


def visual_senses(term: str, lexicon: Lexicon) -> Senses:
    """The senses in which `term` names something that can be seen, in WordNet's order."""
    senses = [sense for sense in lexicon.nouns(term) if _can_be_seen(sense.synset, lexicon)]
    senses = [sense for sense in senses if not _is_slang(sense.synset, lexicon)] or senses
    senses = _without_wholes(_without_figures_of_speech(term, senses, lexicon), lexicon)
    graded: Senses = {}
    for sense in senses:
        doubt = Doubt.MAIN if sense is senses[0] else _doubt(term, sense, senses, lexicon)
        if doubt is not None:
            graded.setdefault(PERSON if sense.synset == HUMAN else sense.synset, doubt)
    return graded


def is_person(synset: str, lexicon: Lexicon) -> bool:
    return PERSON in lexicon.paths(synset)


def tells_only_sex_or_age(synset: str, lexicon: Lexicon) -> bool:
    return synset == "adult.n.01" or not SEX_AND_AGE.isdisjoint(lexicon.paths(synset))


def _doubt(term: str, sense: Sense, senses: list[Sense], lexicon: Lexicon) -> Doubt | None:
    """Grade a sense other than the first. None means that no label would use it."""
    synset, first = lexicon.synsets[sense.synset], lexicon.synsets[senses[0].synset]
    most = max(other.uses for other in senses)
    alike = synset.category == first.category or {synset.category, first.category} <= NATURAL
    own = [other.synset for other in senses if _is_named(term, other)]
    if sense.synset not in own and not all(is_person(name, lexicon) for name in own):
        # The sense goes mainly by another word. A picture may be a painting, but a wheel is no bicycle.
        if synset.words >= NICKNAMES and not lexicon.are_near(sense.synset, own[0]):
            return None
        if sense.uses:
            return Doubt.LIKELY
        return Doubt.RARE if alike and len(senses) <= FEW_SENSES else None
    if sense.uses and sense.uses >= MAIN_SHARE * most and (alike or first.category != "noun.person"):
        return Doubt.MAIN
    if (
        first.category not in THINGS
        and synset.category == "noun.artifact"
        and not is_person(first.name, lexicon)
    ):
        return Doubt.MAIN if sense.uses else Doubt.LIKELY  # a seat is first of all a place
    if synset.category in ("noun.artifact", "noun.food") and (
        most < FEW_USES or is_person(first.name, lexicon)
    ):
        return Doubt.LIKELY
    is_used = sense.uses >= LIKELY_SHARE * most or lexicon.are_near(sense.synset, first.name, hops=1)
    return Doubt.LIKELY if alike and is_used else Doubt.RARE


def _can_be_seen(name: str, lexicon: Lexicon) -> bool:
    synset = lexicon.synsets[name]
    if synset.is_instance or synset.category in UNSEEN:
        return False
    return synset.category in THINGS or not VISIBLE.isdisjoint(lexicon.paths(name))


def _is_slang(name: str, lexicon: Lexicon) -> bool:
    synset = lexicon.synsets[name]
    return not NEUTRAL_USAGES.issuperset(synset.usages) or "dysphemism.n.01" in synset.parents


def _is_named(term: str, sense: Sense) -> bool:
    return sense.synset.rsplit(".", 2)[0].replace("_", " ") == term


def _without_figures_of_speech(term: str, senses: list[Sense], lexicon: Lexicon) -> list[Sense]:
    """Nearly any word can describe a person (a cat, a chair, a toaster), so that sense needs evidence."""
    people = [sense for sense in senses if is_person(sense.synset, lexicon)]
    if (
        people
        and people[0] is senses[0]
        and people[0].uses
        and tells_only_sex_or_age(people[0].synset, lexicon)
    ):
        return [sense for sense in people if tells_only_sex_or_age(sense.synset, lexicon)]
    rivals = [
        sense
        for sense in lexicon.nouns(term)
        if not is_person(sense.synset, lexicon) and sense.synset != HUMAN
    ]
    names_a_thing = any(lexicon.synsets[sense.synset].category in THINGS for sense in rivals)

    def is_literal(sense: Sense) -> bool:
        if not rivals or sense.uses > max(int(names_a_thing), *(rival.uses for rival in rivals)):
            return True
        return not names_a_thing and sense == lexicon.nouns(term)[0]

    return [sense for sense in senses if sense not in people or is_literal(sense)]


def _without_wholes(senses: list[Sense], lexicon: Lexicon) -> list[Sense]:
    """Where a word names both a part and its whole, a box is on the part: the fruit, not the orange tree."""
    wholes = {whole for sense in senses for whole in lexicon.synsets[sense.synset].wholes}
    is_produce = any("produce.n.01" in lexicon.paths(sense.synset) for sense in senses)

    def is_whole(synset: str) -> bool:
        if is_produce:
            return "plant.n.02" in lexicon.paths(synset)
        return synset in wholes and "structure.n.01" in lexicon.paths(synset)

    return [sense for sense in senses if not is_whole(sense.synset)]
