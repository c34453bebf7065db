"""The reader of the Visual Relationship Detection dataset."""

import json

import pytest

from kgctl.errors import InputError
from kgctl.models.sgg.baseline import label_triples

WOMAN = {"category": 0, "bbox": [20, 300, 10, 110]}
HORSE = {"category": 1, "bbox": [150, 370, 0, 400]}


@pytest.fixture
def annotations(tmp_path):
    def write(*triples):
        records = [
            {"predicate": predicate, "object": target, "subject": subject}
            for subject, predicate, target in triples
        ]
        files = {
            "objects.json": ["woman", "horse"],
            "predicates.json": ["on", "ride"],
            "test_image_metadata.json": {"a.b.jpg": {"width": 500, "height": 375}},
            "annotations_test.json": {"empty.jpg": [], "a.b.jpg": records},
        }
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps(content), encoding="utf-8-sig")
        return tmp_path / "annotations_test.json"

    return write


def test_a_box_in_several_triples_is_one_object(kg, annotations):
    report = kg.ingest(annotations((WOMAN, 0, HORSE), (WOMAN, 1, HORSE), (WOMAN, 1, HORSE)), "vrd")
    graph, empty = kg.graphs("vrd")
    assert [item.box for item in graph.objects] == [(10, 20, 110, 300), (0, 150, 400, 370)]
    assert label_triples(graph) == [("woman", "on", "horse"), ("woman", "ride", "horse")]
    assert (graph.size, empty.image, empty.size) == ((500, 375), "empty.jpg", None)
    assert report.skipped == {"repeated relation": 1}


@pytest.mark.parametrize(
    ("triple", "message"),
    [
        ((WOMAN, 2, HORSE), "a.b.jpg.*predicate 2 has no name"),
        ((WOMAN | {"category": -1}, 0, HORSE), "category -1"),
        ((WOMAN | {"bbox": [1, 2, 3]}, 0, HORSE), "a.b.jpg.*bbox"),
    ],
)
def test_a_bad_record_is_named(kg, annotations, triple, message):
    with pytest.raises(InputError, match=message):
        kg.ingest(annotations(triple), "vrd")


def test_a_missing_list_of_names_is_named(kg, annotations):
    path = annotations((WOMAN, 0, HORSE))
    path.with_name("predicates.json").unlink()
    with pytest.raises(InputError, match=r"predicates\.json"):
        kg.ingest(path, "vrd")
