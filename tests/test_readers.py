"""The rules that are particular to one format."""

import json

import pytest
from format_samples import (
    COCO,
    HORSE,
    IMAGE_DATA,
    MAN,
    OPEN_IMAGES_HEADER,
    PHOTO,
    SAMPLES,
    VG_HORSE,
    VG_MAN,
    YOLO_ROWS,
    read,
    save,
    triples,
    voc,
)
from PIL import Image

from kgctl.errors import InputError
from kgctl.loaders import judged_pairs, sgb


def only_graph(*paths, **options):
    (graph,), _ = read(*paths, **options)
    return graph


@pytest.mark.parametrize(
    ("name", "keys", "attributes"),
    [
        ("vg", ("vg:7", "coco:42"), ()),
        ("vg150", ("vg:7", "coco:42"), ()),
        ("voc bottom-up", ("vg:7", "coco:42"), ("tall",)),
        ("gqa", ("vg:7",), ("tall",)),
        ("psg", ("coco:42", "000000000042.jpg"), ()),
        ("open-images", ("openimages:ride",), ("Leather",)),
        ("coco", ("ride.jpg",), ()),
        ("voc", ("ride.jpg",), ()),
        ("vrd", ("ride.jpg",), ()),
    ],
)
def test_keys_and_attributes(name, keys, attributes, tmp_path):
    graph = only_graph(save(tmp_path, SAMPLES[name]))
    assert (graph.image_keys, graph.objects[0].attributes) == (keys, attributes)


def test_visual_genome_files_are_joined_by_image_and_object_id(tmp_path):
    hat = {"object_id": 13, "x": 150, "y": 75, "w": 20, "h": 10, "name": "hat"}
    links = [
        {"predicate": "ON", "subject": {**VG_MAN, "x": 0}, "object": VG_HORSE},
        {"predicate": "wears", "subject": VG_MAN, "object": hat},
    ]
    man = {**VG_MAN, "names": ["man", "rider"], "merged_object_ids": [5]}
    files = {
        "objects.json": [{"image_id": 8, "objects": [VG_HORSE]}, {"image_id": 7, "objects": [man, VG_HORSE]}],
        "relationships.json": [{"relationships": links, "image_id": 7}],
        "attributes.json": [
            {"image_id": 7, "attributes": [{**VG_MAN, "object_id": 5, "attributes": ["tall"]}]}
        ],
        "region_graphs.json": [{"image_id": 7, "regions": []}],
        "image_data.json": IMAGE_DATA,
    }
    save(tmp_path, files)
    (ride, other), skipped = read(tmp_path)
    assert [item.id for item in ride.objects] == ["11", "12", "13"]
    first = ride.objects[0]
    assert (first.box, first.attributes, first.other_labels) == (MAN, ("tall",), ("rider",))
    assert triples(ride) == [("man", "ON", "horse"), ("man", "wears", "hat")]
    assert (other.image, other.size, len(other.objects)) == ("vg:8", None, 1)
    assert skipped == {"file 'region_graphs.json' in no known format": 1}


def test_two_accounts_of_one_visual_genome_image_are_not_blended(tmp_path):
    save(tmp_path, {f"{n}.json": [{"image_id": 7, "objects": [o]}] for n, o in enumerate((VG_MAN, VG_HORSE))})
    assert [len(graph.objects) for graph in read(tmp_path)[0]] == [1, 1]


def test_triples_share_an_object_only_if_label_and_box_are_equal(tmp_path):
    def end(category, top):
        return {"category": category, "bbox": [top, 300, 125, 250]}

    pairs = [(end(0, 75), end(1, 150)), (end(0, 75), end(2, 75)), (end(0, 76), end(1, 150))]
    rows = [{"predicate": 0, "subject": subject, "object": object_} for subject, object_ in pairs]
    files = {**SAMPLES["vrd"], "annotations_train.json": {"empty.jpg": [], "ride.jpg": rows}}
    (empty, ride), _ = read(save(tmp_path, files))
    assert not empty.objects
    assert [item.label for item in ride.objects] == ["man", "horse", "hat", "man"]
    assert [(link.subject, link.object) for link in ride.relations] == [("0", "1"), ("0", "2"), ("3", "1")]


