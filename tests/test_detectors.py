"""The real networks, on drawn pictures."""

import random

import pytest
from PIL import Image, ImageDraw

from kgctl import InputError, SceneGraph, SceneObject

torch = pytest.importorskip("torch")

from transformers import AutoProcessor, DetrForObjectDetection, DetrImageProcessor  # noqa: E402

from kgctl.models.bottom_up.built_in import built_in  # noqa: E402
from kgctl.models.bottom_up.head import HeadConfig  # noqa: E402
from kgctl.models.bottom_up.training import Examples, train_head  # noqa: E402
from kgctl.models.bottom_up.zero_shot import ZeroShotAttributes  # noqa: E402
from kgctl.models.checkpoints import load_checkpoint  # noqa: E402
from kgctl.models.detection import detr, owlvit  # noqa: E402
from kgctl.models.detection.interface import Picture  # noqa: E402
from kgctl.models.detection.selection import Limits, corner_boxes, select_objects  # noqa: E402
from kgctl.models.training import Schedule  # noqa: E402

COLOURS = ("red", "green", "blue")


def draw_shapes(seed, grid=4, colours=COLOURS):
    """A picture of coloured circles and squares, and their true objects."""
    chance = random.Random(seed)
    image = Image.new("RGB", (640, 480), "white")
    draw, objects = ImageDraw.Draw(image), []
    for cell in range(grid * grid):
        side = chance.uniform(0.55, 0.75) * 480 / grid
        x, y = (cell % grid + chance.uniform(0.1, 0.3)) * 640 / grid, (cell // grid + 0.15) * 480 / grid
        shape, colour = chance.choice(("circle", "square")), chance.choice(colours)
        (draw.ellipse if shape == "circle" else draw.rectangle)(box := (x, y, x + side, y + side), colour)
        objects.append(SceneObject(str(cell), shape, box, attributes=(colour,)))
    return image, tuple(objects)


def as_picture(image):
    return Picture(SceneGraph("drawn", (), *image.size), image)


@pytest.fixture(scope="module")
def owl():
    return owlvit.OwlVit()


@pytest.fixture
def backbone_passes(monkeypatch):
    """The keys of the pictures that OWL-ViT's backbone was run on."""
    keys, encode = [], owlvit.OwlVit._encode_pictures

    def counted(self, pictures):
        keys.extend(picture.graph.image for picture in pictures)
        return encode(self, pictures)

    monkeypatch.setattr(owlvit.OwlVit, "_encode_pictures", counted)
    return keys


def test_split_owlvit_agrees_with_the_plain_model(owl):
    image, texts = draw_shapes(0, 2)[0], ["circle", "a large red square"]
    with torch.no_grad():
        inputs = AutoProcessor.from_pretrained(owlvit.PRETRAINED)(
            text=[texts], images=image, return_tensors="pt"
        )
        plain = owl._model(**inputs.to(owl._model.device))
    (regions,) = owl.regions([as_picture(image)])
    scores = regions.logits(owl.encode_prompts(texts, ["{}"])).sigmoid()
    assert torch.allclose(scores, plain.logits[0].sigmoid().cpu(), atol=0.02)
    best = scores.argmax(dim=0)
    assert torch.allclose(regions.boxes[best], corner_boxes(plain.pred_boxes[0].cpu())[best], atol=0.005)


def test_folded_and_batched_detr_agrees_with_the_plain_model():
    image = Image.new("RGB", (640, 480), "skyblue")
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((320, 200, 150), 8, fill="red", outline="white", width=6)
    draw.text((320, 200), "STOP", "white", font_size=96, anchor="mm")
    processor = DetrImageProcessor(do_resize=False)
    with torch.no_grad():
        plain = DetrForObjectDetection.from_pretrained(detr.PRETRAINED)(
            **processor(image, return_tensors="pt")
        )
    (expected,) = processor.post_process_object_detection(plain, 0.9, [(480, 640)])

    pictures = [as_picture(Image.new("RGB", (30, 3000), "white")), as_picture(image)]
    nothing, (found,) = detr.DetrDetector(Limits(0.9, 10, 10)).detect(pictures)

    assert (nothing, found.label) == ((), "stop sign")
    assert found.box == pytest.approx(expected["boxes"][0].tolist(), abs=1)


def test_selection_drops_repeats_but_keeps_a_child_before_an_adult():
    rows = [
        ((0.1, 0.1, 0.5, 0.9), (0.9, 0.0)),
        ((0.1, 0.1, 0.5, 0.7), (0.88, 0.0)),  # the same person again
        ((0.1, 0.1, 0.5, 0.88), (0.0, 0.6)),  # the same box under another label
        ((0.2, 0.1, 0.3, 0.3), (0.4, 0.0)),  # a part
        ((0.2, 0.6, 0.4, 0.9), (0.87, 0.0)),  # the child
        ((0.7, 0.7, 0.9, 0.9), (0.0, 0.5)),
        ((0.6, 0.1, 0.9, 0.4), (0.0, 0.2)),  # unsure
        ((0.9, 0.0, 0.91, 0.01), (0.0, 0.99)),  # a speck
    ]
    boxes, scores = (torch.tensor(column) for column in zip(*rows, strict=True))

    def selected(limits):
        return [
            (o.label, o.score) for o in select_objects(boxes, scores, ["person", "dog"], (200, 100), limits)
        ]

    assert selected(Limits(0.3, 10, 10)) == [("person", 0.9), ("person", 0.87), ("dog", 0.5)]
    assert selected(Limits(0.3, 2, 1)) == [("person", 0.9), ("dog", 0.5)]
    assert selected(Limits(0.995, 10, 10)) == []


def test_own_vocabulary_end_to_end_with_one_backbone_pass(kg, cli, tmp_path, backbone_passes):
    image, truth = draw_shapes(3, 2)
    image.save(tmp_path / "shapes.png")
    (tmp_path / "things.txt").write_text("circle\nsquare\n")
    (tmp_path / "attributes.txt").write_text("\n".join(COLOURS))

    vocabularies = ["--vocabulary", tmp_path / "things.txt", "--vocabulary", tmp_path / "attributes.txt"]
    cli("generate", tmp_path / "shapes.png", *vocabularies, "--min-score", 0.05)

    assert backbone_passes == ["shapes.png"]
    (graph,) = kg.graphs("photos")
    found = [item for item in graph.objects if len(item.merged_from) > 1]
    assert len(found) == len(truth)
    for true in truth:
        (item,) = (item for item in found if item.box == pytest.approx(true.box, abs=12))
        assert (item.label, item.attributes) == (true.label, true.attributes)


def test_an_encoded_vocabulary_is_kept_and_a_damaged_copy_is_remade(owl, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(owl, "_cache", tmp_path)
    monkeypatch.setattr(owl, "_encode_texts", lambda texts: calls.append(texts) or torch.rand(len(texts), 4))
    words = [f"word {number}" for number in range(200)]
    assert torch.equal(owl.encode_prompts(words, ["{}"]), owl.encode_prompts(words, ["{}"]))
    assert len(calls) == 1
    next(tmp_path.iterdir()).write_text("damaged")
    assert owl.encode_prompts(words, ["{}"]).shape == (200, 4)


@pytest.mark.parametrize("words", [(), ("black", "white")])
def test_people_are_never_given_a_colour(owl, words):
    model = ZeroShotAttributes(owl, words)
    looks = (
        owl.encode_labels(["jacket", "statue", "person", "man"])
        + model._directions[model._words.index("black")]
    )
    regions = owlvit.Regions(torch.zeros(4, 4), looks, 20 * looks, torch.zeros(4, 1))
    found = model.attributes(regions, owl.encode_labels(["jacket", "man", "Skier", "pedestrian"]))
    assert ["black" in attributes for attributes in found] == [True, False, False, False]


def test_the_built_in_vocabulary_is_consistent():
    vocabulary = built_in()
    assert len(set(vocabulary.objects)) == len(vocabulary.objects)
    assert vocabulary.label_priors.keys() <= set(vocabulary.objects)
    assert {name for kind in vocabulary.kinds.values() for name in kind.groups} == vocabulary.groups.keys()


def test_the_head_learns_attributes_that_depend_on_the_class():
    """One look means "ripe" on one class and not on the other, so neither input is enough alone."""
    torch.manual_seed(0)
    looks, labels = torch.randint(2, (2, 400))
    features = torch.randn(2, 16)[looks] + 0.2 * torch.randn(400, 16)
    attributes = (looks ^ labels)[:, None].tolist()

    def held_out_f1(encoded_labels):
        halves = (
            Examples(features[s], labels[s], encoded_labels, attributes[s])
            for s in (slice(300), slice(300, 400))
        )
        return train_head(HeadConfig(("a", "b"), ("ripe", "unripe"), 16, 8), *halves, Schedule(10, 32, 3e-3))[
            1
        ]

    assert held_out_f1(torch.randn(2, 8)) > 0.97
    assert held_out_f1(torch.randn(1, 8).expand(2, 8)) < 0.75


def test_a_trained_head_names_new_attributes_of_unseen_shapes(
    kg, cli, tmp_path, backbone_passes, monkeypatch
):
    # Made-up words, which no pretrained model can know.
    word = {"red": "dax", "green": "wug", "blue": "fep"}
    truth = {}
    for seed in range(4):
        image, objects = draw_shapes(seed)
        image.save(tmp_path / f"{seed}.png")
        truth[f"{seed}.png"] = [
            SceneObject(o.id, o.label, o.box, attributes=(word[o.attributes[0]],)) for o in objects
        ]
    graphs = [
        SceneGraph(key, path=str(tmp_path / key), objects=tuple(objects)) for key, objects in truth.items()
    ]
    kg.write([*graphs[:3], SceneGraph("lost.png", path="lost.png", objects=graphs[0].objects)], "shapes")
    checkpoint = tmp_path / "head.safetensors"

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("kgctl.generation.bottom_up.train_head", lambda *_: 1 / 0)
        kg.train_bottom_up("shapes", checkpoint)
    assert "Skipped lost.png" in cli("train", "bottom-up", "--source", "shapes", "-o", checkpoint).stdout
    assert backbone_passes == ["0.png", "1.png", "2.png"]
    assert load_checkpoint(checkpoint, "bottom-up", HeadConfig).training_images == ("0.png", "1.png", "2.png")
    assert not list(tmp_path.glob("*.resume"))

    bare = tuple(SceneObject(item.id, item.label, item.box) for item in truth["3.png"])
    kg.write([SceneGraph("3.png", objects=bare)], "bare")
    kg.generate(tmp_path / "3.png", "described", boxes="bare", models=checkpoint)
    (graph,) = kg.graphs("described")
    assert sum(found == true for found, true in zip(graph.objects, truth["3.png"], strict=True)) >= 15


@pytest.mark.parametrize(("attributes", "message"), [((), "no attributes"), (("red",), "--photos")])
def test_training_says_what_its_source_lacks(kg, tmp_path, attributes, message):
    kg.write(
        [SceneGraph("a", objects=(SceneObject("0", "car", (0, 0, 9, 9), attributes=attributes),))], "plain"
    )
    with pytest.raises(InputError, match=message):
        kg.train_bottom_up("plain", tmp_path / "head.safetensors")
