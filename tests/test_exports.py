"""What each writer keeps."""

import json
from collections import Counter
from pathlib import Path

import networkx
import pytest
from format_samples import HORSE, MAN, read
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import kgctl
from kgctl import InputError, Origin, Relation, SceneGraph, SceneObject
from kgctl.checking import check_graph
from kgctl.exporting import EXPORTERS, choose_format
from kgctl.loaders import coco_export, graphml, native, visual_genome_export
from kgctl.loaders.files import replacing

PREDICATES = ["next to", "on-top-of", "`<&\"'>"]
RIDE = SceneGraph(
    "vg:7",
    ("coco:42",),
    500,
    375,
    captions=("A man rides.",),
    objects=(
        SceneObject("11", "Bär", MAN, 0.0, ("tall",), merged_from=(Origin("a", "1", "man", 0.8, "equal"),)),
        SceneObject("12", "horse", HORSE),
    ),
    relations=tuple(Relation("11", predicate, "12", 0.5) for predicate in PREDICATES),
)

LETTERS = "aZ7 _:.,\\/\"'`<&\0\t\r\né\u2028\uffff猫🐎"
words = st.text(LETTERS, min_size=1, max_size=5).filter(lambda text: text.strip().strip("_ "))
few_words = st.lists(words, max_size=2).map(tuple)
scores = st.none() | st.floats(0, 1)
sides = st.integers(200, 20_000).map(lambda hundredths: hundredths / 100)
boxes = st.builds(lambda x, y, w, h: (x, y, round(x + w, 2), round(y + h, 2)), sides, sides, sides, sides)
origins = st.lists(st.builds(Origin, words, words, words, st.floats(0, 1), words), max_size=1).map(tuple)
keys = words | st.sampled_from(["vg:1", "vg:2", "vg:02", "coco:1", "coco:2"])


@st.composite
def graphs(draw):
    ids = draw(st.lists(words | st.integers(0, 9).map(str), max_size=3))
    objects = tuple(
        draw(st.builds(SceneObject, st.just(id_), words, boxes, scores, *[few_words] * 3, origins))
        for id_ in ids
    )
    ends = st.sampled_from(ids or ["absent"])
    relations = draw(
        st.lists(st.builds(Relation, ends, words, ends, scores, few_words, few_words), max_size=3)
    )
    size = draw(st.sampled_from([(None, None), (300, 250)]))
    same_as = tuple(draw(st.lists(keys, max_size=1)))
    graph = SceneGraph(
        draw(keys), same_as, *size, draw(st.none() | words), draw(few_words), objects, (*relations,)
    )
    return check_graph(graph, "test", Counter())


def written(module, graphs, path):
    with replacing(path) as stream:
        module.write(iter(graphs), stream)
    return path


def portable(graph):
    """A graph without what only the native file holds: object ids and the record of a merge."""
    position = {item.id: str(number) for number, item in enumerate(graph.objects)}
    objects = tuple(replace(item, id=position[item.id], merged_from=()) for item in graph.objects)
    relations = tuple(
        Relation(position[link.subject], link.predicate, position[link.object], link.score)
        for link in graph.relations
    )
    return replace(graph, objects=objects, relations=relations, path=None)


@settings(max_examples=40)
@given(st.lists(graphs(), min_size=1, max_size=3))
def test_round_trips(tmp_path_factory, originals):
    path = tmp_path_factory.getbasetemp() / "round trip.json.gz"
    assert read(written(native, originals, path)) == (originals, {})
    for module in (visual_genome_export, coco_export):
        copies, skipped = read(written(module, originals, path))
        assert (list(map(portable, copies)), skipped) == (list(map(portable, originals)), {})
    parsed = networkx.read_graphml(written(graphml, originals, path), force_multigraph=True)
    assert len(parsed) == sum(len(graph.objects) for graph in originals)
    assert parsed.number_of_edges() == sum(len(graph.relations) for graph in originals)


