"""Figures, galleries and the notebook drawing. The page's behaviour is in test_browser.py."""

import base64
import io
import itertools
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from kgctl import InputError, Origin, Relation, SceneGraph, SceneObject
from kgctl.drawing.layout import Edge, lay_out
from kgctl.drawing.limits import Limits
from kgctl.drawing.panels import abridged, make_panels
from kgctl.drawing.picture import Picture
from kgctl.loaders.photo_folder import content_key
from kgctl.retrieval.search import ImageHit

MAN = SceneObject("m", "man", (100, 50, 200, 250), attributes=("tall",))
HORSE = SceneObject("h", "horse", (50, 150, 350, 290))
TREE = SceneObject("t", "tree", (300, 0, 400, 140))
RIDES = Relation("m", "riding", "h")
PERSON = SceneObject("p", "person", (200, 100, 400, 460), score=0.9)


def graph(objects=(MAN, HORSE, TREE), relations=(RIDES,), image="vg:7", width=400, height=300, **fields):
    return SceneGraph(image, width=width, height=height, objects=objects, relations=relations, **fields)


def parsed(svg):
    return ElementTree.fromstring(re.search(r"<svg.*</svg>", svg, re.DOTALL)[0])


def texts(svg, kind=None):
    groups = parsed(svg).findall(f".//*[@class='{kind}']") if kind else [parsed(svg)]
    return [text.text or "" for group in groups for text in group.findall(".//{*}text")]


def outline(layer):
    """The first box of a layer, as x, y, width and height."""
    return [float(layer.find("g/rect").get(name)) for name in ("x", "y", "width", "height")]


def embedded(svg):
    return Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', svg)[1])))


@pytest.fixture
def photo(tmp_path):
    path = tmp_path / "7.jpg"
    Image.new("RGB", (400, 300), (0, 200, 200)).save(path)
    return path


@pytest.fixture
def aligned(kg):
    kg.write([graph()], "people")
    kg.write([graph((PERSON,), (), "coco:9", 800, 600, same_as=("vg:7",))], "model")
    kg.align(["people", "model"], "both")
    return kg


def test_a_graph_draws_itself_in_a_notebook(photo):
    svg = graph(path=str(photo))._repr_svg_()
    assert sorted(texts(svg, "node")) == ["horse", "man", "tall", "tree"]
    assert texts(svg, "relation") == ["riding"]
    assert embedded(svg).size == (400, 300)


@settings(max_examples=25)
@given(st.text(max_size=60), st.lists(st.tuples(st.sampled_from("mht"), st.sampled_from("mht")), max_size=6))
def test_any_text_and_any_relations_make_valid_svg(text, pairs):
    label = SceneObject("m", f"x{text}", MAN.box, attributes=(text,), other_labels=(text,))
    relations = tuple(Relation(subject, text, object_) for subject, object_ in pairs)
    root = parsed(graph((label, HORSE, TREE), relations, image=text)._repr_svg_())
    assert len(root.findall(".//*[@class='node']")) == 3
    assert len(root.findall(".//*[@class='relation']")) == len(set(pairs))


def test_an_empty_graph_of_unknown_size_is_drawn():
    assert "0 objects, 0 relations" in texts(SceneGraph("a.jpg")._repr_svg_())


def test_every_predicate_of_a_pair_is_drawn():
    relations = (RIDES, Relation("m", "on", "h"), Relation("h", "under", "m"))
    assert sorted(texts(graph(relations=relations)._repr_svg_(), "relation")) == ["on", "riding", "under"]


def test_nodes_keep_apart_and_arrows_end_at_their_heads():
    sizes = [(40 + 15 * n, 20 + 5 * n) for n in range(6)]
    edges = [Edge(a, b, True) for a, b in [(0, 1), (1, 2), (2, 0), (0, 3), (0, 4), (5, 4)]]
    layout = lay_out(sizes, edges)
    boxes = [(x, y, x + w, y + h) for (x, y), (w, h) in zip(layout.corners, sizes, strict=True)]
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    for edge, route in zip(edges, layout.routes, strict=True):
        (x, y), (x1, y1, x2, y2) = route.tip, boxes[edge.head]
        assert abs(max(x1 - x, x - x2, y1 - y, y - y2)) < 2.5


