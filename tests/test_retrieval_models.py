"""The retrieval models on records alone."""

# ruff: noqa: E402

import random

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("dgl")

import dgl

from kgctl.errors import InputError
from kgctl.models.retrieval import metrics
from kgctl.models.retrieval.dgl_graphs import Kind, read_dgl, to_dgl
from kgctl.models.retrieval.graph_networks import GatedGcn, GraphInputs, PaperGcn
from kgctl.models.retrieval.joint import discount_hubs
from kgctl.models.retrieval.losses import MARGIN, TEMPERATURE, contrastive, max_of_hinges
from kgctl.records import Origin, Relation, SceneGraph, SceneObject

ORIGINS = tuple(Origin(source, "1", "man", 1.0, "same label") for source in ("vg", "vg", "coco"))
MAN = SceneObject("m", "Man", (0, 0, 50, 100), 0.5, ("tall",), (), ("person",), ORIGINS)
HORSE = SceneObject("h", "horse", (40, 50, 200, 80))
RIDING = Relation("m", "riding", "h")
NORMAL = SceneGraph(
    "a", width=200, height=100, captions=("A rider.",), objects=(MAN, HORSE), relations=(RIDING,)
)
LAST_ISOLATED = SceneGraph(
    "b",
    objects=(HORSE, SceneObject("m", "man", (1, 1, 9, 9)), SceneObject("t", "tree", (0, 0, 5, 5))),
    relations=(RIDING,),
)
EDGELESS = SceneGraph("c", objects=(HORSE,))
EMPTY = SceneGraph("d")
AWKWARD = [NORMAL, LAST_ISOLATED, EDGELESS, EMPTY]


class RandomWords:
    def encode(self, texts):
        rows = [[random.Random(f"{text}{i}").gauss(0, 0.3) for i in range(8)] for text in texts]
        return torch.tensor(rows).view(len(texts), 8)


def test_objects_attributes_and_predicates_become_nodes():
    converted = to_dgl([NORMAL])
    (graph,) = converted.graphs
    words = [converted.words[word] for word in graph.ndata["word"]]
    assert words == ["man", "horse", "tall", "person", "riding"]
    assert graph.ndata["kind"].tolist() == [
        Kind.OBJECT,
        Kind.OBJECT,
        Kind.ATTRIBUTE,
        Kind.OTHER_LABEL,
        Kind.PREDICATE,
    ]
    edges = {(words[tail], words[head]) for tail, head in zip(*graph.edges(), strict=True)}
    assert edges == {("tall", "man"), ("person", "man"), ("man", "riding"), ("riding", "horse")}
    assert graph.ndata["box"][[0, 2, 4]].tolist() == [[0, 0, 0.25, 1], [0, 0, 0.25, 1], [0, 0, 1, 1]]
    assert graph.ndata["score"][:2].tolist() == [0.5, 1]
    assert graph.ndata["sources"][:2].tolist() == [2, 1]


def test_a_dgl_file_round_trips_and_opens_in_plain_dgl(tmp_path):
    path = tmp_path / "graphs.dgl"
    written = to_dgl(AWKWARD)
    written.save(path)
    read = read_dgl(path)
    assert read[1:] == written[1:]
    assert [graph.num_nodes() for graph in dgl.load_graphs(str(path))[0]] == [5, 4, 1, 0]
    assert dgl.batch(read.graphs).ndata["box"].equal(dgl.batch(written.graphs).ndata["box"])


