import json

import pytest

from kgctl import InputError, Relation, SceneGraph, SceneObject
from kgctl.find import labels
from kgctl.find.denotation import open_lexicon
from kgctl.find.question import parse, tokenise

BOX = (10, 10, 50, 50)
ODD_LABEL = "it's \\u0027 $sources }) //"


def scene(key, *things, relations=()):
    """A thing is a label, or a label and its attributes; a relation names things by position."""
    things = [(thing,) if isinstance(thing, str) else thing for thing in things]
    objects = [
        SceneObject(str(n), label, BOX, attributes=tuple(rest)) for n, (label, *rest) in enumerate(things)
    ]
    return SceneGraph(
        key, objects=tuple(objects), relations=tuple(Relation(str(s), p, str(o)) for s, p, o in relations)
    )


def pair(key, subject, predicate, object_):
    return scene(key, subject, object_, relations=[(0, predicate, 1)])


def images(hits):
    return " ".join(hit.image for hit in hits)


SCENES = [
    pair("girl", "girl", "riding", ("horse", "Dark-Brown")),
    pair("women", "Young Women", "are riding a", "elephants"),
    pair("foal", "boy", "rides", "brown foal"),
    pair("on", "girl", "ON", "horse"),
    pair("backwards", "horse", "riding", "man"),
    pair("cat", "cat", "riding", "dog"),
    pair("hotdog", "man", "riding", "hot dog"),
    pair("toy", "man", "riding", "stuffed bear"),
    pair("bike", "man", "rode", "bike"),
    scene("hatted", "man", "horse", "sombrero", relations=[(0, "riding", 1), (0, "wears", 2)]),
    scene("two", "man", "horse", "sombrero", "man", relations=[(0, "riding", 1), (3, "wears", 2)]),
    scene("shelf", "red xboxes", "black cat", ("bear", "brown"), "42", ODD_LABEL),
]


@pytest.fixture(scope="class")
def stored(shared_kg):
    shared_kg.write(SCENES, "scenes")
    yield shared_kg
    shared_kg.drop("scenes")


class TestQuestions:
    @pytest.mark.parametrize(
        ("question", "expected"),
        [
            ("person riding animal", "foal girl hatted two women"),
            ("A woman rides a horse.", "girl"),
            ("man riding horse", "hatted two"),
            ("person riding food", "hotdog"),
            ("man riding bicycle", "bike"),
            ("person riding brown horse", "foal girl"),
            ("* riding dog", "cat"),
            ("girl * horse", "girl on"),
            ("girl [on|rides] horse", "girl on"),
            ("man riding horse and wearing hat", "hatted"),
            ("man#1 riding horse, man#2 wearing hat", "two"),
            ("cat, dog", "cat"),
            ("cat", "cat shelf"),
            ("equine.n.01 riding man", "backwards"),
            ("brown bear", "shelf"),
            ("brown *", "foal girl shelf"),
            ("xbox", "shelf"),
            ("blue xbox", ""),
            ("42", "shelf"),
            ("hot dogs", "hotdog"),
            ('"man in a cap"', ""),
        ],
    )
    def test_answers(self, stored, question, expected):
        assert images(stored.find(question)) == expected

    def test_a_hit_says_what_matched(self, stored):
        (hit,) = stored.find("man riding horse and wearing hat")
        assert hit.objects == {"0": "man", "1": "horse", "2": "sombrero"}
        assert hit.relations == [Relation("0", "riding", "1"), Relation("0", "wears", "2")]
        assert hit.matches == ["man riding horse", "man wears sombrero"]

    def test_the_printed_query_runs_and_text_stays_text(self, stored):
        hits = stored.find(f'"{ODD_LABEL}"')
        assert [row["image"] for row in stored.query(hits.cypher)] == [hit.image for hit in hits] == ["shelf"]

    def test_the_search_starts_from_the_rarest_part(self, stored):
        assert "UNWIND o2_labels AS label" in stored.find("person riding elephant").cypher
        assert "CALL () { MATCH (o1)-[r1:RELATES]" in stored.find("person on animal").cypher

    def test_dead_ends_are_named(self, stored):
        assert stored.find("zebra eating horse").notes == [
            "No stored label is a kind of 'zebra'.",
            "No stored predicate is a form of 'eat'.",
        ]

    @pytest.mark.parametrize(
        "question", [" ", "and", 'man "riding', "man not riding horse", "cat or dog", "horse.n.99",
                     "dog " * 300, ", ".join(f"dog#{n}" for n in range(9))]
    )  # fmt: skip
    def test_refusals(self, stored, question):
        with pytest.raises(InputError):
            stored.find(question)


