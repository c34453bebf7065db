"""Each of KB-GAN's modules against a slow, direct reading of its equation."""

from itertools import combinations, permutations

import pytest

torch = pytest.importorskip("torch")

from torch.nn import functional as F  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torchvision.ops import box_iou  # noqa: E402

from kgctl.models.kbgan.facts import FactEncoder, Knowledge, pretrained_words, words_of  # noqa: E402
from kgctl.models.kbgan.heads import RelationHead, all_pairs  # noqa: E402
from kgctl.models.kbgan.knowledge import KnowledgeRefinement  # noqa: E402
from kgctl.models.kbgan.layout import scene_layout  # noqa: E402
from kgctl.models.kbgan.network import Scene  # noqa: E402
from kgctl.models.kbgan.presets import Architecture, Preset  # noqa: E402
from kgctl.models.kbgan.proposals import Proposals  # noqa: E402
from kgctl.models.kbgan.reconstruction import Reconstruction  # noqa: E402
from kgctl.models.kbgan.refinement import InterRefinement  # noqa: E402
from kgctl.models.kbgan.subgraphs import cluster_pairs  # noqa: E402
from kgctl.models.kbgan.supervision import Truth, graph_loss  # noqa: E402

FACTS = {
    "cup": ("cup used for drinking tea", "cup is a container", "cup at location table"),
    "zzz": (),
    "dog": ("dog is a pet",),
}
KNOWLEDGE = Knowledge(FACTS, word_width=5, fact_width=4, memory_width=6)
WIDTH = 8


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def random_proposals(count):
    corners = torch.rand(count, 2) * 60
    return Proposals(torch.cat([corners, corners + 5 + torch.rand(count, 2) * 30], 1), torch.rand(count))


@pytest.mark.parametrize(("count", "threshold"), [(1, 0.5), (2, 0.5), (12, 0.5), (6, 1.0)])
def test_subgraphs_are_greedy_suppression_of_union_boxes(count, threshold):
    boxes, scores = proposals = random_proposals(count)
    found = cluster_pairs(proposals, threshold)
    kept, members = [], set()
    for i, j in sorted(combinations(range(count), 2), key=lambda pair: -scores[pair[0]] * scores[pair[1]]):
        union = torch.cat([boxes[[i, j], :2].amin(0), boxes[[i, j], 2:].amax(0)])
        k = next((k for k, box in enumerate(kept) if box_iou(union[None], box[None]) > threshold), len(kept))
        if k == len(kept):
            kept.append(union)
        members |= {(k, i), (k, j)}
        assert found.of_pair[i, j] == found.of_pair[j, i] == k
    assert found.boxes.tolist() == [box.tolist() for box in kept]
    assert set(map(tuple, found.members.nonzero().tolist())) == members


def test_inter_refinement_is_equations_2_and_3():
    module = InterRefinement(WIDTH)
    members = cluster_pairs(random_proposals(6), 0.5).members
    assert not members.all()
    objects, maps = torch.randn(6, WIDTH), torch.randn(len(members), 4, WIDTH)
    new_objects, new_maps = module(objects, maps, members)

    def attended(query, key, values):
        weights = torch.stack([query @ key(value) * module.scale for value in values]).softmax(0)
        return sum(weight * value for weight, value in zip(weights, values, strict=True))

    for i, vector in enumerate(objects):
        own = [cells.mean(0) for k, cells in enumerate(maps) if members[k, i]]
        message = attended(module.object_query(vector), module.subgraph_key, own)
        assert_close(new_objects[i], vector + module.to_object(message))
    for k, cells in enumerate(maps):
        for place, cell in enumerate(cells):
            message = attended(module.cell_query(cell), module.object_key, objects[members[k]])
            assert_close(new_maps[k, place], cell + module.to_subgraph(message))


def test_a_fact_is_the_last_state_of_a_gru_in_each_direction():
    encoder = FactEncoder(KNOWLEDGE)
    encoded, words = encoder(), words_of(FACTS)
    assert encoded.present.sum(1).tolist() == [3, 0, 1, 0]
    for row, facts in enumerate(FACTS.values()):
        for column, fact in enumerate(facts):
            states, _ = encoder.gru(
                encoder.embedding(torch.tensor([words.index(word) for word in fact.split()]))
            )
            assert_close(
                encoded.vectors[row, column], encoder.project(torch.cat([states[-1, :4], states[0, 4:]]))
            )


@pytest.mark.parametrize("labels", [None, [0, 1, 2, 99, 0]])
def test_knowledge_refinement_is_equations_4_to_12(labels):
    module = KnowledgeRefinement(WIDTH, KNOWLEDGE)
    objects, encoded, memory = torch.randn(5, WIDTH), module.facts(), module.memory
    refined, guess = module(objects, encoded, labels and torch.tensor(labels))
    for vector, label, result in zip(objects, labels or guess.argmax(1).tolist(), refined, strict=True):
        facts = [encoded.vectors[label, k] for k in range({0: 3, 2: 1}.get(label, 0))]
        m = q = memory.question(vector).tanh()
        for _ in range(2):
            z = [torch.cat([f * q, f * m, (f - q).abs(), (f - m).abs()]) for f in facts]
            gates = torch.tensor([memory.attend(row).item() for row in z]).softmax(0)
            e = torch.zeros(6)
            for f, g in zip(facts, gates, strict=True):
                e = g * memory.gru(f, e) + (1 - g) * e
            m = memory.update(torch.cat([m, e, q])).relu()
        assert_close(result, module.combine(torch.cat([vector, m])).relu())
    refined.sum().backward()
    assert all(weight.grad.isfinite().all() for weight in module.parameters() if weight.grad is not None)


