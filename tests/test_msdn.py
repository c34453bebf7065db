import json

import pytest

from kgctl.errors import InputError
from kgctl.records import Relation

IMAGE = {
    "id": 7,
    "path": "7.jpg",
    "width": 500,
    "height": 375,
    "regions": [{"box": [0, 0, 9, 9], "phrase": ["a", "pole"]}],
    "objects": [
        {"class": "traffic_light", "box": [10, 20, 109, 69]},
        {"class": "pole", "box": [0, 0, 499, 374]},
    ],
    "relationships": [
        {"sub_id": 0, "obj_id": 1, "predicate": "on_a"},
        {"sub_id": 0, "obj_id": -1, "predicate": "on"},
    ],
}


@pytest.mark.parametrize("keys", [list(IMAGE), list(reversed(IMAGE))])
def test_a_file_is_recognised_whatever_the_order_of_its_keys(kg, tmp_path, keys):
    (tmp_path / "train.json").write_text(json.dumps([{key: IMAGE[key] for key in keys}]), "utf-8-sig")
    report = kg.ingest(tmp_path / "train.json", "msdn")
    (graph,) = kg.graphs("msdn")
    assert (graph.image, graph.size) == ("vg:7", (500, 375))
    assert [(item.label, item.box) for item in graph.objects] == [
        ("traffic light", (10, 20, 110, 70)),
        ("pole", (0, 0, 500, 375)),
    ]
    assert graph.relations == (Relation("0", "on a", "1"),)
    assert sum(report.skipped.values()) == 1


def test_a_bad_record_is_named(kg, tmp_path):
    (tmp_path / "train.json").write_text(
        json.dumps([IMAGE, {"id": 8, "objects": [{"class": "x", "box": [1]}]}])
    )
    with pytest.raises(InputError, match="image 2"):
        kg.ingest(tmp_path / "train.json", "msdn")