def test_how_questions_are_read(shared_kg):
    readings = {
        "A girl is riding a horse": "(girl) [ride] (horse)",
        "man holding wooden dining table": "(man) [hold] (wooden dining table)",
        "man wearing red striped shirt": "(man) [wear] (red striped shirt)",
        "brick building has window": "(brick building) [have] (window)",
        "man building fence": "(man) [build] (fence)",
        "traffic light on pole": "(traffic light) [on] (pole)",
        "train tracks near road": "(train tracks) [near] (road)",
        "car parked to the left of a bus": "(car) [park to left of] (bus)",
        "slice of pizza on chest of drawers": "(slice of pizza) [on] (chest of drawers)",
        "black and white cat": "(black white cat)",
        "horse is brown": "(brown horse)",
        "man riding": "(man) [ride] (*)",
        "red * on table": "(red *) [on] (table)",
        "man wearing hat and glasses": "(man) [wear] (hat), (man) [wear] (glasses)",
        "man wearing hat riding horse": "(man) [wear] (hat), (man) [ride] (horse)",
        "cup on table near window": "(cup) [on] (table), (table) [near] (window)",
        "tall man riding horse, man wearing hat": "(tall man) [ride] (horse), (tall man) [wear] (hat)",
        "hand holds cup, dog and cat": "(hand) [hold] (cup), (dog), (cat)",
        "red car, blue car": "(red car), (blue car)",
        '"no parking sign" on pole': "(no parking sign) [on] (pole)",
    }
    lexicon = open_lexicon(shared_kg.database, shared_kg.progress)
    assert {text: str(parse(tokenise(text), lexicon)) for text in readings} == readings


def test_a_merged_object_answers_to_each_label_and_its_image_comes_once(kg, cli):
    kg.write([pair("a", "skier", "riding", "horse"), pair("b", "man", "riding", "horse")], "first")
    kg.write([scene("a", "woman")], "second")
    kg.align(["first", "second"], "merged")
    assert images(kg.find("woman riding horse")) == images(kg.find("skier riding horse")) == "a"
    assert images(kg.find("woman riding horse", "first")) == ""
    rows = json.loads(cli("find", "person riding animal", "--format", "json").stdout)
    assert [(row["image"], row["source"]) for row in rows] == [("a", "merged"), ("b", "merged")]
    result = cli("find", "person", "riding", "animal", "--source", "first", "--limit", 1)
    assert result.stdout.splitlines()[2:] == ["a      first   skier riding horse"]
    assert result.stderr == "1 image for (person) [ride] (animal).\n"
    printed = cli("find", "person riding animal", "--cypher").stdout
    assert len(json.loads(cli("query", "-", "--format", "json", input=printed).stdout)) == 2
    assert "did you mean" in cli("find", "dog", "--source", "frist", fails=True).stderr


def test_labels_are_read_once_and_follow_their_sources(kg, monkeypatch):
    kg.write([scene("a", "spotted poodle")], "pets")
    assert images(kg.find("dog")) == "a"
    kg.write([scene("b", "sleepy beagle")], "pets")
    assert images(kg.find("dog")) == "a b"
    kg.query("MATCH (:Term {text: 'sleepy beagle'})-[link:KIND_OF]->() DELETE link", write=True)
    assert images(kg.find("dog")) == "a"
    monkeypatch.setattr(labels, "READING_VERSION", labels.READING_VERSION + 1)
    assert images(kg.find("dog")) == "a b"
    kg.drop("pets")
    assert kg.query("MATCH (term:Term {text: 'sleepy beagle'}) RETURN term") == []
    with pytest.raises(InputError, match="no sources"):
        kg.find("dog")
