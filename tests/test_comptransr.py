"""CompTransR learns, and the shipped checkpoint copes with users' graphs."""

import random

import pytest
from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.models.sgg.baseline import label_triples
from kgctl.records import Relation, SceneGraph, SceneObject

pytest.importorskip("torch")

from PIL import Image, ImageDraw

from kgctl.models.checkpoints import SHIPPED_CHECKPOINT
from kgctl.models.comptransr import Ranking, RelationPredictor, train

RIDER = SceneGraph(
    "rider",
    objects=(
        SceneObject("m", "man", (200, 50, 320, 300)),
        SceneObject("h", "horse", (100, 170, 460, 450)),
        SceneObject("c", "hat", (235, 45, 290, 80)),
        SceneObject("b", "bird", (900, 10, 920, 25)),
    ),
)


@pytest.fixture(scope="module")
def shipped():
    return RelationPredictor.load()


def stacked(rng, number):
    """A cup on or under a table, and a lamp that has nothing to do with either."""
    x, predicate = rng.uniform(0, 150), rng.choice(["on", "under"])
    y = 70 if predicate == "on" else 150
    objects = (
        SceneObject("cup", "cup", (x, y, x + 20, y + 30)),
        SceneObject("table", "table", (0, 100, 200, 150)),
        SceneObject("lamp", "lamp", (rng.uniform(0, 100), 0, 120, 60)),
    )
    return SceneGraph(f"toy:{number}", objects=objects, relations=(Relation("cup", predicate, "table"),))


def test_a_tiny_set_is_overfitted_and_so_is_no_relation(tmp_path):
    rng = random.Random(0)
    graphs = [stacked(rng, number) for number in range(12)]
    train(graphs, tmp_path / "model", epochs=25)
    predictor = RelationPredictor.load(tmp_path / "model")
    assert list(map(label_triples, predictor.predict(graphs))) == list(map(label_triples, graphs))
    assert set(predictor.training_images) == {graph.image for graph in graphs}


def test_the_seed_alone_decides_the_file(tmp_path):
    rng = random.Random(0)
    graphs = [stacked(rng, number) for number in range(4)]
    for name, part, seed in (("first", graphs, 0), ("reversed", graphs[::-1], 0), ("other", graphs, 1)):
        train(part, tmp_path / name, epochs=1, seed=seed)
    first, reversed_, other = ((tmp_path / name).read_bytes() for name in ("first", "reversed", "other"))
    assert first == reversed_ != other


def coloured(folder, number):
    """Two squares whose labels and boxes never change. The left one's colour decides the predicate."""
    rng, is_red = random.Random(number), number % 2 == 0
    picture = Image.new("RGB", (200, 100), (rng.randint(200, 255),) * 3)
    strong, weak = rng.randint(170, 255), rng.randint(0, 60)
    ImageDraw.Draw(picture).rectangle(
        (10, 10, 90, 90), (strong, weak, weak) if is_red else (weak, weak, strong)
    )
    ImageDraw.Draw(picture).rectangle((110, 10, 190, 90), (weak, strong, weak))
    picture.save(folder / f"{number}.png")
    objects = (SceneObject("a", "square", (10, 10, 90, 90)), SceneObject("b", "square", (110, 10, 190, 90)))
    relation = Relation("a", "warms" if is_red else "cools", "b")
    return SceneGraph(
        f"toy:{number}", path=str(folder / f"{number}.png"), objects=objects, relations=(relation,)
    )


def test_the_visual_part_solves_what_labels_and_boxes_cannot(tmp_path):
    graphs = [coloured(tmp_path, number) for number in range(14)]
    known, unseen = graphs[:8], graphs[8:]

    def right_answers(visual_model):
        train(known, tmp_path / "model", epochs=30, visual_model=visual_model)
        predicted = RelationPredictor.load(tmp_path / "model").predict(unseen, Ranking(given_pairs=True))
        return sum(
            label_triples(guess) == label_triples(true) for guess, true in zip(predicted, unseen, strict=True)
        )

    assert (right_answers(None), right_answers("facebook/dinov2-small")) == (3, 6)
    with pytest.raises(InputError, match="rider has none"):
        RelationPredictor.load(tmp_path / "model").predict([RIDER])


def test_the_shipped_checkpoint_says_what_a_person_would(shipped):
    assert SHIPPED_CHECKPOINT.stat().st_size < 10_000_000
    assert all(key.startswith(("vg:", "coco:")) for key in shipped.training_images)
    (graph,) = shipped.predict([RIDER])
    assert {frozenset((link.subject, link.object)) for link in graph.relations} == {
        frozenset("mh"),
        frozenset("mc"),
    }
    assert {("man", "ride", "horse"), ("man", "on", "horse")} & set(label_triples(graph))


def test_labels_outside_the_training_set_get_sensible_relations(shipped):
    labels = ("Cowboy", "pony", "straw_hat", "zzz")
    objects = tuple(replace(item, label=label) for item, label in zip(RIDER.objects, labels, strict=True))
    (graph,) = shipped.predict([replace(RIDER, objects=objects)])
    assert {frozenset("mh"), frozenset("mc")} <= {
        frozenset((link.subject, link.object)) for link in graph.relations
    }


def test_predictions_depend_on_neither_the_scale_nor_the_batch(shipped):
    unit = replace(
        RIDER, objects=tuple(replace(o, box=tuple(v / 1000 for v in o.box)) for o in RIDER.objects)
    )
    crowd = SceneGraph(
        "crowd", objects=tuple(SceneObject(str(n), "man", (n, 0, n + 9, 9)) for n in range(70))
    )
    lone, empty = replace(RIDER, objects=RIDER.objects[:1]), SceneGraph("empty")
    (alone,) = shipped.predict([RIDER], Ranking(top=5))
    *others, batched, last = shipped.predict([lone, crowd, empty, unit, empty], Ranking(top=5))
    assert [len(graph.relations) for graph in (*others, last)] == [0, 5, 0, 0]
    assert label_triples(batched) == label_triples(alone)
    assert [r.score for r in batched.relations] == pytest.approx([r.score for r in alone.relations], abs=1e-4)
    assert shipped.predict([lone]) == shipped.predict([lone], Ranking(given_pairs=True)) == [lone]


def test_balance_favours_rare_predicates(shipped):
    counts = dict(zip(shipped.config.predicates, shipped.config.predicate_counts, strict=True))

    def commonness(balance):
        return sum(
            counts[link.predicate] for link in shipped.predict([RIDER], Ranking(balance=balance))[0].relations
        )

    assert commonness(2) < commonness(0)