def test_vg150_rows_follow_image_data_without_the_corrupt_images(tmp_path):
    arrays = {
        "boxes_512": [[50, 50, 20, 20], [100, 100, 40, 20], [200, 100, 40, 20]],
        "labels": [[3], [1], [2]],
        "attributes": [[0, 0], [2, 1], [0, 0]],
        "relationships": [[2, 1]],
        "predicates": [1],
        **{"img_to_first_box": [0, -1, 1], "img_to_last_box": [0, -1, 2]},
        **{"img_to_first_rel": [-1, -1, 0], "img_to_last_rel": [-1, -1, 0]},
    }
    names = {**SAMPLES["vg150"]["VG-SGG-dicts.json"], "idx_to_attribute": {1: "tall", 2: "old"}}
    images = [{"image_id": id_, "width": 512, "height": 1024} for id_ in (1591, 1592, 1593, 1594)]
    files = {"VG-SGG-with-attri.h5": arrays, "VG-SGG-dicts-with-attri.json": names, "image_data.json": images}
    path = save(tmp_path, {**files, "VG-SGG-dicts.json": {}})
    graphs, _ = read(path)
    assert [(g.image, len(g.objects)) for g in graphs] == [("vg:1591", 1), ("vg:1593", 0), ("vg:1594", 2)]
    assert (graphs[2].objects[0].box, graphs[2].objects[0].attributes) == (
        (160, 180, 240, 220),
        ("old", "tall"),
    )
    assert triples(graphs[2]) == [("horse", "riding", "man")]
    save(tmp_path, {"image_data.json": images[2:]})
    with pytest.raises(InputError, match=r"lists 2 images, but the \.h5 file has 3"):
        read(path)
    save(tmp_path, {**files, path.name: {**arrays, "labels": [[0], [1], [2]]}})
    with pytest.raises(InputError, match="row 0: label 0 has no name; the names are numbered 1 to 3"):
        read(path)


@pytest.mark.parametrize(
    ("size", "seen"), [((500, 375), (800, 600)), ((333, 500), (600, 900)), ((1920, 1080), (999, 562))]
)
def test_the_benchmark_resize(size, seen):
    assert sgb.resized(*size) == seen


def test_the_benchmark_keeps_the_best_hundred_triples(tmp_path):
    pairs = [(a, b) for a in range(12) for b in range(12) if a != b]
    prediction = {
        **{"bbox": [[0, 0, 80, 80]] * 12, "bbox_labels": [1] * 12, "bbox_scores": [0.01] + [0.9] * 11},
        **{
            "rel_pairs": pairs,
            "rel_labels": [1] * 132,
            "rel_scores": [0.9 if 0 in p else 0.5 for p in pairs],
        },
    }
    path = save(tmp_path, {**SAMPLES["sgb"], "custom_prediction.json": {"0": prediction}})
    (graph,), skipped = read(path)
    assert [link.score for link in graph.relations] == [0.5] * 100
    assert skipped == {"relation below its image's best 100": 32}
    save(tmp_path, {path.name: {"0": {**prediction, "bbox": [[0, 0, 1000, 750]] * 12}}})
    with pytest.raises(InputError, match="overruns 800 by 600"):
        read(path)


def test_a_rotated_photograph_has_its_upright_size_but_no_benchmark_frame(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path, {**SAMPLES["sgb"], "ride.txt": YOLO_ROWS, "classes.txt": "man\nhorse\n"})
    PHOTO.save(tmp_path / "ride.jpg", exif=exif)
    assert only_graph(tmp_path / "ride.txt").size == (375, 500)
    graphs, skipped = read(tmp_path / "custom_prediction.json")
    assert (graphs, list(skipped.values())) == ([], [1])


