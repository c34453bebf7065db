"""The scene-graph metrics, on graphs small enough to score by eye and against sgbench."""

import operator
import random
from math import inf

import numpy as np
import pytest

from kgctl.errors import InputError
from kgctl.models.sgg.baseline import LabelCounts, label_triples
from kgctl.models.sgg.detection import detection_scores
from kgctl.models.sgg.matching import relation_ranks
from kgctl.models.sgg.protocol import Protocol
from kgctl.models.sgg.scoring import Scorer
from kgctl.records import Relation, SceneGraph, SceneObject

MAN, HORSE, HAT = ("man", (0, 0, 100, 100)), ("horse", (0, 100, 100, 200)), ("hat", (40, 0, 60, 20))


def graph(objects, *relations):
    return SceneGraph(
        "picture",
        objects=tuple(SceneObject(str(position), *item) for position, item in enumerate(objects)),
        relations=tuple(Relation(str(s), predicate, str(o), *score) for s, predicate, o, *score in relations),
    )


def ranks(predicted, truth, task="sggen", per_pair=1, top=100):
    return relation_ranks(predicted, truth, task, operator.eq, per_pair, top).tolist()


def figures(predicted, truths, training=(), **protocol):
    scorer = Scorer(truths, Protocol(**protocol), operator.eq, LabelCounts(training))
    return {row.metric: row for row in scorer.relations(predicted, "sggen")}


def test_an_image_without_predictions_scores_zero():
    one = graph([MAN, HORSE], (0, "ride", 1))
    nine = graph([MAN, HORSE], *((0, f"predicate {n}", 1) for n in range(9)))
    assert figures([one, graph([])], [one, nine], average="pooled")["R@50"].value == pytest.approx(10)
    assert figures([one, graph([])], [one, nine])["R@50"].value == 50
    assert figures([one, graph([])], [one, nine])["mR@50"].value == 10


def test_guesses_are_ranked_by_all_three_scores():
    truth = graph([MAN, HORSE, HAT], (0, "ride", 1), (0, "wear", 2))
    guesses = (0, "wear", 2, 0.9), (0, "ride", 1, 0.5)
    assert ranks(graph([MAN, HORSE, HAT], *guesses), truth) == [2, 1]
    assert ranks(graph([MAN, HORSE, (*HAT, 0.1)], *guesses), truth) == [1, 2]
    assert ranks(graph([MAN, HORSE, HAT], *guesses), truth, top=1) == [inf, 1]


def test_a_pair_gets_only_as_many_predicates_as_allowed():
    truth = graph([MAN, HORSE], (0, "ride", 1))
    predicted = graph([MAN, HORSE], (0, "ride", 1, 0.4), (0, "on", 1, 0.6))
    assert (ranks(predicted, truth), ranks(predicted, truth, per_pair=2)) == ([inf], [2])


def test_one_guess_finds_one_truth_and_takes_the_closest():
    truth = graph([("man", (0, 0, 100, 80)), MAN, HORSE], (0, "ride", 2), (1, "ride", 2))
    assert ranks(graph([MAN, HORSE], (0, "ride", 1)), truth) == [inf, 1]


@pytest.mark.parametrize(
    ("hat", "sggen", "phrdet"),
    [(("hat", (40, 0, 60, 10)), 1, 1), (("hat", (40, 0, 60, 9)), inf, 1), (("cap", HAT[1]), inf, inf)],
)
def test_phrase_detection_needs_only_the_enclosing_box(hat, sggen, phrdet):
    truth, predicted = graph([MAN, HAT], (0, "wear", 1)), graph([MAN, hat], (0, "wear", 1))
    assert (ranks(predicted, truth), ranks(predicted, truth, "phrdet")) == ([sggen], [phrdet])


def test_predicate_detection_spends_no_guess_on_an_unrelated_pair():
    truth = graph([MAN, HORSE, HAT], (0, "ride", 1))
    predicted = graph([HAT, HORSE, MAN], (0, "on", 1, 0.9), (2, "ride", 1, 0.1))
    assert (ranks(predicted, truth, "predcls"), ranks(predicted, truth, "predicate")) == ([2], [1])


