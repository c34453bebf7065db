"""The label rules, on the WordNet in the database."""

import pytest

from kgctl.align.labels import VisualRule
from kgctl.align.lexicon import Lexicon
from kgctl.align.paper import PaperRule
from kgctl.knowledge import read_inflections


@pytest.fixture(scope="module")
def lexicon(shared_kg):
    return Lexicon(shared_kg.database, read_inflections(shared_kg.database, shared_kg.progress))


def compare(rule, first, second):
    names = [name if isinstance(name, tuple) else (name, ()) for name in (first, second)]
    rule.prepare(names)
    return rule.compare(*names)


def pairs(text):
    return [pair.strip().split("/") for pair in text.split(",")]


@pytest.mark.parametrize(
    ("first", "second"),
    pairs(
        "trees/tree, Traffic Light/traffic_light, zzz/ZZZ, zzzs/zzz, leaves/leaf, people/person, sofa/couch, "
        "tea pot/teapot, tshirt/t-shirt, slice of pizza/pizza, pizza slice/pizza, herd of sheep/sheep, "
        "man in a hat/man, dog running/dog, red car/blue car, glass/cup, sandwhich/sandwich, 犬/犬, "
        "bat_(animal)/animal, girl/child, person 1/person"
    ),
)
def test_labels_that_can_name_one_thing_match(lexicon, first, second):
    assert compare(VisualRule(lexicon), first, second)


@pytest.mark.parametrize(
    ("narrow", "broad"),
    pairs(
        "woman/person, young woman/woman, young women/person, foal/horse, colt/horse, lamb/sheep, calf/cow, "
        "kitten/cat, bull/cow, taxi/vehicle, bus/vehicle, bread/food, skier/woman, biker/person, "
        "sailboat/boat, baseball bat/bat, tennis ball/sports ball, dining table/table, teddy bear/bear"
    ),
)
def test_the_narrower_label_is_known_from_either_side(lexicon, narrow, broad):
    assert compare(VisualRule(lexicon), narrow, broad).narrower == 1
    assert compare(VisualRule(lexicon), broad, narrow).narrower == -1


@pytest.mark.parametrize(
    ("first", "second"),
    pairs(
        "man/woman, boy/woman, child/man, male skier/woman, cat/man, dog/person, bus/car, shirt/person, "
        "hot dog/dog, hot dog/person, wheel/bicycle, wheel/car, hand/man, pole/person, kite/bird, "
        "horse/zebra, "
        "orange/tree, person/animal, toilet/bathroom, pot/toilet, stop sign/traffic light, pineapple/apple, "
        "train door/car door, dog bed/crib, trash bag/suitcase, stuffed dog/dog, ceiling fan/person, "
        "bat_(animal)/baseball bat, class 12/class 13, zzz/yyy, glasses/cup, 犬/猫, ?/!"
    ),
)
def test_other_things_stay_apart(lexicon, first, second):
    assert compare(VisualRule(lexicon), first, second) is None


def test_a_given_synset_decides_the_sense(lexicon):
    rule = VisualRule(lexicon)
    club = ("bat", ("bat.n.05",))
    assert compare(rule, "bat", "animal")
    assert not compare(rule, club, "animal")
    assert not compare(rule, club, ("bat", ("bat.n.01",)))
    assert compare(rule, ("zzz", ("poodle.n.01",)), "dog")
    assert compare(rule, ("puppy", ("no_such.n.01",)), "dog")


def test_the_reason_gives_the_path(lexicon):
    found = compare(VisualRule(lexicon), "person", "woman")
    assert found.reason == "hypernym: woman.n.01 -> adult.n.01 -> person.n.01"


def test_the_papers_rule_goes_one_hop_from_the_first_sense(lexicon):
    for first, second in pairs("man/person, puppy/dog, sofa/couch, trees/tree, Traffic Light/traffic_light"):
        assert compare(PaperRule(lexicon), first, second), (first, second)
    for first, second in pairs("woman/person, dog/animal, shirt/person, foal/horse"):
        assert not compare(PaperRule(lexicon), first, second), (first, second)


def test_spellings_of_a_predicate_share_a_lemma(lexicon):
    lemmas = {
        "ride": ["riding a", "Rides", "is riding", "rode"],
        "on": ["ON", "on a", "are on the", "be on"],
        "on top of": ["on-top-of", "on the top of"],
        "have": ["has", "has a"],
        "left of": ["left of"],
        "sit on": ["sitting_on", "sits on"],
    }
    for lemma, spellings in lemmas.items():
        assert set(map(lexicon.inflections.predicate_lemma, spellings)) == {lemma}