def test_lvis_has_coco_keys_and_its_own_synsets(tmp_path):
    lvis = {
        "info": {"version": "1.0"},
        "annotations": [
            {"id": 1, "image_id": 42, "category_id": 9, "bbox": [1, 2, 3, 4], "segmentation": [[]]}
        ],
        "images": [{"id": 42, "coco_url": "http://example.org/val2017/000000000042.jpg"}],
        "categories": [{"id": 9, "name": "bow_(weapon)", "synset": "bow.n.04"}],
    }
    graph = only_graph(save(tmp_path, {"lvis.json": lvis}), format="lvis")
    assert (graph.image, graph.path) == ("coco:42", "val2017/000000000042.jpg")
    assert graph.objects[0].synsets == ("bow.n.04",)


def test_labelling_tools_settings_become_attributes(tmp_path):
    settings = {"occluded": True, "blurred": False, "rotation": 0.0, "colour": "brown"}
    annotation = {**COCO["annotations"][1], "attributes": settings, "iscrowd": 1}
    path = save(tmp_path, {"a.json": {**COCO, "annotations": [annotation]}})
    assert only_graph(path).objects[0].attributes == ("occluded", "brown", "crowd")
    xml = "".join(f"<attribute><name>{k}</name><value>{v}</value></attribute>" for k, v in settings.items())
    more = f"<difficult>1</difficult><attributes>{xml}</attributes><part><name>head</name></part>"
    (graph,), skipped = read(save(tmp_path, {"a.xml": voc(man=more)}))
    assert graph.objects[0].attributes == ("occluded", "brown", "difficult")
    assert skipped == {"part of an object": 1}


def test_results_take_cocos_own_classes_only_when_told_to(tmp_path):
    results = [
        {"image_id": 42, "category_id": id_, "bbox": [1, 2, 3, 4], "score": 0.5} for id_ in (1, 13, 90)
    ]
    path = save(tmp_path, {"results.json": results, "instances.json": COCO})
    graph = only_graph(path, ids="coco")
    assert (graph.image, [o.label for o in graph.objects]) == (
        "coco:42",
        ["person", "stop sign", "toothbrush"],
    )
    save(tmp_path, {"results.json": [{**results[0], "category_id": 0}]})
    with pytest.raises(InputError, match=r"category_id 0 .* from 1 to 90"):
        read(path, ids="coco")
    with pytest.raises(InputError, match="none of its image ids"):
        read(path, tmp_path / "instances.json")


def test_a_bare_psg_record_takes_the_published_names(tmp_path):
    annotations = [{"bbox": MAN, "category_id": 0}, {"bbox": HORSE, "category_id": 125}]
    record = {**SAMPLES["psg"]["psg.json"]["data"][0], "annotations": annotations, "relations": [[0, 1, 14]]}
    graph = only_graph(save(tmp_path, {"one.json": {**record, "segments_info": [{"iscrowd": 1}, {}]}}))
    assert triples(graph) == [("person", "standing on", "grass")]
    assert graph.objects[0].attributes == ("crowd",)


def test_open_images_as_a_german_spreadsheet_saves_it(tmp_path):
    rows = ["a;Man;Horse;0,25;0,5;0,2;0,8;0,2;0,8;0,4;1;inside_of", ";;;;", "b;Cat;Box;0;1;0;1;0;1;0;1;on"]
    lines = [
        "Meine Tabelle;;",
        OPEN_IMAGES_HEADER.strip().upper().replace(",", ";"),
        *rows,
        rows[0][:-9] + "at",
    ]
    (first, second), _ = read(save(tmp_path, {"vrd.csv": "\n".join(lines)}))
    assert (first.size, first.objects[0].box) == ((1, 1), (0.25, 0.2, 0.5, 0.8))
    assert triples(first) == [("Man", "inside of", "Horse"), ("Man", "at", "Horse")]
    assert triples(second) == [("Cat", "on", "Box")]


