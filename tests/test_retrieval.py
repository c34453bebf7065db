"""Export to DGL, training and evaluation, on a real database."""

# ruff: noqa: E402

import json
import statistics

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("dgl")

from msgspec.structs import replace
from PIL import Image
from transformers import ConvNextImageProcessor, ResNetConfig, ResNetModel

from kgctl import InputError, KgctlError, Relation, SceneGraph, SceneObject
from kgctl.models.retrieval import training
from kgctl.models.retrieval.dgl_graphs import read_dgl

# The labels are codes that mean nothing to the text encoder, so only training can tie them to captions.
ANIMALS = {"q1": "dog", "zx": "horse", "k7": "zebra", "vv": "bird"}
PLACES = {"m3": "on a beach", "jj": "in a kitchen", "w0": "in the snow"}
SCENES = [(animal, place) for animal in ANIMALS for place in PLACES]


def split(name):
    return [f"{name}:{number}" for number in range(len(SCENES))]


@pytest.fixture
def zoo(kg):
    """`graphs` has no captions, and `texts` has nothing else."""
    graphs, texts = [], []
    for name, opening in (("train", "a"), ("val", "the"), ("test", "one")):
        for number, (key, (animal, place)) in enumerate(zip(split(name), SCENES, strict=True)):
            objects = (SceneObject("a", animal, (2, 2, 7, 7)), SceneObject("p", place, (0, 0, 10, 10)))
            graphs.append(
                SceneGraph(key, objects=objects, relations=(Relation("a", "in", "p"),) * (number % 2))
            )
            captions = [
                f"{opening} {ANIMALS[animal]} {PLACES[place]}{'.' * n}" for n in range((1, 5, 7)[number % 3])
            ]
            texts.append(SceneGraph(key, captions=tuple(captions)))
    kg.write(graphs, "graphs")
    kg.write(texts, "texts")
    return kg


@pytest.fixture
def lists(tmp_path):
    for name in ("train", "val", "test"):
        (tmp_path / name).write_text("\n".join(split(name)))
    return {name: tmp_path / name for name in ("train", "val", "test")}


def test_export_carries_captions_from_any_source(zoo, cli, lists, tmp_path):
    cli("export", "graphs", "--format", "dgl", "--images", lists["val"], "-o", tmp_path / "val.dgl")
    exported = read_dgl(tmp_path / "val.dgl")
    assert exported.images == sorted(split("val"))
    assert exported.captions[0] == ["the dog on a beach"]
    assert [exported.words[word] for word in exported.graphs[1].ndata["word"]] == ["q1", "jj", "in"]
    assert len(zoo.dgl_graphs("graphs").graphs) == 36


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_training_learns_and_search_serves_what_was_scored(zoo, cli, lists, tmp_path, recipe):
    model = tmp_path / "model.safetensors"
    options = ["--images", lists["train"], "--val", lists["val"], "--recipe", recipe, "--epochs", 25]
    assert (
        "12 images and 52 captions"
        in cli("train", "retrieval", "--source", "graphs", *options, "-o", model).stdout
    )
    zoo.write(list(zoo.graphs("graphs", split("test"))), "gallery")
    (untrained,) = zoo.evaluate_retrieval("gallery")
    (trained,) = zoo.evaluate_retrieval("gallery", model=model)
    assert untrained.mean("image_r1") < 40 < 70 < trained.mean("image_r1")

    pairs = [(text, graph.image) for graph in zoo.graphs("texts", split("test")) for text in graph.captions]
    images = [zoo.search(text, "gallery", model=model, limit=1)[0].image == key for text, key in pairs]
    captions = [zoo.search_captions(key, "gallery", model=model)[0].image == key for key in split("test")]
    assert 100 * statistics.mean(images) == pytest.approx(trained.mean("image_r1"))
    assert 100 * statistics.mean(captions) == pytest.approx(trained.mean("caption_r1"))


def test_an_interrupted_run_resumes_to_the_same_model(zoo, tmp_path, monkeypatch):
    def train(name, seed=1):
        zoo.train_retrieval("graphs", tmp_path / name, images=split("train"), epochs=3, seed=seed)
        return (tmp_path / name).read_bytes()

    whole = train("whole")
    assert train("other", seed=2) != whole
    plan, steps = training._PLANS["default"], []

    def loss(*arguments):
        steps.append(None)
        if len(steps) == 5:  # an epoch has two
            raise KeyboardInterrupt
        return plan.loss(*arguments)

    monkeypatch.setitem(training._PLANS, "default", plan._replace(loss=loss))
    with pytest.raises(KeyboardInterrupt):
        train("broken")
    assert train("broken") == whole
    assert len(steps) == 7