def test_coco_and_visual_genome_files_have_their_datasets_ids_and_boxes(tmp_path):
    coco = json.loads(written(coco_export, [RIDE], tmp_path / "coco.json").read_text(encoding="ascii"))
    assert (coco["images"][0]["id"], coco["images"][0]["file_name"]) == (42, "7.jpg")
    assert coco["categories"] == [{"id": 1, "name": "Bär"}, {"id": 2, "name": "horse"}]
    horse = {
        "id": 2,
        "image_id": 42,
        "category_id": 2,
        "bbox": [100, 150, 300, 225],
        "area": 67500,
        "iscrowd": 0,
    }
    assert coco["annotations"][1:] == [horse]
    (record,) = json.loads(written(visual_genome_export, [RIDE], tmp_path / "vg.json").read_text())
    assert (record["image_id"], record["coco_id"], len(record["relationships"])) == (7, 42, 3)
    horse = {"object_id": 12, "x": 100, "y": 150, "w": 300, "h": 225, "names": ["horse"], "synsets": []}
    assert record["objects"][1] == horse


def test_images_of_different_datasets_are_renumbered_but_keep_their_keys(tmp_path):
    path = written(coco_export, [SceneGraph("vg:42"), SceneGraph("coco:42")], tmp_path / "a.json")
    images = json.loads(path.read_text())["images"]
    assert [(image["id"], image["file_name"]) for image in images] == [(1, "42.jpg"), (2, "000000000042.jpg")]
    assert [graph.image for graph in read(path)[0]] == ["vg:42", "coco:42"]


def test_graphml_keeps_text_numbers_and_parallel_edges(tmp_path):
    parsed = networkx.read_graphml(written(graphml, [RIDE], tmp_path / "a.graphml"))
    (man, bear), (horse, _) = parsed.nodes(data=True)
    assert (bear["label"], bear["image"], bear["x2"], bear["score"]) == ("Bär", "vg:7", 250.0, 0.0)
    assert json.loads(bear["merged_from"])[0]["iou"] == 0.8
    assert list(parsed.edges(data="predicate")) == [(man, horse, predicate) for predicate in PREDICATES]


def test_the_suffix_chooses_the_format_only_where_it_can():
    assert choose_format(Path("a.GraphML.gz"), None) == "graphml"
    assert choose_format(Path("a.json"), None) == choose_format(Path("a"), None) == "native"
    assert choose_format(Path("a.graphml"), "COCO") == "coco"
    with pytest.raises(InputError, match=", ".join(EXPORTERS)):
        choose_format(Path("a"), "yolo")


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path = written(native, [RIDE], tmp_path / "a.jsonl")
    with pytest.raises(KeyError):
        written(graphml, [replace(RIDE, objects=())], path)
    assert read(path)[0] == [RIDE]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("format", ["native", "vg", "coco"])
def test_the_export_command_writes_what_ingest_reads(format, kg, cli, tmp_path):
    kg.write([RIDE], "ride")
    cli("export", "ride", "-o", tmp_path / "out.json", "--format", format)
    cli("ingest", tmp_path, "--source", "copy")
    assert list(map(portable, kg.graphs("copy"))) == [portable(RIDE)]


def test_py2neo_creates_every_predicate_of_a_pair(kg, home):
    py2neo = pytest.importorskip("py2neo")
    from kgctl.server.local import USERNAME, LocalServer

    subgraph = kgctl.to_py2neo(RIDE)
    assert (len(subgraph.nodes), len(subgraph.relationships)) == (3, 5)
    server = LocalServer(home)
    remote = py2neo.Graph(server.start().uri, auth=(USERNAME, server.password))
    transaction = remote.begin()
    transaction.create(subgraph)
    query = (
        "MATCH (:Object {label: 'Bär'})-[r:RELATES]->(:Object {label: 'horse'}) RETURN collect(r.predicate)"
    )
    stored = transaction.evaluate(query)
    remote.rollback(transaction)
    remote.service.connector.close()
    assert sorted(stored) == sorted(PREDICATES)