def test_the_relation_head_is_equation_13():
    head = RelationHead(Architecture(width=WIDTH, bottleneck=3), predicates=4).eval()
    subgraphs = cluster_pairs(random_proposals(5), 0.5)
    objects, maps = torch.randn(5, WIDTH), torch.randn(len(subgraphs.boxes), 25, WIDTH)
    pairs = all_pairs(5, objects.device)
    assert pairs.tolist() == list(map(list, permutations(range(5), 2)))
    logits = head(objects, maps, pairs, subgraphs.of_pair[pairs[:, 0], pairs[:, 1]])
    bottleneck = torch.cat([head.as_subject.weight, head.as_object.weight, head.context.weight], 1)
    for (i, j), result in zip(pairs, logits, strict=True):
        s = maps[subgraphs.of_pair[i, j]].relu().T.reshape(1, WIDTH, 5, 5)
        convolved = [
            F.conv2d(s, head.kernel(objects[end]).view(WIDTH, 1, 1, 1), groups=WIDTH) for end in (i, j)
        ]
        narrow = F.conv2d(torch.cat([*convolved, s], 1), bottleneck[..., None, None], head.context.bias)
        assert_close(result, head.classify(narrow.permute(0, 2, 3, 1))[0])


def test_the_graph_loss_is_equation_15():
    # The first proposal is a pixel left of object 0, the second is object 1, the third is background.
    proposed = torch.tensor([[0.0, 0, 10, 10], [20, 20, 40, 40], [60, 60, 70, 70]])
    true_boxes = torch.tensor([[1.0, 0, 11, 10], [20, 20, 40, 40]])
    truth = Truth(true_boxes, torch.tensor([2, 1]), torch.tensor([[0, 1, 1], [0, 1, 3]]))
    logits, corrections, pair_logits = torch.randn(3, 3), torch.randn(3, 4), torch.randn(3, 3, 4)

    class Network:
        def relate(self, _, pairs):
            return pair_logits[pairs[:, 0], pairs[:, 1]]

    scene = Scene(None, None, None, logits, corrections, None, [])
    log_p = pair_logits.log_softmax(2)
    predicate = -sum(
        (log_p[i, j, 1] + log_p[i, j, 3]) / 2 if (i, j) == (0, 1) else log_p[i, j, 0]
        for i, j in permutations(range(3), 2)
    )
    label = -sum(logits.log_softmax(1)[i, u] for i, u in enumerate([2, 1, 0]))
    errors = (corrections[:2] - torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 0]])).abs().flatten()
    box = sum(error**2 / 2 if error < 1 else error - 0.5 for error in errors)
    assert_close(
        graph_loss(Network(), scene, proposed, truth, 64), 2 * predicate / 6 + label / 3 + 0.5 * box / 3
    )


def test_the_layout_sums_patches_that_are_warped_into_their_boxes():
    vectors, boxes = torch.randn(4, 3), random_proposals(4).boxes / 90
    centres = (torch.arange(16) + 0.5) / 16
    expected = torch.zeros(3, 16, 16)
    for vector, (x1, y1, x2, y2) in zip(vectors, boxes, strict=True):
        grid = torch.stack(
            torch.meshgrid((centres - x1) / (x2 - x1), (centres - y1) / (y2 - y1), indexing="xy"), 2
        )
        patch = vector.view(1, 3, 1, 1).expand(1, 3, 8, 8)
        expected += F.grid_sample(patch, 2 * grid[None] - 1, align_corners=False)[0]
    assert_close(scene_layout(vectors, boxes, 16), expected)


def test_generator_and_discriminator_each_follow_only_their_own_equation():
    branch = Reconstruction(3, Preset(picture_side=16, layout_width=4, generator_widths=(8, 4)))
    layouts, real = torch.randn(2, 4, 16, 16), torch.rand(2, 3, 16, 16)
    torch.manual_seed(1)
    branch(layouts, real).backward()
    torch.manual_seed(1)
    fake = branch.generator(layouts)
    d_real, d_fake = (branch.discriminator(torch.cat([x, layouts], 1)).sigmoid() for x in (real, fake))
    equation_16 = d_real.log().mean() + (1 - d_fake).log().mean()
    equation_17 = -d_fake.log().mean() + (real - fake).abs().mean()
    for side, loss in ((branch.discriminator, -equation_16), (branch.generator, equation_17)):
        weights = list(side.parameters())
        assert_close([w.grad for w in weights], list(torch.autograd.grad(loss, weights, retain_graph=True)))


def test_word_vectors_come_from_a_glove_file_as_users_save_it(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes(
        b"\xef\xbb\xbfCup 3 4\r\n\r\ncup 1 0\r\nat name@example.org 1 1\r\ndog 0 2\r\nzebra 1 1\r\n"
    )
    vectors = dict(zip(words_of(FACTS), pretrained_words(FACTS, 2, path) / 2**0.5, strict=True))
    assert_close(
        torch.stack([vectors[w] for w in ("cup", "dog", "at")]), torch.tensor([[0.6, 0.8], [0, 1], [0, 0]])
    )
    assert pretrained_words(FACTS, 5, path).shape == (len(vectors), 5)
