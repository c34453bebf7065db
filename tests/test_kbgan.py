"""KB-GAN as a whole, on drawings of coloured shapes."""

import json
import os
import socket
import subprocess
import sys

import pytest
from msgspec.structs import replace

torch = pytest.importorskip("torch")

from PIL import Image, ImageDraw  # noqa: E402

from kgctl.errors import InputError  # noqa: E402
from kgctl.facts import read_facts  # noqa: E402
from kgctl.loaders.glove import read_glove  # noqa: E402
from kgctl.models.checkpoints import load_checkpoint  # noqa: E402
from kgctl.models.comptransr import Ranking, RelationPredictor  # noqa: E402
from kgctl.models.kbgan.examples import Example, without_some_objects  # noqa: E402
from kgctl.models.kbgan.network import Config, KbGan  # noqa: E402
from kgctl.models.kbgan.objectives import Trainee  # noqa: E402
from kgctl.models.kbgan.predictor import KbGanPredictor  # noqa: E402
from kgctl.models.kbgan.presets import PRESETS  # noqa: E402
from kgctl.models.kbgan.reconstruction import Reconstruction  # noqa: E402
from kgctl.models.kbgan.training import train  # noqa: E402
from kgctl.models.training import Schedule, fit  # noqa: E402
from kgctl.records import Relation, SceneGraph, SceneObject  # noqa: E402

SMALL = PRESETS["small"]
TINY = replace(
    SMALL,
    architecture=replace(
        SMALL.architecture, shorter_side=128, proposals=12, width=32, bottleneck=8, dropout=0.0
    ),
    picture_side=16,
    generator_widths=(16, 8),
    generator=Schedule(2, 3, 3e-3),
    rpn=Schedule(2, 3, 3e-3),
    joint=Schedule(2, 3, 3e-3),
)
COLOURS = {"ball": "red", "crate": "blue", "zzz": "yellow"}
SCENES = [
    ({"ball": (20, 10, 70, 55), "crate": (10, 60, 90, 115)}, [("ball", "on", "crate")]),
    ({"crate": (90, 10, 150, 60), "zzz": (80, 65, 140, 115)}, [("zzz", "under", "crate")]),
    (
        {"zzz": (5, 30, 50, 90), "ball": (55, 40, 105, 95), "crate": (110, 20, 155, 100)},
        [("zzz", "near", "ball"), ("crate", "behind", "ball")],
    ),
]
FACTS = [
    *(("RelatedTo", "ball", word, 1.0) for word in "hgfedcb"),
    ("IsA", "ball", "toy", 1.0),
    ("UsedFor", "ball", "playing_games", 3.0),
    ("RelatedTo", "ball", "ball", 9.0),
    ("HasA", "child", "ball", 9.0),
    ("IsA", "crate", "box", 2.0),
]


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawings")
    made = []
    for number, (boxes, triples) in enumerate(SCENES):
        picture = Image.new("RGB", (160, 120), "grey")
        for label, box in boxes.items():
            draw = ImageDraw.Draw(picture)
            (draw.ellipse if label == "ball" else draw.rectangle)(box, COLOURS[label])
        picture.save(path := folder / f"{number}.png")
        objects = tuple(SceneObject(label, label, box) for label, box in boxes.items())
        relations = tuple(Relation(*triple) for triple in triples)
        made.append(SceneGraph(f"toy:{number}", (), 160, 120, str(path), (), objects, relations))
    return made


@pytest.fixture
def glove(tmp_path):
    (path := tmp_path / "glove.txt").write_text("ball 1 0 0\ncrate 0 1 0\ntoy 1 1 0\nbox 0 1 1\n")
    return path


@pytest.fixture
def stored(kg, graphs, tmp_path):
    """The drawings as the source "toy", with a little ConceptNet that is taken out again."""
    rows = [
        f"/a/x\t/r/{kind}\t/c/en/{a}\t/c/en/{b}\t{json.dumps({'weight': w})}\n" for kind, a, b, w in FACTS
    ]
    (tmp_path / "facts.csv").write_text("".join(rows))
    kg.ingest_conceptnet(tmp_path / "facts.csv")
    kg.write(graphs, "toy")
    yield kg
    kg.query(
        "MATCH (t:Term)-[e]->(:Term) WHERE t.text IN ['ball', 'crate', 'child'] DELETE e",
        write=True,
    )
    kg.query("MATCH (fact:Kgctl {name: 'conceptnet'}) DELETE fact", write=True)


def weights(path):
    return load_checkpoint(path, "kbgan", Config).tensors