def test_a_crowded_graph_keeps_its_surest_parts_and_says_so():
    objects = tuple(SceneObject(str(n), f"thing {n}", (n, n, 50, 50), score=n / 10) for n in range(6))
    relations = tuple(Relation(str(n), "near", "5", score=n / 10) for n in range(5))
    [panel] = make_panels([("model", graph(objects, relations))], Limits(3, 1))
    assert [item.id for item in panel.drawn.objects] == ["5", "4", "3"]
    assert panel.drawn.relations == (relations[4],)
    assert panel.summary == "3 of 6 objects, 1 of 5 relations"
    assert abridged(graph(objects, relations), Limits(1, 9), favoured={"0"}).objects == objects[:1]


def test_an_input_takes_its_merged_colour_unless_it_has_changed():
    origins = (Origin("a", "t", "tree", 0.9, "same label"), Origin("a", "h", "pony", 0.9, "same label"))
    merged = graph((SceneObject("0", "tree", TREE.box, merged_from=origins),), ())
    top, source = make_panels([("merged", merged), ("a", graph())], Limits())
    assert [id_ for id_, colour in source.colours.items() if colour == top.colours["0"]] == ["t"]


@pytest.mark.parametrize(
    ("size", "box"),
    [((400, 300), (100, 60, 200, 240)), ((800, 600), (200, 120, 400, 480)), ((1, 1), (0.25, 0.2, 0.5, 0.8))],
)
@pytest.mark.parametrize("has_photo", [True, False])
def test_boxes_of_any_frame_land_in_one_place(size, box, photo, has_photo):
    graphs = [
        graph((SceneObject("1", "man", box),), (), "a", *size),
        graph(path=str(photo) if has_photo else None),
    ]
    picture = Picture(graphs, 200, 200)
    assert outline(picture.boxes(make_panels([("a", graphs[0])], Limits())[0])) == [50, 30, 50, 90]


def test_a_graph_of_unknown_size_takes_its_photograph_s(photo):
    sizeless = graph((MAN,), (), width=None, height=None, path=str(photo))
    [panel] = make_panels([("a", sizeless)], Limits())
    assert outline(Picture([sizeless], 200, 200).boxes(panel)) == [50, 25, 50, 100]


def test_a_photograph_is_upright_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A. Photographer"
    Image.new("RGB", (300, 400)).save(tmp_path / "turned.jpg", exif=exif, comment=b"at home")
    drawn = embedded(graph(path=str(tmp_path / "turned.jpg"))._repr_svg_())
    assert drawn.size == (400, 300)
    assert not drawn.getexif() and not drawn.info.get("comment")


def test_a_frame_of_another_shape_is_noticed():
    picture = Picture([graph(), graph(image="b", width=300, height=400)], 200, 200)
    assert (picture.fits(0), picture.fits(1)) == (True, False)


