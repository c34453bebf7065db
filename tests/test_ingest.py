"""From files and records to the database, and back."""

import json

import numpy as np
import pytest
from builders import picture, snapshot, thing, write_json, write_lines
from PIL import Image

from kgctl import InputError, Relation, SceneGraph, SceneObject

DOG = {"label": "dog", "box": [1, 2, 30, 40]}
AWKWARD = "x`}) DETACH DELETE n //'\"\\ é 犬"
FULL = {
    "image": "vg:20",
    "same_as": ["coco:9"],
    "width": 800,
    "height": 600,
    "path": "20.jpg",
    "captions": ["A man rides.", "A man rides.", AWKWARD],
    "objects": [
        {
            "id": "2",
            "label": "Man",
            "box": [73, 231, 304, 571.5],
            "score": 0.9,
            "attributes": ["tall", "old"],
        },
        {
            "id": "1",
            "label": AWKWARD,
            "box": [40, 300, 420, 590],
            "synsets": ["horse.n.01"],
            "other_labels": ["x"],
        },
    ],
    "relations": [
        {"subject": "2", "predicate": "riding a", "object": "1", "score": 0.0},
        {"subject": "2", "predicate": AWKWARD, "object": "1"},
        {"subject": "2", "predicate": "on-top-of", "object": "1"},
    ],
}


def coco(file_name="000000000009.jpg", **parts):
    return {"images": [{"id": 9, "file_name": file_name, "width": 640, "height": 480}], **parts}


INSTANCES = {
    "annotations": [{"id": 5, "image_id": 9, "category_id": 3, "bbox": [10, 20, 30.1, 40]}],
    "categories": [{"id": 3, "name": "dog"}],
}
CAPTIONS = {"annotations": [{"id": 1, "image_id": 9, "caption": "A dog."}]}


def images(kg):
    rows = kg.query("MATCH (i:Image) RETURN [(k)-[:NAMES]->(i) | k.key] AS keys")
    return sorted(sorted(row["keys"]) for row in rows)