def test_facts_are_the_heaviest_eight_with_ties_broken_by_relation_and_word(stored, graphs):
    assert read_facts(stored.database, graphs) == {
        "ball": ("ball used for playing games", "ball is a toy", *(f"ball related to {w}" for w in "bcdefg")),
        "crate": ("crate is a box",),
        "zzz": (),
    }


def test_the_whole_model_overfits_on_its_own_proposals(stored, cli, graphs, glove, tmp_path):
    preset = replace(TINY, rpn=Schedule(20, 1, 5e-3), joint=Schedule(90, 1, 3e-3))
    report = stored.train_kbgan("toy", tmp_path / "model", preset=preset, glove=glove)
    assert Image.open(report.sheet).size == (3 * 18 + 2, 3 * 18 + 2)
    assert not any("reconstruction" in name for name in weights(report.checkpoint))

    cli("generate", *(graph.path for graph in graphs), "--ids", "toy", "--model", report.checkpoint)
    assert stored.evaluate_sgg("photos", truth="toy").figure("sggen", "R@50").value > 90
    # So few objects leave R@50 room for every pair, so the best guesses must also be the true ones.
    for graph, (_, triples) in zip(stored.graphs("photos", ["0", "1", "2"]), SCENES, strict=True):
        label = {item.id: item.label for item in graph.objects}
        score = {item.id: item.score for item in graph.objects}
        best = max(graph.relations, key=lambda link: link.score * score[link.subject] * score[link.object])
        assert (label[best.subject], best.predicate, label[best.object]) in [
            triple for _, of_scene in SCENES for triple in of_scene if triple in triples
        ]


def test_a_checkpoint_trained_on_stored_boxes_relates_given_ones(stored, cli, graphs, tmp_path):
    model = tmp_path / "model"
    preset = replace(TINY, joint=Schedule(2, 3, 0.01, sgd=True))
    report = stored.train_kbgan("toy", model, preset=preset, boxes="toy", val=["2"], kb=False, gan=False)
    assert (report.images, report.sheet, list(report.history)) == (2, None, ["joint"])
    assert not any(name.startswith(("knowledge", "proposer")) for name in weights(model))

    unknown = replace(graphs[0].objects[0], label="unicorn")
    own = [
        replace(graphs[0], objects=(unknown, graphs[0].objects[1]), relations=()),
        replace(graphs[1], objects=graphs[1].objects[:1], relations=()),
        replace(graphs[2], path=None),
    ]
    stored.write(own, "own")
    assert "no photograph" in cli("generate", "--boxes", "own", "--model", model).output
    assert [graph.objects for graph in stored.graphs("photos")] == [graph.objects for graph in own[:2]]
    assert [len(graph.relations) for graph in KbGanPredictor.load(model).predict(own[:2])] == [2, 0]
    assert stored.evaluate_sgg(truth="toy", model=model).training_overlap == 3
    refusal = cli("generate", graphs[0].path, "--source", "other", "--model", model, fails=True)
    assert "trained on stored boxes" in refusal.output
    with pytest.raises(InputError, match="cannot start from"):
        stored.train_kbgan("toy", tmp_path / "next", preset=TINY, kb=False, start_from=model)


def test_the_pixel_loss_falls_and_its_gradient_reaches_the_detector(graphs):
    examples = list(map(Example, graphs))
    torch.manual_seed(0)
    config = Config(TINY.architecture, tuple(COLOURS), ("on", "under", "near", "behind"), (1, 1, 1, 1))
    trainee = Trainee(KbGan(config), Reconstruction(3, TINY), 16)

    def pixel_loss():
        real, redrawn, _ = trainee.eval().sheet(examples).split(3)
        return (real - redrawn).abs().mean()

    before = pixel_loss()
    fit(lambda: trainee, examples, Trainee.generator_loss, Schedule(60, 3, 3e-3))
    assert pixel_loss() < 0.7 * before

    def gradients(reconstruction):
        trainee.reconstruction = reconstruction
        torch.manual_seed(0)
        trainee.zero_grad()
        trainee.joint_loss(examples).backward()
        head = trainee.network.object_head
        return [layer.weight.grad.clone() for layer in (trainee.network.neck[0], head.classify, head.regress)]

    for with_branch, without in zip(gradients(trainee.reconstruction), gradients(None), strict=True):
        assert not torch.allclose(with_branch, without)