def test_drawing_needs_no_program_and_no_model(tmp_path):
    script = """
import sys
from kgctl import Relation, SceneGraph, SceneObject
from kgctl.drawing.gallery import Card, write_gallery
objects = tuple(SceneObject(name, name, (0, 0, 9, 9)) for name in ("cat", "mat"))
graph = SceneGraph("a", objects=objects, relations=(Relation("cat", "on", "mat"),))
write_gallery([Card(graph)], "a.png", "title")
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={"PATH": ""}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    title = Image.open(tmp_path / "a.png").convert("L").crop((0, 0, 100, 80))
    assert title.getextrema()[0] < 100  # its text was drawn


def test_show_draws_the_integrated_graph_its_inputs_and_the_reasons(aligned, cli, tmp_path, photo):
    aligned.write([graph((TREE,), ())], "other")
    result = cli("show", "coco:9", "--source", "both", "-o", tmp_path / "figure.SVG")
    assert "drawing the boxes alone" in result.stderr
    drawn = texts((tmp_path / "figure.SVG").read_text(encoding="utf-8"))
    assert {"both (integrated)", "people", "model", "= person", "IoU 0.90"} <= set(drawn)
    assert "other" not in drawn
    assert any(re.match(r"hypernym: man\.n\.01 .*person\.n\.01", text) for text in drawn)

    assert "Warning" not in cli("show", "7", "--photos", tmp_path, "-o", tmp_path / "figure.png").stderr
    colours = Image.open(tmp_path / "figure.png").convert("RGB").getcolors(2**24)
    assert sorted(colours)[-2][1] == pytest.approx((0, 200, 200), abs=3)  # the commonest after white


def test_a_photograph_s_file_finds_its_graph_after_a_move(kg, photo, tmp_path):
    kg.write([graph(same_as=(content_key(photo.read_bytes()),), path="gone.jpg")], "people")
    kg.show(photo.rename(tmp_path / "moved.jpg"), tmp_path / "figure.svg")
    assert embedded((tmp_path / "figure.svg").read_text(encoding="utf-8")).size == (400, 300)


def test_bad_requests_are_refused_and_the_old_file_stays(kg, cli, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    kg.write([graph()], "people")
    kg.write([graph(image="coco:7")], "model")
    for arguments, message in [
        (["vg:8", "-o", page], "there is no image 'vg:8'"),
        (["7", "-o", page], "could be coco:7 or vg:7"),
        (["vg:7", "--source", "model", "-o", page], "in model (keys look like 'coco:7')"),
        (["vg:7", "--source", "peple", "-o", page], "did you mean 'people'"),
        (["vg:7", "--max-objects", "-1", "-o", page], "cannot be negative"),
        (["vg:7", "-o", tmp_path / "page.pdf"], ".html, .png or .svg"),
        (["vg:7", "-o", tmp_path / "none" / "page.html"], "there is no folder"),
    ]:
        assert message in cli("show", *arguments, fails=True).stderr
    assert page.read_text() == "old"
    with pytest.raises(InputError, match="no such folder"):
        kg.show("vg:7", page, photos=tmp_path / "none")
    kg.show(7, page, source="model")
    assert "<title>coco:7</title>" in page.read_text(encoding="utf-8")


def test_find_draws_only_what_matched(kg, cli, photo, tmp_path):
    kg.write([graph(path=str(photo)), graph(image="vg:8"), graph(relations=(), image="vg:9")], "people")
    result = cli("find", "person riding animal", "--format", "json", "-o", tmp_path / "found.html")
    assert len(json.loads(result.stdout)) == 2
    assert "1 of the 2 pictures" in result.stderr
    cards = re.findall("<article>(.*?)</article>", (tmp_path / "found.html").read_text(encoding="utf-8"))
    assert [texts(card)[0] for card in cards] == ["vg:7", "vg:8"]
    assert sorted(texts(cards[0], "tag")) == ["horse", "man"]

    cli("find", "zebra", "-o", tmp_path / "found.html")
    assert "No pictures" in (tmp_path / "found.html").read_text(encoding="utf-8")


def test_a_search_hit_draws_its_phrases_and_its_score(kg, tmp_path):
    kg.write([graph()], "people")
    phrases = [["tall man riding horse"], ["tree"]]
    for matches, tags in zip(phrases, [["horse", "man"], ["tree"]], strict=True):
        kg.gallery([ImageHit("vg:7", 0.5, "people", matches, None)], tmp_path / "hits.svg")
        svg = (tmp_path / "hits.svg").read_text(encoding="utf-8")
        assert sorted(texts(svg, "tag")) == tags
        assert "people, 0.500" in texts(svg)


def test_search_writes_a_gallery(kg, cli, tmp_path):
    pytest.importorskip("torch")
    kg.write([graph((TREE,), (), "vg:1"), graph()], "people")
    cli("search", "someone on horseback", "--limit", 1, "-o", tmp_path / "hits.svg")
    svg = (tmp_path / "hits.svg").read_text(encoding="utf-8")
    assert texts(svg)[:2] == ["someone on horseback", "vg:7"]
    assert texts(svg, "relation") == ["riding"]
