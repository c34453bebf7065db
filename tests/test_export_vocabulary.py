import json

import pytest

from kgctl import InputError, Origin, Relation, SceneGraph, SceneObject
from kgctl.loaders.class_table import read_class_table

BOX = (10, 10, 50, 60)
DICTS = {
    "label_to_idx": {"horse": 7, "men": 2, "man": 3, "animal": 1, "person": 9, "couch": 4, "table": 5,
                     "tennis player": 12, "bear": 6},
    "predicate_to_idx": {"riding": 40, "on": 31},
    "attribute_to_idx": {"brown": 1},
}  # fmt: skip
GRAPH = SceneGraph(
    "a.jpg",
    width=100,
    height=80,
    objects=(
        SceneObject("0", "sky", BOX),
        SceneObject("1", "foal", BOX, attributes=("Brown", "small")),
        SceneObject("2", "skiers", (0, 0, 20, 30), attributes=("crowd",)),
    ),
    relations=(
        Relation("2", "rides a", "1"),
        Relation("2", "RIDING", "1"),
        Relation("2", "near", "1"),
        Relation("1", "on", "0"),
    ),
)


@pytest.fixture
def dicts(tmp_path):
    path = tmp_path / "dicts.json"
    path.write_text(json.dumps(DICTS))
    return path


def test_labels_go_by_alias_then_synonym_then_nearest_ancestor(shared_kg, dicts, tmp_path):
    (tmp_path / "object_alias.txt").write_text("zebra,horse\nsky,skies\n")
    expected = {
        "Men": ("men", "name"),
        "zebra": ("horse", "alias"),
        "brown horses": ("horse", "head word"),
        "sofa": ("couch", "synonym"),
        "gentleman": ("man", "ancestor"),
        "foal": ("horse", "ancestor"),
        "cat": ("animal", "ancestor"),
        "dining table": ("table", "ancestor"),
        "skier": ("person", "ancestor"),
        "player": ("person", "ancestor"),
        "hot dog": (None, "no class"),
        "stuffed bear": (None, "no class"),
        "sky": (None, "no class"),
    }
    objects = [SceneObject(label, label, BOX) for label in expected]
    origins = (Origin("x", "1", "man", 1, ""), Origin("y", "1", "person", 1, ""))
    objects.append(SceneObject("merged", "surfer", BOX, merged_from=origins))
    mapper = shared_kg.vocabulary(tmp_path / "object_alias.txt", dicts)
    (graph,) = mapper.map([SceneGraph("a", objects=tuple(objects))])
    expected["surfer"] = ("man", "merged label")
    assert {row.text: (row.name, row.how) for row in mapper.report} == expected
    assert [item.label for item in graph.objects] == [name for name, _ in expected.values() if name]


def test_export_keeps_class_indices_and_reports_what_it_dropped(kg, cli, dicts, tmp_path):
    kg.write([GRAPH], "mine")
    output, report = tmp_path / "out.json", tmp_path / "report.json"
    result = cli(
        "export", "mine", "-o", output, "--format", "coco", "--vocabulary", dicts, "--report", report
    )
    coco = json.loads(output.read_text())
    assert {entry["name"]: entry["id"] for entry in coco["categories"]} == DICTS["label_to_idx"]
    assert [
        (a["category_id"], a["iscrowd"], a["attributes"], a["other_labels"]) for a in coco["annotations"]
    ] == [
        (7, 0, ["brown"], ["foal"]),
        (9, 1, ["crowd"], ["skiers"]),
    ]
    assert [(r["subject_id"], r["predicate_id"], r["object_id"]) for r in coco["rel_annotations"]] == [
        (2, 40, 1)
    ]
    assert "Kept 2 of 3 objects" in result.stderr
    assert "Commonest with no class: sky 1" in result.stderr
    assert {
        row["text"]: row["how"] for row in json.loads(report.read_text()) if row["kind"] == "relations"
    } == {
        "rides a": "inflection",
        "RIDING": "repeats another",
        "near": "no class",
        "on": "an end was dropped",
    }
    cli("export", "mine", "-o", output, "--vocabulary", tmp_path / "missing.txt", fails=True)
    assert json.loads(output.read_text()) == coco


def test_what_the_vocabulary_has_no_list_for_is_unchanged(shared_kg, tmp_path):
    (tmp_path / "objects.txt").write_text("horse\nperson\n")
    (graph,) = shared_kg.vocabulary(tmp_path / "objects.txt").map([GRAPH])
    assert graph.relations == GRAPH.relations[:3]
    assert graph.objects[0].attributes == ("Brown", "small")


def test_lists_count_from_zero_however_they_were_saved(tmp_path):
    path = tmp_path / "Objects.TXT"
    path.write_bytes(b"\xef\xbb\xbf__background__\r\nStop_Sign, stopsign\r\n\r\nN/A\r\nN/A\r\ncat\r\n")
    classes = read_class_table(path).objects
    assert classes.index == {"stop sign": 1, "n/a": 2, "cat": 4}
    assert classes.aliases["stopsign"] == "stop sign"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "cat\ndog", "b.txt": "dog\ncat"}, "numbered differently"),
        ({"a.json": '{"cat": 1, "dog": 1}'}, "share an index"),
        ({"object_alias.txt": "cat,cats"}, "no classes"),
        ({}, "no names"),
    ],
)
def test_unclear_vocabularies_are_refused(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_class_table(tmp_path)


def test_the_dataset_yields_boxes_class_ids_and_triples(kg, dicts, tmp_path):
    torch = pytest.importorskip("torch")
    from kgctl.models.dataset import SceneGraphDataset

    kg.write([GRAPH, SceneGraph("b.jpg", objects=GRAPH.objects[:1])], "mine")
    kg.export("mine", tmp_path / "train.jsonl.gz", vocabulary=dicts)
    dataset = SceneGraphDataset(tmp_path / "train.jsonl.gz", dicts)
    dataset[0]["boxes"].zero_()
    ((full, empty),) = torch.utils.data.DataLoader(dataset, batch_size=2, collate_fn=list)
    assert (full["image"], full["size"]) == ("a.jpg", (100, 80))
    assert full["boxes"].tolist() == [[10, 10, 50, 60], [0, 0, 20, 30]]
    assert (full["labels"].tolist(), full["crowd"].tolist()) == ([7, 9], [False, True])
    assert full["triples"].tolist() == [[1, 40, 0]]
    assert (empty["boxes"].shape, empty["triples"].shape) == ((0, 4), (0, 3))
    kg.export("mine", tmp_path / "raw.jsonl")
    with pytest.raises(InputError, match="line 1: 'sky' is not in the vocabulary"):
        SceneGraphDataset(tmp_path / "raw.jsonl", dicts)