def test_an_interrupted_training_resumes_to_the_same_weights(graphs, tmp_path, monkeypatch):
    examples = list(map(Example, graphs))
    preset = replace(TINY, joint=Schedule(2, 3, 0.01, sgd=True))
    train(examples, tmp_path / "whole", preset)
    joint_loss, steps = Trainee.joint_loss, []

    def interrupted(trainee, batch):
        steps.append(batch)
        if len(steps) == 2:
            raise KeyboardInterrupt
        return joint_loss(trainee, batch)

    monkeypatch.setattr(Trainee, "joint_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(examples, tmp_path / "broken", preset)
    monkeypatch.setattr(Trainee, "rpn_loss", None)
    train(examples, tmp_path / "broken", preset)
    assert len(steps) == 3
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "whole"))
    assert not list(tmp_path.glob("*.resume"))


def torchrun(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    loopback = socket.if_indextoname(1)
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": loopback}
    command = [sys.executable, "-m", *launcher, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


# Runs the command, but reports what each process saw and the weights that it ended with.
WATCHED = """
import json, os, pathlib, sys
from kgctl.cli import main
from kgctl.models.kbgan.objectives import Trainee

joint_loss, seen = Trainee.joint_loss, {}

def watched(trainee, batch):
    seen.update(trainee=trainee, images=[example.graph.image for example in batch])
    return joint_loss(trainee, batch)

Trainee.joint_loss = watched
main(sys.argv[1:], standalone_mode=False)
sums = [weight.sum().item() for weight in seen["trainee"].parameters()]
pathlib.Path(__file__).with_name(os.environ["RANK"]).write_text(json.dumps([seen["images"], sums]))
"""


def test_two_processes_share_the_pictures_and_end_with_one_model(stored, glove, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED)
    options = [
        "--source",
        "toy",
        "--preset",
        "small",
        "--epochs",
        1,
        "--glove",
        glove,
        "-o",
        tmp_path / "model",
    ]
    assert torchrun(tmp_path / "watched.py", "train", "kbgan", *options).count("Trained on 3 pictures") == 1
    (first_images, first), (second_images, second) = (
        json.loads((tmp_path / rank).read_text()) for rank in "01"
    )
    assert len(first_images) == len(second_images) == 2
    assert len({*first_images, *second_images}) == 3
    assert first == second
    assert any(name.startswith("knowledge") for name in weights(tmp_path / "model"))


def test_the_predicate_model_takes_facts_and_labels_without_any(stored, graphs, tmp_path):
    stored.train_comptransr("toy", tmp_path / "model", facts=True, epochs=2)
    predictor = RelationPredictor.load(tmp_path / "model")
    assert predictor.config.knowledge.facts["crate"] == ("crate is a box",)
    strange = replace(graphs[0], objects=tuple(replace(o, label=f"a{o.label}") for o in graphs[0].objects))
    alone = predictor.predict([graphs[1]], Ranking())
    # Labels that came earlier must not shift which facts a label gets.
    other, after = RelationPredictor.load(tmp_path / "model").predict([strange, graphs[1]], Ranking())
    assert len(other.relations) == 2
    assert [link.score for link in after.relations] == pytest.approx(
        [r.score for r in alone[0].relations], rel=1e-4
    )


def test_dropping_objects_takes_their_relations_too():
    objects = tuple(SceneObject(str(n), "x", (0, 0, 1, 1)) for n in range(1000))
    graph = SceneGraph(
        "a", objects=objects, relations=tuple(Relation(str(n), "on", str(n + 1)) for n in range(999))
    )
    thinned = without_some_objects(graph, 0.2, seed=0)
    kept = {int(item.id) for item in thinned.objects}
    assert 760 < len(kept) < 840
    assert [int(link.subject) for link in thinned.relations] == [n for n in sorted(kept) if n + 1 in kept]
    assert thinned == without_some_objects(graph, 0.2, seed=0) != without_some_objects(graph, 0.2, seed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--source", "blind"], "has objects and a photograph"),
        (["--source", "toy", "--drop-objects", "20"], "less than 1"),
        (["--source", "toy", "--no-kb", "--glove", "x"], "does not go with --no-kb"),
        (["--source", "toy", "--no-kb", "--backbone", "nonsense"], "cannot load the timm backbone"),
    ],
)
def test_bad_options_are_one_line(kg, cli, graphs, tmp_path, options, message):
    kg.write(graphs, "toy")
    kg.write([replace(graph, path=None) for graph in graphs], "blind")
    assert message in cli("train", "kbgan", "-o", tmp_path / "model", *options, fails=True).output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [("cup 1 2\ndog 1 2 3\n", "line 2"), ("cup 1 nan\n", "line 1"), ("{}", "GloVe's text")],
)
def test_a_bad_glove_file_is_refused(tmp_path, text, message):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_glove(tmp_path / "glove.txt", ["cup", "dog"])