def test_zero_shot_recall_counts_only_triples_that_training_lacks():
    truth = graph([MAN, HORSE, HAT], (0, "ride", 1), (1, "wear", 2))
    training = [graph([MAN, HORSE, HAT], (0, "ride", 1), (0, "wear", 2))]
    rows = figures([graph([MAN, HORSE, HAT], (1, "wear", 2))], [truth], training)
    assert (rows["R@50"].value, rows["zR@50"].value) == (50, 100)
    assert figures([truth], [truth])["zR@50"][2:] == (None, None)


def test_the_baseline_weighs_a_count_by_how_often_the_labels_meet():
    seen = [graph([MAN, HORSE], (0, "ride", 1))] * 3 + [graph([MAN, HORSE], (0, "feed", 1))]
    seen += [graph([MAN, HORSE])] * 20 + [graph([MAN, HAT], (0, "wear", 1))] * 2
    scene = graph([MAN, HORSE, HAT, ("zebra", (0, 0, 9, 9))], (3, "unknown", 2))
    (free,) = LabelCounts(seen).relate([scene], top=20, per_pair=1, given_pairs=False)
    (given,) = LabelCounts(seen).relate([scene], top=20, per_pair=2, given_pairs=True)
    assert label_triples(free)[:2] == [("man", "wear", "hat"), ("man", "ride", "horse")]
    assert label_triples(given) == [("zebra", "ride", "hat"), ("zebra", "wear", "hat")]


def test_detection_scores_punish_a_duplicate_and_a_confident_miss():
    predicted = graph([("man", (500, 500, 600, 600), 0.9), (*MAN, 0.8), (*MAN, 0.7), (*HORSE, 0.6)])
    scores = detection_scores([(predicted, graph([MAN, HORSE]))], operator.eq)
    assert scores == pytest.approx({"precision": 50, "recall": 100, "F1": 200 / 3, "mAP@0.5": 75, "mAP": 75})
    assert set(detection_scores([(graph([]), graph([MAN]))], operator.eq).values()) == {0}


@pytest.mark.parametrize(
    "options", [{"at": (0,)}, {"per_pair": 0}, {"tasks": ("sgcls",)}, {"average": "macro"}]
)
def test_a_senseless_protocol_is_refused(options):
    with pytest.raises(InputError):
        Protocol(**options)


def random_pair(rng):
    """True boxes lie apart, which is where sgbench's matching by object and ours by relation coincide."""
    true = [(rng.choice("ab"), (200 * n, 0, 200 * n + 100, 100)) for n in range(rng.randint(2, 4))]
    found = []
    for label, (x1, y1, x2, y2) in rng.choices(true, k=6):
        shift = rng.uniform(0, 45)
        found.append((rng.choice([label] * 5 + ["c"]), (x1 + shift, y1, x2 + shift, y2)))

    def triples(objects, count):
        everything = [
            (s, p, o) for s in range(len(objects)) for p in "012" for o in range(len(objects)) if s != o
        ]
        return rng.sample(everything, count)

    scored = [(*triple, 1 / rank) for rank, triple in enumerate(triples(found, 60), 1)]
    return graph(found, *scored), graph(true, *triples(true, rng.randint(1, 6)))


@pytest.mark.parametrize("k", [5, 20, 50])
def test_recall_and_mean_recall_agree_with_sgbench(k):
    match, metrics = pytest.importorskip("sgbench.match"), pytest.importorskip("sgbench.metrics")

    def arrays(scene):
        triples = [(int(link.subject), int(link.object), int(link.predicate)) for link in scene.relations]
        boxes, labels = zip(*((item.box, ord(item.label)) for item in scene.objects), strict=True)
        return np.array(boxes, float), np.array(labels), np.array(triples)

    rng = random.Random(0)
    predicted, truths = zip(*(random_pair(rng) for _ in range(100)), strict=True)
    recalls, by_predicate = [], []
    for guess, truth in zip(predicted, truths, strict=True):
        (boxes, labels, triples), (true_boxes, true_labels, true_triples) = arrays(guess), arrays(truth)
        matched = match.remap_triplets(match.match_boxes(true_boxes, boxes, true_labels, labels), triples)
        recalls.append(metrics.recall(k, False, true_triples, matched, 3))
        by_predicate.append(metrics.recall(k, True, true_triples, matched, 3))
    ours = figures(predicted, truths, at=(k,), per_pair=3)
    assert 0 < ours[f"R@{k}"].value < 100
    assert ours[f"R@{k}"].value == pytest.approx(100 * np.mean(recalls))
    assert ours[f"mR@{k}"].value == pytest.approx(100 * np.nanmean(by_predicate, 0).mean())
