"""Merging in memory: which objects join, and what the merged graph keeps."""

import numpy as np
import pytest
from builders import BOX, groups, picture, thing
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kgctl import InputError, Relation, boxes
from kgctl.align.lexicon import Lexicon
from kgctl.align.merge import Merger
from kgctl.align.options import RULES, AlignOptions
from kgctl.knowledge import read_inflections


def shifted(by):
    return (BOX[0] + by, BOX[1], BOX[2] + by, BOX[3])


@pytest.fixture
def merge(shared_kg):
    def run(*graphs, **options):
        return shared_kg.merge({name: [graph] for name, graph in zip("abc", graphs, strict=False)}, **options)

    return run


def test_a_merged_object_keeps_all_that_its_inputs_said(merge):
    [graph] = merge(
        picture(thing("person", score=0.6, attributes=("Tall", "old"))),
        picture(thing("woman", shifted(25), score=0.9, attributes=("tall",), synsets=("woman.n.01",))),
    )
    [item] = graph.objects
    assert (item.label, item.other_labels, item.box, item.score) == ("woman", ("person",), shifted(25), 0.9)
    assert (item.attributes, item.synsets) == (("tall", "old"), ("woman.n.01",))
    assert [(o.source, o.label, o.iou) for o in item.merged_from] == [
        ("b", "woman", 0.6),
        ("a", "person", 0.6),
    ]
    assert "adult.n.01" in item.merged_from[1].reason


def test_the_preferred_source_gives_label_and_box(merge):
    [graph] = merge(picture(thing("person")), picture(thing("woman", shifted(5))), prefer="a")
    assert [(o.label, o.other_labels, o.box) for o in graph.objects] == [("person", ("woman",), BOX)]


def test_a_general_label_is_no_bridge(merge):
    [graph] = merge(
        picture(thing("man")), picture(thing("person", shifted(2))), picture(thing("woman", shifted(9)))
    )
    assert groups(graph) == [["a:man", "b:person"], ["c:woman"]]


def test_a_general_label_is_no_bridge_in_a_second_alignment(merge):
    [first] = merge(picture(thing("person")), picture(thing("man")), prefer="a")
    [second] = merge(first, picture(thing("woman")))
    assert len(second.objects) == 2


def test_neighbours_stay_two_and_each_takes_its_best_fit(merge):
    [graph] = merge(
        picture(thing("zebra", id="1"), thing("zebra", shifted(12), id="2")),
        picture(thing("zebra", shifted(13), id="1"), thing("zebra", shifted(1), id="2")),
    )
    assert groups(graph) == [["a:1", "b:2"], ["a:2", "b:1"]]


def test_a_neighbour_without_a_partner_is_not_swallowed(merge):
    [graph] = merge(picture(thing("cow", id="1"), thing("cow", shifted(40), id="2")), picture(thing("cow")))
    assert groups(graph) == [["a:1", "b:cow"], ["a:2"]]


def test_duplicates_join_with_or_without_a_witness(merge):
    doubled = picture(thing("man"), thing("guy", shifted(5)))
    assert groups(merge(doubled, picture(thing("person")))[0]) == [["a:guy", "a:man", "b:person"]]
    assert groups(merge(doubled, picture())[0]) == [["a:guy", "a:man"]]


def test_objects_that_a_source_relates_are_two(merge):
    twins = picture(thing("man"), thing("guy", shifted(5)), relations=[("man", "behind", "guy")])
    [graph] = merge(twins, picture(thing("person")))
    assert groups(graph) == [["a:guy"], ["a:man", "b:person"]]


def test_diagonally_disjoint_boxes_do_not_overlap(merge):
    [graph] = merge(picture(thing("dog", (0, 0, 10, 10))), picture(thing("dog", (20, 20, 30, 30))), iou=0)
    assert len(graph.objects) == 2


def test_relations_are_redirected_and_their_spellings_united(merge):
    horse = (200, 200, 400, 400)
    [graph] = merge(
        picture(
            thing("horse", horse),
            thing("man"),
            relations=[("man", p, "horse") for p in ("ON", "near", "riding")],
        ),
        picture(thing("person"), thing("animal", horse), relations=[("person", "on", "animal", 0.7)]),
    )
    assert [item.label for item in graph.objects] == ["man", "horse"]
    assert graph.relations == (
        Relation("0", "near", "1", sources=("a",)),
        Relation("0", "on", "1", 0.7, ("ON",), ("a", "b")),
        Relation("0", "riding", "1", sources=("a",)),
    )


def test_a_least_score_drops_objects_with_their_relations(merge):
    scored = picture(
        thing("dog", score=0.2),
        thing("cat", score=0.5),
        thing("mat"),
        relations=[("dog", "on", "mat", 0.9), ("cat", "on", "mat", 0.5), ("cat", "near", "mat", 0.1)],
    )
    [graph] = merge(scored, picture(), min_score=0.5)
    assert [item.label for item in graph.objects] == ["cat", "mat"]
    assert [relation.predicate for relation in graph.relations] == ["on"]


def test_the_papers_rule_takes_the_first_fit_and_the_earlier_label(merge):
    earlier = picture(thing("person", shifted(30), id="1"), thing("person", id="2"))
    [graph] = merge(earlier, picture(thing("man")), rule="paper")
    assert groups(graph) == [["a:1", "b:man"], ["a:2"]]
    assert (graph.objects[0].label, graph.objects[0].box) == ("person", shifted(30))


def test_no_rule_is_the_plain_union(merge):
    [graph] = merge(picture(thing("dog")), picture(thing("dog")), rule="none")
    assert groups(graph) == [["a:dog"], ["b:dog"]]


