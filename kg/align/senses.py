"""Which of a word's senses a label on a box is likely to mean."""

from enum import IntEnum

from kgctl.align.lexicon import Lexicon, Sense

PERSON = "person.n.01"
HUMAN = "homo.n.02"  # the species, which would make every person an animal
PHYSICAL = "physical_entity.n.01"
THINGS = frozenset({"noun.artifact", "noun.animal", "noun.food", "noun.plant", "noun.body"})
UNSEEN = frozenset({"noun.act", "noun.process", "noun.state", "noun.cognition", "noun.attribute"})
NEUTRAL_USAGES = frozenset({"plural.n.01", "trade_name.n.01", "trademark.n.02"})
SEX_AND_AGE = frozenset({"male.n.02", "female.n.02", "juvenile.n.01"})
COMMON_SHARE = 0.25


class Doubt(IntEnum):
    """Two senses may be matched while their doubts add up to no more than `LIKELY`."""

    MAIN = 0
    LIKELY = 1
    RARE = 2
    BORROWED = 3
    """A rare sense that goes mainly by another word, as a bicycle can be called a wheel."""


Senses = dict[str, Doubt]


def visual_senses(term: str, lexicon: Lexicon) -> Senses:
    """The senses in which `term` names something that can be seen, in WordNet's order."""
    senses = [sense for sense in lexicon.nouns(term) if _can_be_seen(sense.synset, lexicon)]
    senses = [sense for sense in senses if not _is_slang(sense.synset, lexicon)] or senses
    senses = _without_source_plants(_without_figures_of_speech(senses, lexicon), lexicon)
    if not senses:
        return {}
    most = max(sense.uses for sense in senses)
    has_own_sense = any(_is_named(term, sense) for sense in senses)
    main_category = lexicon.synsets[senses[0].synset].category
    graded: Senses = {}
    for sense in senses:
        own = _is_named(term, sense) or not has_own_sense
        if sense is senses[0] or (own and sense.uses and sense.uses >= COMMON_SHARE * most):
            doubt = Doubt.MAIN
        elif sense.uses or (own and most < 3):
            doubt = Doubt.LIKELY
        elif own:
            doubt = Doubt.RARE
        elif lexicon.synsets[sense.synset].category == main_category:
            doubt = Doubt.BORROWED
        else:
            continue
        graded.setdefault(PERSON if sense.synset == HUMAN else sense.synset, doubt)
    return graded


def is_person(synset: str, lexicon: Lexicon) -> bool:
    return PERSON in lexicon.paths(synset)


def tells_only_sex_or_age(synset: str, lexicon: Lexicon) -> bool:
    return synset == "adult.n.01" or not SEX_AND_AGE.isdisjoint(lexicon.paths(synset))


def _can_be_seen(name: str, lexicon: Lexicon) -> bool:
    synset = lexicon.synsets[name]
    if synset.is_instance or synset.category in UNSEEN:
        return False
    return (
        PHYSICAL in lexicon.paths(name) or synset.category in THINGS or "signal.n.01" in lexicon.paths(name)
    )


def _is_slang(name: str, lexicon: Lexicon) -> bool:
    synset = lexicon.synsets[name]
    return not NEUTRAL_USAGES.issuperset(synset.usages) or "rhetorical_device.n.01" in lexicon.paths(name)


def _is_named(term: str, sense: Sense) -> bool:
    return sense.synset.rsplit(".", 2)[0].replace("_", " ") == term


def _without_figures_of_speech(senses: list[Sense], lexicon: Lexicon) -> list[Sense]:
    """Nearly any word can describe a person (a cat, a chair, a toaster), so that sense needs evidence."""
    people = [sense for sense in senses if is_person(sense.synset, lexicon)]
    things = [sense for sense in senses if lexicon.synsets[sense.synset].category in THINGS]
    if people and people[0] is senses[0] and tells_only_sex_or_age(people[0].synset, lexicon):
        return [sense for sense in people if tells_only_sex_or_age(sense.synset, lexicon)]
    if not people or all(sense.synset == HUMAN for sense in things):
        return senses
    needed = max(2, max(sense.uses for sense in things) / 2)
    return [sense for sense in senses if sense not in people or sense.uses >= needed]


def _without_source_plants(senses: list[Sense], lexicon: Lexicon) -> list[Sense]:
    """An orange in a picture is the fruit, not the tree."""
    if not any("produce.n.01" in lexicon.paths(sense.synset) for sense in senses):
        return senses
    return [sense for sense in senses if "plant.n.02" not in lexicon.paths(sense.synset)]