def test_voc_in_another_encoding_and_without_name_or_size(tmp_path):
    text = voc("").replace("man", "Bär").replace("500", "0").replace(">375</height", ">0</height")
    save(tmp_path, {"ride.png": PHOTO})
    (tmp_path / "ride.xml").write_text(f'<?xml version="1.0" encoding="cp1252"?>{text}', encoding="cp1252")
    graph = only_graph(tmp_path)
    assert (graph.image, graph.size, graph.objects[0].label) == ("ride.png", None, "Bär")
    assert only_graph(tmp_path, photos=tmp_path).size == (500, 375)


def test_yolo_splits_keep_namesakes_apart_and_pictures_without_labels(tmp_path):
    files = {"data.yaml": "names: [man, no]", "README.roboflow.txt": "Hello", "valid/images/sky.PNG": PHOTO}
    for split in ("train", "valid"):
        files |= {f"{split}/labels/1.txt": YOLO_ROWS, f"{split}/images/1.jpg": PHOTO}
    graphs, _ = read(save(tmp_path, files))
    assert {graph.image: [item.label for item in graph.objects] for graph in graphs} == {
        "train/1.jpg": ["man", "no"],
        "valid/1.jpg": ["man", "no"],
        "sky.PNG": [],
    }
    assert graphs[0].path == str(tmp_path.resolve() / "train/images/1.jpg")


@pytest.mark.parametrize(
    ("settings", "row", "score"),
    [
        ("", "0 0.375 0.5 0.25 0.6 0.9", 0.9),
        ("", "0.0\t0,375\t0,5\t0,25\t0,6", None),
        ("", "0 0.25 0.2 0.5 0.3 0.3 0.8", None),
        ("", "0 0.25 0.2 0.5 0.2 0.5 0.8 0.25 0.8 0.9", 0.9),
        ("kpt_shape: [2, 3]", "0 0.375 0.5 0.25 0.6 0.1 0.1 2 0.9 0.9 1", None),
    ],
)
def test_yolo_predictions_outlines_and_poses_give_their_box(settings, row, score, tmp_path):
    (graph,), skipped = read(save(tmp_path, {"a.txt": row, "data.yaml": f"names: [man]\n{settings}"}))
    assert (graph.image, graph.size, sum(skipped.values())) == ("a", (1, 1), 1)
    assert (graph.objects[0].box, graph.objects[0].score) == ((0.25, 0.2, 0.5, 0.8), score)


def test_yolo_takes_names_and_photographs_from_elsewhere(tmp_path):
    save(tmp_path, {"runs/x/y/labels/café.txt": YOLO_ROWS, "photos/CAFE\u0301.jpg": PHOTO})
    names = save(tmp_path, {"obj.names": "man\nhorse\n"})
    assert only_graph(tmp_path / "runs", names, photos=tmp_path / "photos").objects[0].box == MAN
    with pytest.raises(InputError, match="name the classes differently"):
        read(tmp_path / "runs", names, save(tmp_path, {"classes.txt": "horse\nman\n"}))


def test_ids_turn_file_names_into_a_datasets_keys(tmp_path):
    path = save(tmp_path, {"a.xml": voc("C:\\coco\\COCO_val2014_000000000042.jpg")})
    assert only_graph(path, ids="coco").image == "coco:42"


def test_text_that_is_not_unicode_is_refused(tmp_path):
    save(tmp_path, {"caf\udce9.jsonl": json.dumps({"image": "a"})})
    with pytest.raises(InputError, match="is not UTF-8 text"):
        read(tmp_path)


def test_judged_pairs_as_pandas_and_spreadsheets_save_them(tmp_path):
    text = "Judged pairs\nImage ID;vg_object_id;coco_annotation_id;Verdict\n7.0;11.0;a.0;Same\n;;;\n"
    table = judged_pairs.read(save(tmp_path, {"pairs.csv": text}))
    assert table == (("vg", "coco"), [("7", ("11", "a.0"), (), True)])