@pytest.mark.parametrize(
    ("size", "box"),
    [((1280, 720), (128, 72, 640, 360)), ((1, 1), (0.1, 0.1, 0.5, 0.5)), (None, (192, 108, 960, 540))],
)
def test_other_resolutions_align(merge, size, box):
    [graph] = merge(
        picture(thing("dog", (192, 108, 960, 540)), size=(1920, 1080)), picture(thing("dog", box), size=size)
    )
    assert graph.size == (1920, 1080)
    assert [origin.iou for origin in graph.objects[0].merged_from] == [1, 1]


def test_frames_that_cannot_be_compared_stay_side_by_side(merge):
    turned = merge(picture(thing("dog")), picture(thing("dog"), size=(480, 640)))
    assert [(g.image, g.same_as, g.size) for g in turned] == [
        ("p", (), (640, 480)),
        ("p#b", ("p",), (480, 640)),
    ]
    unsized = merge(picture(thing("dog"), size=None, same_as=("q",)), picture(thing("dog"), image="q"))
    assert [(g.image, g.size, len(g.objects)) for g in unsized] == [("p", None, 1), ("q", (640, 480), 1)]


def test_overrides_correct_the_rule(merge, tmp_path):
    file = tmp_path / "overrides.csv"
    text = "# ours\r\nSame, turban, hat\r\n\r\ndifferent,Puppy,dog\r\nsynset,rex,dog.n.01\r\n"
    file.write_text(text, encoding="utf-8-sig")
    for first, second, count in ("hats", "turban", 1), ("dog", "puppies", 2), ("rex", "animal", 1):
        inputs = picture(thing(first)), picture(thing(second))
        assert len(merge(*inputs)[0].objects) == 3 - count
        assert len(merge(*inputs, overrides=file)[0].objects) == count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smae,a,b", "line 1: expected same"),
        ("same,a,b\ndifferent,B,a", "line 2: this contradicts"),
        ("synset,rex,dog.n.99", "no noun of WordNet"),
    ],
)
def test_bad_overrides_are_refused(merge, tmp_path, text, message):
    (tmp_path / "o.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        merge(picture(), picture(), overrides=tmp_path / "o.csv")


@st.composite
def crowded_pictures(draw):
    """Few labels and few places, so that ties, duplicates and conflicts are common."""
    labels = st.sampled_from(["man", "woman", "person", "skier", "dog", "animal", "shirt", "zzz"])
    objects = draw(st.lists(st.tuples(labels, st.sampled_from([0, 4, 8, 20, 40, 300])), max_size=6))
    items = [thing(label, shifted(by), id=str(index)) for index, (label, by) in enumerate(objects)]
    ids = st.sampled_from([item.id for item in items] or [""])
    triples = st.tuples(ids, st.sampled_from(["on", "ON", "near"]), ids)
    return picture(*items, relations=draw(st.lists(triples, max_size=4 * bool(items), unique=True)))


@pytest.fixture(scope="module")
def mergers(shared_kg):
    lexicon = Lexicon(shared_kg.database, read_inflections(shared_kg.database, shared_kg.progress))
    return {rule: Merger(lexicon, AlignOptions(rule)) for rule in RULES}


three_sources = st.fixed_dictionaries(dict.fromkeys("abc", crowded_pictures()))


@given(three_sources, st.sampled_from(RULES))
def test_no_object_or_relation_is_lost_or_invented(mergers, inputs, rule):
    [[graph]] = mergers[rule].merge([list(inputs.items())])
    landed = [((o.source, o.id), item.id) for item in graph.objects for o in item.merged_from]
    assert sorted(key for key, _ in landed) == sorted((s, o.id) for s, g in inputs.items() for o in g.objects)
    new_id = dict(landed)
    expected = {
        (new_id[s, r.subject], r.predicate, new_id[s, r.object])
        for s, g in inputs.items()
        for r in g.relations
    }
    assert {
        (r.subject, p, r.object) for r in graph.relations for p in (r.predicate, *r.other_predicates)
    } == expected


@given(three_sources, st.randoms(use_true_random=False))
def test_the_order_of_records_and_sources_does_not_matter(mergers, inputs, random):
    def mixed(items):
        return tuple(random.sample(list(items), len(items)))

    shuffled = [
        (s, replace(g, objects=mixed(g.objects), relations=mixed(g.relations))) for s, g in inputs.items()
    ]
    [[graph], [again]] = mergers["default"].merge([list(inputs.items()), mixed(shuffled)])
    assert graph == again
    assert not any({"man", "woman"} <= {o.label for o in item.merged_from} for item in graph.objects)


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 6)] * 4), max_size=6), max_size=4))
def test_batched_overlaps_equal_counted_pixels(pictures):
    corners = [(x, y, x + w + 1, y + h + 1) for rows in pictures for x, y, w, h in rows]
    owners = [index for index, rows in enumerate(pictures) for _ in rows]
    pixels = [{(x, y) for x in range(x1, x2) for y in range(y1, y2)} for x1, y1, x2, y2 in corners]
    expected = {
        (i, j): len(a & b) / len(a | b)
        for i, a in enumerate(pixels)
        for j, b in enumerate(pixels)
        if i < j and owners[i] == owners[j] and a & b
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boxes, "PAIRS_AT_ONCE", 4)
        pieces = boxes.overlapping_pairs(np.array(corners, float).reshape(-1, 4), list(map(len, pictures)), 0)
        found = {(i, j): iou for piece in pieces for i, j, iou in zip(*piece, strict=True)}
    assert found == pytest.approx(expected)