def test_bad_dgl_paths_are_one_line_errors(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        to_dgl(AWKWARD).save(tmp_path / "absent" / "graphs.dgl")
    (tmp_path / "notes.txt").write_text("These are not graphs, whatever else they may be.")
    for name in ("notes.txt", "absent.dgl"):
        with pytest.raises(InputError, match="not a DGL file"):
            read_dgl(tmp_path / name)


@pytest.mark.parametrize("network", [PaperGcn, GatedGcn])
def test_edgeless_and_empty_graphs_embed_as_they_do_alone(network):
    model = network(8).eval()
    together = model(GraphInputs(AWKWARD, RandomWords())(range(4)))
    alone = torch.cat([model(GraphInputs([graph], RandomWords())([0])) for graph in AWKWARD])
    assert together.shape == (4, 8)
    assert together.isfinite().all()
    torch.testing.assert_close(together, alone)
    together.sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_the_default_network_tells_subject_from_object():
    swapped = SceneGraph(
        "a", width=200, height=100, objects=(MAN, HORSE), relations=(Relation("h", "riding", "m"),)
    )
    first, second = GatedGcn(8).eval()(GraphInputs([NORMAL, swapped], RandomWords())([0, 1]))
    assert not torch.allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("loss", [max_of_hinges, contrastive])
def test_a_second_caption_or_graph_of_a_photograph_is_no_negative(loss):
    matches = torch.tensor([0, 1, 2, 2])[:, None] == torch.tensor([0] + [1] * 5 + [2] * 7)
    assert loss(matches * 2.0 - 1, matches) < 1e-6
    assert loss(1 - matches * 2.0, matches) > 4


def test_losses_against_values_worked_by_hand():
    scores, matches = torch.tensor([[0.5, 0.4], [0.1, 0.3]]), torch.eye(2, dtype=torch.bool)
    assert max_of_hinges(scores, matches).item() == pytest.approx((0.1 + 0.3) / 2)
    assert max_of_hinges(torch.ones(2, 2), matches).item() == pytest.approx(2 * MARGIN)
    both = [torch.nn.functional.cross_entropy(s / TEMPERATURE, torch.arange(2)) for s in (scores, scores.T)]
    torch.testing.assert_close(contrastive(scores, matches), sum(both))


def test_a_constant_encoder_has_no_hits():
    owners = torch.arange(20)
    assert metrics.recalls(torch.ones(20, 3), owners, torch.ones(100, 3), owners.repeat(5)).rsum == 0


@pytest.mark.parametrize("seed", range(5))
def test_recalls_agree_with_sorting_in_which_ties_lose(seed, monkeypatch):
    monkeypatch.setattr(metrics, "_SCORES_AT_ONCE", 200)
    torch.manual_seed(seed)
    image_owners = [*range(15), 3, 3]
    caption_owners = [owner for owner in range(15) for _ in range((1, 5, 7)[owner % 3])]
    images, captions = (torch.randint(-2, 3, (len(o), 4)).float() for o in (image_owners, caption_owners))
    rows = [
        (images[torch.tensor(image_owners) == owner] @ captions.T).amax(0).tolist() for owner in range(15)
    ]

    def first_hit(scores, owners, wanted):
        return [
            right for _, right in sorted((-s, o == wanted) for s, o in zip(scores, owners, strict=True))
        ].index(True)

    by_image = [first_hit(row, caption_owners, owner) for owner, row in enumerate(rows)]
    by_caption = [
        first_hit([row[j] for row in rows], range(15), owner) for j, owner in enumerate(caption_owners)
    ]
    expected = [
        100 * sum(r < k for r in ranks) / len(ranks) for ranks in (by_image, by_caption) for k in (1, 5, 10)
    ]
    found = metrics.recalls(images, torch.tensor(image_owners), captions, torch.tensor(caption_owners))
    assert found == pytest.approx(expected)


def test_the_hub_correction_is_an_inner_product_of_unit_vectors():
    torch.manual_seed(0)
    images, captions, image_bank, caption_bank = torch.nn.functional.normalize(torch.randn(4, 6, 5), dim=2)
    left, right = discount_hubs(images, caption_bank, "image"), discount_hubs(captions, image_bank, "caption")

    def popularity(vectors, bank):
        return (vectors @ bank.T / TEMPERATURE).exp().mean(1).log() * TEMPERATURE

    expected = (
        images @ captions.T - popularity(images, caption_bank)[:, None] - popularity(captions, image_bank)
    )
    torch.testing.assert_close(left @ right.T * 3, expected)
    torch.testing.assert_close(torch.cat([left, right]).norm(dim=1), torch.ones(12))
