"""What holds for every format, and how files and folders find their readers."""

import gzip
import json

import pytest
from format_samples import COCO, HORSE, MAN, PHOTO, SAMPLES, read, save, triples, voc

from kgctl.errors import InputError
from kgctl.loaders import formats

every_sample = pytest.mark.parametrize("name", SAMPLES)
WITHOUT_RELATIONS = ("coco-results", "voc", "yolo")


def arguments(name, first):
    return (first, *first.parent.glob("instances.*")) if name == "coco-results" else (first,)


def assert_is_the_ride(name, graphs):
    (graph,) = graphs
    assert graph.size == (500, 375)
    assert {item.label: item.box for item in graph.objects} == {"man": MAN, "horse": HORSE}
    assert triples(graph) == ([] if name in WITHOUT_RELATIONS else [("man", "riding", "horse")])


@every_sample
def test_every_frame_gives_the_same_boxes(name, tmp_path):
    first = save(tmp_path, {**SAMPLES[name], "photos/ride.jpg": PHOTO})
    assert formats.detect(first) == name.split()[0]
    photos = tmp_path / "photos" if name == "open-images" else None
    for format in (None, name.split()[0].upper()):
        graphs, skipped = read(*arguments(name, first), format=format, photos=photos)
        assert_is_the_ride(name, graphs)
        assert not skipped


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"coco-results"}))
def test_a_folder_or_all_its_files_read_like_the_annotations_alone(name, tmp_path):
    first = save(tmp_path, SAMPLES[name])
    files = [tmp_path / file for file in SAMPLES[name] if not file.endswith((".jpg", "train.txt"))]
    assert read(tmp_path) == read(*reversed(files)) == read(first)


@every_sample
def test_gzip_and_windows_text_change_nothing(name, tmp_path):
    first = save(tmp_path, SAMPLES[name])
    expected = read(*arguments(name, first))
    for path in (tmp_path / file for file in SAMPLES[name] if not file.endswith(".jpg")):
        content = path.read_bytes()
        if path.suffix != ".h5":
            content = b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n\r\n"
        path.with_name(f"{path.name}.GZ").write_bytes(gzip.compress(content))
        path.unlink()
    assert read(*arguments(name, first.with_name(f"{first.name}.GZ"))) == expected


@every_sample
def test_a_cut_off_file_is_an_error_that_names_it(name, tmp_path):
    first = save(tmp_path, SAMPLES[name])
    content = first.read_bytes()
    first.write_bytes(content[: len(content) * 3 // 4])
    with pytest.raises(InputError, match=first.name) as error:
        read(*arguments(name, first))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("vrd", '"category": 1', '"category": 3', "category 3 has no name; the names are numbered 0 to 2"),
        (
            "psg",
            '"category_id": 1',
            '"category_id": 3',
            "category 3 has no name; the names are numbered 0 to 2",
        ),
        ("yolo", "1 0.5", "3 0.5", "line 2: class 3 has no name; the names are numbered 0 to 2"),
        ("yolo", "0.5 0.7 0.6 0.6", "250 262 300 225", "line 2: YOLO's numbers run from 0 to 1"),
        ("sgb", '"rel_labels": [\n   1', '"rel_labels": [\n   0', "predicate 0 has no name"),
        ("coco", '"category_id": 5', '"category_id": 3', "annotation 2: category_id 3 is not among"),
        ("coco", '"predicate_id": 0', '"predicate_id": 1', "relation 1: predicate_id 1 is not among"),
        ("coco-results", "0.9", "NaN", "NaN and Infinity are not allowed"),
        ("native", '"man"', '"man", "score": NaN', "line 1: NaN and Infinity are not allowed"),
        ("native", "125, 75, 250, 300", "250, 75, 125, 300", "line 1 .* object '0': .* flipped corners"),
        ("native", "125, 75, 250, 300", "0.25, 0.2, 0.5, 0.8", "line 1 .* runs from 0 to 1"),
        ("gqa", '"w": 125', '"w": -125', "image '7' .* object '11': .* flipped corners"),
        ("voc", "<xmax>250", "<xmax>2,5", "object 1: bndbox/xmax is '2,5'"),
        ("voc", "<ymin>150</ymin>", "", "object 2: bndbox/ymin is missing"),
        ("open-images", "0.8,0.4,1.0", "400,150,375", "line 2 .* is in pixels"),
        ("open-images", "ride,/m/1,/m/2", "1.23E+15,/m/1,/m/2", "line 2: .* import that column as text"),
        ("open-images", "/m/2", "/m/9", "line 2: '/m/9' has no name"),
        ("vg", '"subject_id": 11,', "", "record 1: a relationship needs subject_id"),
    ],
)
def test_a_mistake_is_refused_with_its_place(name, old, new, message, tmp_path):
    first = save(tmp_path, SAMPLES[name])
    first.write_text(first.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read(*arguments(name, first), photos=tmp_path)


@pytest.mark.parametrize(
    ("name", "missing", "message"),
    [
        ("vg150", "image_data.json", "its image ids and sizes are in image_data.json"),
        ("vg150", "VG-SGG-dicts.json", "its class names are in"),
        ("sgb", "ride.jpg", "size is recorded nowhere; .* --photos"),
        ("sgb", "custom_data_info.json", "its class and file names are in"),
        ("vrd", "predicates.json", "its predicates are in predicates.json"),
        ("yolo", "data.yaml", "found no class names"),
        ("coco-results", "instances.json", "give the COCO file that it answers too, or --ids coco"),
    ],
)
def test_a_file_whose_frame_or_names_cannot_be_known_is_refused(name, missing, message, tmp_path):
    first = save(tmp_path / "a" / "b", {file: v for file, v in SAMPLES[name].items() if file != missing})
    with pytest.raises(InputError, match=message):
        read(first)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": ""}, "this file is empty"),
        ({"a.json": "// mine\n[]"}, "broken JSON .* near '// mine"),
        ({"a.json": {"hello": 1}}, "none of these formats: .*vg150"),
        ({"a.json": "[" * 2000}, "nested too deeply"),
        ({"image_data.json": [{"image_id": 1, "width": 8}]}, "holds only sizes"),
        ({"a.jpg": PHOTO}, "kgctl generate"),
        ({"a.zip": "PK"}, "unpack it first"),
    ],
)
def test_a_file_in_no_format_says_what_it_is(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path, files))


