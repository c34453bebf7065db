"""Alignment in the database: provenance, staleness, reports and scoring."""

import json

import pytest
from builders import groups, picture, snapshot, thing

from kgctl import InputError

FAR = (300, 300, 400, 400)


@pytest.fixture
def two_sources(kg):
    kg.write(
        [
            picture(thing("woman"), thing("shirt"), image="vg:1", same_as=("coco:9",)),
            picture(thing("cat"), image="vg:2", same_as=("coco:8",)),
            picture(thing("tree"), thing("tree", id="again"), image="vg:3"),
        ],
        "vg",
    )
    kg.write(
        [
            picture(thing("person"), thing("zzz", FAR), image="coco:9", captions=("A woman.",)),
            picture(thing("dog"), image="coco:8"),
        ],
        "coco",
    )


def states(kg):
    return {row["name"]: row["state"] for row in kg.sources()}


def links(kg, source):
    query = (
        "MATCH (m:Object {source: $s})-[:MERGED_FROM]->(o) RETURN m.label AS m, o.label AS o ORDER BY m, o"
    )
    return [(row["m"], row["o"]) for row in kg.query(query, {"s": source})]


def test_align_merges_shared_images_copies_the_rest_and_reports(kg, cli, two_sources):
    inputs = list(kg.graphs("vg")), list(kg.graphs("coco"))
    printed = cli("align", "vg", "coco", "--name", "merged").stdout
    first, second, third = kg.graphs("merged")
    assert groups(first) == [["coco:person", "vg:woman"], ["coco:zzz"], ["vg:shirt"]]
    assert (first.image_keys, first.captions) == (("vg:1", "coco:9"), ("A woman.",))
    assert groups(second) == [["coco:dog"], ["vg:cat"]]
    assert [item.id for item in third.objects] == ["tree", "again"]
    assert ("woman", "person") in links(kg, "merged")
    assert (list(kg.graphs("vg")), list(kg.graphs("coco"))) == inputs
    for phrase in "2 shared", "8 objects became 7", "person/woman 1", "cat/dog 1", "it lacks zzz":
        assert phrase in printed


def test_a_changed_input_makes_alignments_stale_and_only_its_images_are_redone(kg, cli, two_sources):
    kg.align(["vg", "coco"], "merged")
    kg.align(["merged", "coco"], "again")
    before = snapshot(kg)
    assert kg.align(["vg", "coco"], "merged").redone_images == 0
    kg.write([picture(thing("dog"), image="coco:8")], "coco")
    assert snapshot(kg) == before

    kg.write([picture(thing("kitten"), image="coco:8")], "coco")
    assert states(kg) == {"vg": "complete", "coco": "complete", "merged": "stale", "again": "stale"}
    assert "'merged' is stale" in cli("stats", "merged").stderr
    assert kg.align(["vg", "coco"], "merged").redone_images == 1
    assert ("kitten", "cat") in links(kg, "merged")
    assert (states(kg)["merged"], states(kg)["again"]) == ("complete", "stale")


def test_provenance_outlives_its_inputs_and_is_linked_again_when_they_return(kg, two_sources):
    kg.align(["vg", "coco"], "merged")
    merged, coco, before = list(kg.graphs("merged")), list(kg.graphs("coco")), snapshot(kg)
    kg.drop("coco")
    assert (states(kg)["merged"], list(kg.graphs("merged"))) == ("stale", merged)
    assert ("woman", "person") not in links(kg, "merged")
    kg.write(coco, "coco")
    assert kg.align(["vg", "coco"], "merged").redone_images == 2
    assert snapshot(kg) == before


def test_an_exported_alignment_comes_back_with_its_provenance(kg, two_sources, tmp_path):
    kg.align(["vg", "coco"], "merged")
    kg.export("merged", tmp_path / "merged.jsonl.gz")
    kg.ingest(tmp_path / "merged.jsonl.gz", "copy")
    assert list(kg.graphs("copy")) == list(kg.graphs("merged"))
    assert links(kg, "copy") == links(kg, "merged")


def test_other_options_or_images_replace_the_earlier_alignment(kg, cli, two_sources, tmp_path):
    kg.align(["vg", "coco"], "merged")
    (tmp_path / "split.txt").write_text("1\r\n\r\n", encoding="utf-8-sig")
    cli("align", "vg", "coco", "--name", "merged", "--rule", "none", "--images", tmp_path / "split.txt")
    assert [(graph.image, len(graph.objects)) for graph in kg.graphs("merged")] == [("vg:1", 4)]


def test_graphs_that_cannot_be_compared_are_counted(kg):
    kg.write(
        [picture(thing("dog"), image="1", size=None, same_as=("one",)), picture(thing("dog"), image="2")], "a"
    )
    kg.write([picture(thing("dog"), image="one"), picture(thing("dog"), image="2", size=(640, 200))], "b")
    for _ in range(2):
        report = kg.align(["a", "b"], "merged")
        assert (report.unknown_size, report.other_aspect, report.objects) == (["1"], ["2"], 4)
    assert kg.stats(["merged"])[0]["images"] == 2


def test_sources_with_no_image_in_common_get_a_hint(kg, cli):
    kg.write([picture(thing("dog"), image="vg:42")], "a")
    kg.write([picture(thing("dog"), image="coco:42")], "b")
    assert "--ids" in cli("align", "a", "b", "--name", "merged", fails=True).stderr
    assert "merged" not in states(kg)


def test_bad_requests_change_nothing(kg, two_sources):
    kg.align(["vg", "coco"], "merged")
    kg.align(["merged", "coco"], "again")
    kg.write([picture()], "mine")
    before = snapshot(kg)
    for sources, name, options, message in [
        (["vg"], "x", {}, "two or more"),
        (["vg", "vg"], "x", {}, "two or more"),
        (["vg", "cocoa"], "x", {}, "did you mean 'coco'"),
        (["vg", "coco"], "mine", {}, "holds ingested graphs"),
        (["vg", "again"], "merged", {}, "built from itself"),
        (["vg", "coco"], "x", {"prefer": "mine"}, "not among"),
        (["vg", "coco"], "x", {"iou": 30}, "from 0 to below 1"),
        (["vg", "coco"], "x", {"images": ["77"]}, "none of the listed"),
    ]:
        with pytest.raises(InputError, match=message):
            kg.align(sources, name, **options)
    with pytest.raises(InputError, match="is an alignment"):
        kg.write([picture()], "merged")
    assert snapshot(kg) == before


@pytest.mark.parametrize("columns", ["vg_object_id\tcoco_annotation_id", "left_id\tright_id"])
def test_an_alignment_is_scored_against_judged_pairs(kg, cli, two_sources, tmp_path, columns):
    rows = ["1 woman person same", "1 shirt person different", "2 cat dog same", "2 cat gone same"]
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("\n".join([f"image_id {columns} verdict", *rows]).replace(" ", "\t"))
    kg.align(["vg", "coco"], "merged")
    [score] = json.loads(cli("eval", "alignment", "merged", "--pairs", pairs, "--format", "json").stdout)
    assert (score["precision"], score["recall"], score["f1"], score["absent"]) == (1, 1 / 3, 0.5, 1)
    assert kg.evaluate_alignment("merged", pairs, images=[1]).f1 == 1
    kg.write([picture(thing("hat", FAR), image="vg:1")], "third")
    kg.align(["merged", "third"], "nested")
    assert kg.evaluate_alignment("nested", pairs).f1 == 0.5
    with pytest.raises(InputError, match="none of the judged pairs"):
        kg.evaluate_alignment("vg", pairs)