def test_the_native_round_trip_loses_nothing_and_a_rerun_changes_nothing(kg, cli, tmp_path):
    file = write_lines(tmp_path / "in.jsonl", FULL, {"image": "empty"})
    assert "2 added" in cli("ingest", file, "--source", AWKWARD).stdout
    before = snapshot(kg)
    assert "2 unchanged" in cli("ingest", file, "--source", AWKWARD).stdout
    assert snapshot(kg) == before
    cli("export", AWKWARD, "-o", tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == [{"image": "empty"}, FULL]


def test_the_stored_graph_has_the_documented_shape(kg, tmp_path):
    kg.ingest(write_lines(tmp_path / "in.jsonl", FULL), "s")
    rows = kg.query(
        "MATCH (:ImageKey {key: 'coco:9'})-[:NAMES]->(i:Image)<-[:DEPICTS]-(:SceneGraph {source: 's'})"
        "-[:HAS_OBJECT]->(o:Object)-[r:RELATES {lemma: 'ride'}]->(), "
        "(o)-[:LABELLED]->(:Term)-[:SENSE {rank: 1}]->(sense:Synset {pos: 'n'}) "
        "RETURN i.key AS image, r.predicate AS predicate, sense.name AS sense, "
        "COUNT { (:Caption {source: 's'})-[:DESCRIBES]->(i) } AS captions"
    )
    assert rows == [{"image": "vg:20", "predicate": "riding a", "sense": "man.n.01", "captions": 3}]


def test_a_graph_is_replaced_whole_and_others_stay(kg):
    kg.write([picture(thing("cat"), captions=("Old.",)), picture(thing("cow"), image="q")], "s")
    assert kg.write([picture(thing("dog"))], "s").replaced == 1
    assert list(kg.graphs("s")) == [picture(thing("dog")), picture(thing("cow"), image="q")]
    assert kg.query("MATCH (n:Object|Caption) RETURN count(n) AS n") == [{"n": 2}]


def test_visual_genome_and_coco_meet_on_one_image(kg, tmp_path):
    objects = [
        {"object_id": 7, "names": ["man", "guy"], "x": 1, "y": 2, "w": 3, "h": 4, "attributes": ["tall"]},
        {"object_id": 8, "name": "hat", "x": 1, "y": 2, "w": 3, "h": 1, "synsets": ["hat.n.01"]},
    ]
    relationships = [{"subject_id": 7, "predicate": "wears", "object_id": 8}]
    write_json(tmp_path / "image_data.json", [{"image_id": 9, "width": 320, "height": 240, "coco_id": 9}])
    file = write_json(
        tmp_path / "scene_graphs.json", [{"image_id": 9, "objects": objects, "relationships": relationships}]
    )
    kg.ingest(file, "vg")
    kg.ingest(write_json(tmp_path / "i.json", coco(**INSTANCES)), "coco")
    [vg], [boxes] = kg.graphs("vg"), kg.graphs("coco", ["vg:9"])
    assert (vg.size, vg.relations) == ((320, 240), (Relation("7", "wears", "8"),))
    assert vg.objects[0] == SceneObject("7", "man", (1, 2, 4, 6), attributes=("tall",), other_labels=("guy",))
    assert boxes.objects == (SceneObject("5", "dog", (10, 20, 40.1, 60)),)
    assert images(kg) == [["000000000009.jpg", "coco:9", "vg:9"]]


def test_coco_boxes_and_captions_add_up_in_any_order(kg, tmp_path):
    boxes = write_json(tmp_path / "instances.json", coco(**INSTANCES))
    captions = write_json(tmp_path / "captions.json", coco(**CAPTIONS))
    for source, commands in {
        "a": [[boxes, captions]],
        "b": [boxes, captions],
        "c": [captions, boxes],
    }.items():
        for paths in commands:
            kg.ingest(paths, source)
        [graph] = kg.graphs(source)
        assert (len(graph.objects), graph.captions) == (1, ("A dog.",))
        assert kg.ingest(boxes, source).unchanged == kg.ingest(captions, source).unchanged == 1


@pytest.mark.parametrize(("ids", "key"), [(None, "holiday/9.jpg"), ("vg", "vg:9")])
def test_ids_in_peoples_own_coco_files_are_not_cocos(kg, tmp_path, ids, key):
    kg.ingest(write_json(tmp_path / "own.json", coco("holiday\\9.jpg", **INSTANCES)), "own", ids=ids)
    assert images(kg) == [[key]]


def test_a_late_link_joins_images_and_dropping_it_parts_them(kg):
    kg.write([picture(image="a", captions=("A.",))], "first")
    kg.write([picture(image="b", captions=("B.",)), picture(image="c")], "second")
    before = snapshot(kg)
    kg.write([picture(thing("qqq"), image="c", same_as=("a", "b", "d"))], "link")
    assert images(kg) == [["a", "b", "c", "d"]]
    assert [graph.image for graph in kg.graphs("second", ["a"])] == ["b", "c"]
    assert kg.query("MATCH (:Caption)-[:DESCRIBES]->(i) RETURN collect(i.key) AS keys") == [
        {"keys": ["a", "a"]}
    ]
    kg.drop("link")
    assert snapshot(kg) == before
    assert kg.query("MATCH (t:Term {text: 'qqq'}) RETURN t") == []


def test_what_is_skipped_is_counted_by_cause(kg):
    objects = [
        thing("clipped", (5, -2, 700, 50)),
        thing("outside", (700, 0, 800, 50)),
        thing("flat", (5, 5, 50, 5)),
        thing("twin", id="clipped"),
        thing(" ", id="blank"),
        thing("fine"),
    ]
    relations = [("fine", "on", end) for end in ("clipped", "clipped", "outside", "nobody")]
    report = kg.write([picture(*objects, relations=relations)], "s")
    assert report.skipped == {
        "object outside the image": 1,
        "object with an empty box": 1,
        "object with a repeated id": 1,
        "object without a label": 1,
        "repeated relation": 1,
        "relation of a skipped object": 1,
        "relation to an absent object": 1,
    }
    assert list(kg.graphs("s")) == [
        picture(thing("clipped", (5, 0, 640, 50)), thing("fine"), relations=relations[:1])
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"image": "b", "objects": [{"label": "dog", "box": [30, 2, 1, 40]}]}, "flipped corners"),
        ({"image": "b", "objects": [{"label": "dog", "box": [0.1, 0.1, 0.5, 0.5]}]}, "from 0 to 1"),
        ({"image": "b", "objects": [{"label": "dog"}]}, "box"),
        ({"image": "b", "objects": [{**DOG, "score": float("nan")}]}, ""),
        ({"image": "b", "objects": [{**DOG, "label": "x" * 1001}]}, "longer than 1,000"),
        ({"image": "b", "objects": [DOG] * 10_001}, "at most 10,000 objects"),
        ({"image": "a", "objects": [{**DOG, "label": "cat"}]}, "other objects"),
        ({"objects": [DOG]}, "image"),
    ],
)
def test_bad_input_gets_one_line_and_stores_nothing(kg, cli, tmp_path, line, message):
    file = write_lines(tmp_path / "bad.jsonl", {"image": "a", "objects": [DOG]}, line)
    [error] = [
        text
        for text in cli("ingest", file, "--source", "s", fails=True).stderr.splitlines()
        if "Error" in text
    ]
    assert "bad.jsonl, line 2" in error
    assert message in error
    assert snapshot(kg) == []


def test_numpy_values_are_stored_as_plain_ones_and_nan_is_refused(kg):
    item = SceneObject(np.int64(7), "dog", np.array([1, 2, 30, 40], np.float32), np.float32(0.5))
    kg.write([SceneGraph(np.int64(1), width=np.int64(64), height=np.int64(48), objects=[item])], "s")
    assert list(kg.graphs("s")) == [
        picture(thing("dog", DOG["box"], "7", score=0.5), image="1", size=(64, 48))
    ]
    with pytest.raises(InputError, match="nan"):
        kg.write([picture(thing("dog", score=float("nan")))], "s")


def test_photographs_give_a_path_a_size_and_a_content_key(kg, tmp_path):
    Image.new("RGB", (64, 48)).save(tmp_path / "20.JPG", "JPEG")
    file = write_lines(tmp_path / "in.jsonl", {"image": "vg:20", "objects": [DOG]}, {"image": "vg:21"})
    assert kg.ingest(file, "s", photos=tmp_path).skipped == {"photograph not found": 1}
    graph = next(kg.graphs("s"))
    assert (graph.size, graph.path, graph.same_as[0][:7]) == ((64, 48), str(tmp_path / "20.JPG"), "sha256:")


def test_a_bare_id_that_two_datasets_use_is_refused(kg):
    kg.write([picture(image="vg:42"), picture(image="coco:42"), picture(image="vg:1")], "s")
    assert [entry.key for entry in kg.index("s", [1, 42])] == ["vg:1", "vg:42"]
    with pytest.raises(InputError, match="give full keys"):
        kg.index("s", [42])