def test_utf16_is_refused_by_name(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(COCO), encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(tmp_path / "a.json")


def test_a_folder_of_two_formats_needs_a_choice(tmp_path):
    save(tmp_path, {**SAMPLES["gqa"], **SAMPLES["coco"], "notes.json": {"hello": 1}})
    with pytest.raises(InputError, match="holds coco and gqa files; choose with --format"):
        read(tmp_path)
    graphs, skipped = read(tmp_path, format="gqa")
    assert [graph.image for graph in graphs] == ["vg:7"]
    assert skipped == {"file 'notes.json' in no known format": 1}


def test_files_of_single_images_are_found_at_any_depth(tmp_path):
    save(tmp_path, {"a.xml": voc("a.jpg"), "x/y/B.XML": voc("b.jpg"), "._a.xml": "\0", "notes.txt": "Hi"})
    (tmp_path / "x" / "loop").symlink_to(tmp_path)
    assert [graph.image for graph in read(tmp_path)[0]] == ["a.jpg", "b.jpg"]


def test_boxes_are_clipped_or_skipped_and_skips_are_counted_by_cause(tmp_path):
    boxes = {7: [5, -2, 50, 40], 8: [600, 0, 700, 40], 9: [5, 40, 50, 40]}
    objects = [{"id": id_, "label": "x", "box": box} for id_, box in [*boxes.items(), (7, MAN)]]
    links = [(7, "on", 7), (7, "on", 7), (7, "by", 7), (7, "on", 8), (9, "on", 7), (7, "on", 99)]
    relations = [dict(zip(("subject", "predicate", "object"), link, strict=True)) for link in links]
    records = [
        {"image": "a", "width": 500, "height": 375, "objects": objects, "relations": relations},
        {"image": "b", "objects": [{"id": 7.0, "label": "y", "box": MAN}]},
    ]
    (first, second), skipped = read(save(tmp_path, {"array.json": records}))
    assert [(item.id, item.box) for item in first.objects] == [("7", (5, 0, 50, 40))]
    assert triples(first) == [("x", "on", "x"), ("x", "by", "x")]
    assert second.objects[0].id == "7"
    assert skipped == {
        "object outside the image": 1,
        "object with an empty box": 1,
        "object with a repeated id": 1,
        "relation of a skipped object": 2,
        "relation to an absent object": 1,
        "repeated relation": 1,
    }
