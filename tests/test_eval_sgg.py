"""`kgctl eval sgg` and `kgctl train comptransr` on stored sources."""

import json

import pytest

from kgctl import InputError, Relation, SceneGraph, SceneObject
from kgctl.models.sgg.protocol import Protocol


def riding(image, rider="man", predicate="ride", scale=1.0, shift=0, **fields):
    boxes = {rider: (100 + shift, 20, 200 + shift, 200), "horse": (40, 120, 320, 290)}
    return SceneGraph(
        image,
        objects=tuple(
            SceneObject(label, label, tuple(scale * v for v in box)) for label, box in boxes.items()
        ),
        relations=(Relation(rider, predicate, "horse"),),
        **{"width": round(400 * scale), "height": round(300 * scale)} | fields,
    )


@pytest.fixture
def truth(kg):
    kg.write([riding(f"vg:{number}") for number in range(1, 5)], "truth")
    return "truth"


def test_the_table_has_a_baseline_and_states_its_protocol(kg, cli, truth, tmp_path):
    kg.write([riding("vg:1", shift=20), riding("vg:2", "Man", "feed", shift=20)], "guess")
    (tmp_path / "test.txt").write_text("1\n2\n")
    command = ("eval", "sgg", "guess", "--truth", truth, "--images", tmp_path / "test.txt")
    rows = {(row["task"], row["metric"]): row for row in json.loads(cli(*command, "--format", "json").stdout)}
    assert {task for task, _ in rows} == {"phrdet", "sggen", "objects"}
    assert (rows["sggen", "R@50"]["value"], rows["sggen", "R@50"]["baseline"]) == (50, 100)
    assert (rows["objects", "F1"]["value"], rows["objects", "F1"]["baseline"]) == (100, 50)
    printed = cli(*command).stdout
    for line in (
        "2 images with 2 true relations",
        "each image's recall",
        "2 unscored images",
        "overlap: unknown",
    ):
        assert line in printed


def test_other_resolutions_and_keys_are_scored_and_the_rest_are_counted(kg, truth):
    half = riding("a.jpg", scale=0.5, same_as=("vg:1",))
    kg.write([half, riding("vg:3", height=900)], "guess")
    report = kg.evaluate_sgg("guess", truth=truth, images=[1, 3, 4], protocol=Protocol(("predcls",)))
    assert report.figure("predcls", "R@50").value == pytest.approx(100 / 3)
    assert "1 of 3 images have boxes that cannot be compared, and score 0" in report.notes
    assert "1 of 3 images have no predictions, and score 0" in report.notes


def test_boxes_from_0_to_1_can_be_either_side(kg, truth):
    objects = (
        SceneObject("m", "man", (0.25, 0.07, 0.5, 0.67)),
        SceneObject("h", "horse", (0.1, 0.4, 0.8, 0.97)),
    )
    kg.write([SceneGraph("vg:1", (), 1, 1, objects=objects, relations=(Relation("m", "ride", "h"),))], "unit")
    for predicted, true in (("unit", truth), (truth, "unit")):
        assert kg.evaluate_sgg(predicted, truth=true, images=[1]).figure("predcls", "R@50").value == 100


@pytest.mark.parametrize(
    ("rider", "predicate", "found"),
    [("person", "ride", 100), ("men", "is riding", 100), ("woman", "ride", 0), ("entity", "ride", 0)],
)
def test_the_wordnet_rule_accepts_near_hypernyms_but_not_siblings(kg, truth, rider, predicate, found):
    kg.write([riding("vg:1", rider, predicate, shift=20)], "guess")
    exact, wordnet = (
        kg.evaluate_sgg("guess", truth=truth, images=[1], protocol=Protocol(labels=labels))
        for labels in ("exact", "wordnet")
    )
    assert (exact.figure("sggen", "R@50").value, wordnet.figure("sggen", "R@50").value) == (0, found)
    assert wordnet.figure("objects", "mAP@0.5").value == pytest.approx(50 + found / 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name a source to score"),
        ({"predicted": "elsewhere"}, "no picture in common"),
        ({"predicted": "shifted", "protocol": Protocol(("predcls",))}, "need the true objects"),
        ({"predicted": "shifted", "balance": 0.5}, "only to a model"),
    ],
)
def test_a_request_that_would_give_a_misleading_figure_is_refused(kg, truth, options, message):
    kg.write([riding("other.jpg")], "elsewhere")
    kg.write([riding("vg:1", shift=20)], "shifted")
    with pytest.raises(InputError, match=message):
        kg.evaluate_sgg(truth=truth, **options)


def test_a_trained_checkpoint_is_scored_and_its_overlap_reported(kg, cli, truth, tmp_path):
    pytest.importorskip("torch")
    model, train, val = tmp_path / "model.safetensors", tmp_path / "train.txt", tmp_path / "val.txt"
    train.write_text("1\n2\n")
    val.write_text("2\n")
    trained = cli("train", "comptransr", "--source", truth, "--images", train, "--val", val, "-o", model)
    assert "validation loss" in trained.stdout
    report = kg.evaluate_sgg(truth=truth, model=model)
    assert (report.protocol.tasks, report.training_overlap) == (("predicate", "predcls"), 2)
    assert report.figure("predicate", "R@50").value == 100

    kg.write([riding("copy.jpg", same_as=("vg:1",))], "copy")
    assert kg.evaluate_sgg("copy", truth="copy", made_with=model).training_overlap == 1
    assert "is a folder" in cli("train", "comptransr", "--source", truth, "-o", tmp_path, fails=True).stderr


def test_a_generated_source_is_traced_to_the_shipped_checkpoint(kg):
    pytest.importorskip("torch")
    from kgctl.models.checkpoints import SHIPPED_CHECKPOINT, training_images

    kg.write([riding(training_images(SHIPPED_CHECKPOINT)[-1]), riding("mine.jpg")], "boxes")
    kg.generate(source="related", boxes="boxes")
    assert kg.evaluate_sgg("related", truth="boxes").training_overlap == 1