def test_search_never_mixes_two_models(zoo, tmp_path):
    """The file keeps its name, and the vectors change in value and then in width."""
    model, scores = tmp_path / "model", []
    for seed, recipe in ((0, "default"), (1, "default"), (0, "paper"), (0, "default")):
        zoo.train_retrieval("graphs", model, epochs=1, seed=seed, recipe=recipe)
        hits = zoo.search("a dog", "graphs", model=model, limit=99)
        assert len(hits) == 36
        scores.append([hit.score for hit in hits])
    assert scores[0] != pytest.approx(scores[1], abs=1e-4)
    assert scores[0] == pytest.approx(scores[3], abs=1e-6)


def test_eval_ranks_every_source_on_the_same_images(zoo, cli, lists):
    zoo.write(list(zoo.graphs("graphs", split("train") + split("test")[:3])), "few")
    command = ["eval", "retrieval", "--source", "graphs", "--source", "few", "--images", lists["test"]]
    command += ["--train", lists["train"], "--epochs", 2]
    rows = json.loads(cli(*command, "--format", "json").stdout)
    assert [(row["source"], row["images"], row["runs"]) for row in rows] == [
        ("graphs", 12, 3),
        ("few", 12, 3),
    ]
    (score,) = zoo.evaluate_retrieval("graphs", images=split("test"), train=split("train"), epochs=2)
    sums = [sum(run) for run in score.runs]
    assert len(set(sums)) > 1
    assert (rows[0]["rsum"], rows[0]["rsum_sd"]) == pytest.approx(
        (statistics.mean(sums), statistics.stdev(sums))
    )
    assert f"{rows[0]['rsum']:.1f} ± {rows[0]['rsum_sd']:.1f}" in cli(*command).stdout


def test_eval_warns_of_images_that_training_saw(zoo, cli, lists, tmp_path):
    report = zoo.train_retrieval("graphs", tmp_path / "model", val=split("val"), epochs=1)
    assert report.images == 24
    result = cli(
        "eval", "retrieval", "--source", "graphs", "--images", lists["test"], "--model", tmp_path / "model"
    )
    assert "training saw 12 of the 12 images" in result.stderr


def test_a_collapsed_run_is_reported_and_saves_nothing(zoo, tmp_path):
    with pytest.raises(KgctlError, match="collapsed"):
        zoo.train_retrieval("texts", tmp_path / "model", recipe="paper", epochs=1)
    assert not any(tmp_path.iterdir())


def test_bad_requests_are_refused(zoo, tmp_path):
    zoo.write([SceneGraph("uncaptioned")], "bare")
    model = tmp_path / "model"
    model.write_text("not a checkpoint")
    for message, request in {
        "has a caption": lambda: zoo.train_retrieval("bare", model),
        "at least two": lambda: zoo.train_retrieval("graphs", model, images=["train:0"]),
        "no recipe": lambda: zoo.train_retrieval("graphs", model, recipe="best"),
        "is a folder": lambda: zoo.train_retrieval("graphs", tmp_path),
        "need --train": lambda: zoo.evaluate_retrieval("graphs", recipe="paper"),
        "needs --images": lambda: zoo.evaluate_retrieval("graphs", train=split("train")),
        "not a kgctl checkpoint": lambda: zoo.search("a dog", model=model),
    }.items():
        with pytest.raises(InputError, match=message):
            request()
    assert model.read_text() == "not a checkpoint"


def test_the_cnn_row_learns_from_photographs_alone(kg, tmp_path):
    torch.manual_seed(0)
    cnn = tmp_path / "resnet"
    ResNetModel(ResNetConfig(embedding_size=16, hidden_sizes=[64], depths=[1])).save_pretrained(cnn)
    ConvNextImageProcessor(size={"shortest_edge": 16}).save_pretrained(cnn)
    graphs = []
    for colour in ("red", "green", "blue", "yellow", "black", "white"):
        Image.new("RGB", (20, 20), colour).save(path := tmp_path / f"{colour}.png")
        graphs.append(SceneGraph(colour, path=str(path), captions=(f"a {colour} wall",)))
    kg.write(graphs, "walls")
    kg.train_retrieval("walls", tmp_path / "model", cnn=str(cnn), epochs=40)
    assert kg.evaluate_retrieval("walls", model=tmp_path / "model")[0].mean("image_r1") > 80

    for path, message in ((None, "needs photographs"), (str(tmp_path / "gone.png"), "cannot read")):
        kg.write([replace(graphs[0], path=path)], "walls")
        with pytest.raises(InputError, match=message):
            kg.train_retrieval("walls", tmp_path / "model", cnn=str(cnn))
