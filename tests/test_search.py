"""Search by each graph's own words, on a real database."""

import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from kgctl import InputError, Relation, SceneGraph, SceneObject, extras

needs_models = pytest.mark.skipif(not find_spec("transformers"), reason="needs the models extra")


def scene(image, subject, predicate, object_, *captions, attributes=()):
    objects = (
        SceneObject("s", subject, (10, 0, 60, 60), attributes=attributes),
        SceneObject("o", object_, (0, 40, 90, 99)),
    )
    return SceneGraph(image, captions=captions, objects=objects, relations=(Relation("s", predicate, "o"),))


SCENES = [
    scene("ride", "man", "riding", "horse", "A cowboy rides his pony."),
    scene("feed", "man", "feeding", "horse"),
    scene("red", "bus", "on", "street", "A red double-decker in town.", attributes=("red",)),
    scene("blue", "bus", "on", "street", attributes=("blue",)),
    SceneGraph("edgeless", objects=(SceneObject("0", "pizza", (0, 0, 5, 5)),)),
    SceneGraph("empty"),
]


@pytest.fixture
def album(kg):
    kg.write(SCENES, "album")
    return kg


def images(hits):
    return [hit.image for hit in hits]


def index_names(kg):
    return {row["name"] for row in kg.query("SHOW VECTOR INDEXES YIELD name")}


@needs_models
def test_predicates_attributes_and_lone_objects_count(album):
    for query, image, match in [
        ("a man riding a horse", "ride", "man riding horse"),
        ("a man feeding a horse", "feed", "man feeding horse"),
        ("a red bus", "red", "red bus on street"),
        ("a blue bus", "blue", "blue bus on street"),
        ("italian food", "edgeless", "pizza"),
    ]:
        hits = album.search(query)
        assert (hits[0].image, hits[0].matches) == (image, [match])
        assert len(hits) == 5


@needs_models
def test_the_command_needs_no_dgl(album, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    for name in [
        name for name in sys.modules if name.startswith(("kgctl.models.retrieval.", "kgctl.retrieval."))
    ]:
        monkeypatch.delitem(sys.modules, name)
    rows = json.loads(cli("search", "a", "red bus", "--limit", 2, "--format", "json").stdout)
    assert [row["image"] for row in rows] == ["red", "blue"]
    assert "A cowboy rides his pony." in cli("search", "--image", "feed", "--limit", 1).stdout
    assert "words" in cli("eval", "retrieval", "--source", "album").stdout


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("models", ["search", "a dog"]),
        ("models", ["eval", "retrieval", "--source", "album"]),
        ("dgl", ["search", "a dog", "--model", "model.safetensors"]),
        ("dgl", ["train", "retrieval", "--source", "album"]),
        ("dgl", ["export", "album", "--format", "dgl", "-o", "album.dgl"]),
    ],
)
def test_a_missing_extra_is_named_in_one_line(album, cli, monkeypatch, extra, command):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    (line,) = cli(*command, fails=True).stderr.splitlines()
    assert f".[{extra}]" in line


@needs_models
def test_only_what_changed_is_indexed_again(album, cli):
    assert "Indexing album: 6 images" in cli("search", "a giraffe").stderr
    assert "Indexing" not in cli("search", "a giraffe").stderr
    album.write([scene("red", "giraffe", "eating", "leaf"), SCENES[0]], "album")
    assert "Indexing album: 1 image" in cli("search", "a giraffe").stderr
    assert images(album.search("a giraffe"))[0] == "red"
    assert images(album.search("a red bus"))[0] == "blue"


@needs_models
def test_captions_follow_their_source(album):
    album.write([SceneGraph("ride", captions=(*SCENES[0].captions, "A man on horseback."))], "notes")
    assert len(album.search_captions("feed", "album")) == 3
    album.write([SceneGraph("ride", captions=("Soup.",))], "notes")
    found = {hit.caption for hit in album.search_captions("feed", "album")}
    assert found == {"Soup.", *SCENES[0].captions, *SCENES[2].captions}


@needs_models
def test_dropping_a_source_leaves_no_vector_or_index(album):
    name = "x` ON n.y}) // 'é'"
    album.write([scene("ride", "cat", "on", "sofa")], name)
    assert images(album.search("a cat", name)) == images(album.search_captions("ride", name)) == ["ride"]
    assert index_names(album) == {f"kgctl/{name}/words"}
    album.drop(name)
    assert index_names(album) == set()
    assert not album.query("MATCH (c:Caption) WHERE any(key IN keys(c) WHERE key CONTAINS 'vector') RETURN c")


@needs_models
def test_an_alignment_stands_in_for_its_inputs_until_it_is_stale(album, capsys):
    album.write([scene("ride", "person", "on", "horse")], "other")
    assert images(album.search("a horse")).count("ride") == 1
    album.align(["album", "other"], "merged")
    assert {hit.source for hit in album.search("a horse")} == {"merged"}
    album.write([scene("new", "cat", "on", "sofa")], "other")
    assert images(album.search("a cat"))[0] == "new"
    assert "stale" in capsys.readouterr().err


@needs_models
def test_many_equal_graphs_hide_no_other(kg):
    crowd = [scene(f"{number:04}", "man", "on", "street") for number in range(1500)]
    kg.write([*crowd, *SCENES], "crowd")
    assert images(kg.search("pizza", limit=1)) == ["edgeless"]
    assert len(kg.search("a man on a street", limit=50)) == 50


@needs_models
def test_the_manuals_cypher_joins_similarity_with_structure(album, cli):
    manual = (Path(__file__).parents[1] / "docs/search.md").read_text(encoding="utf-8")
    (query,) = re.findall(r"--cypher '(.*?)'", manual, re.DOTALL)
    rows = json.loads(cli("search", "riding", "--cypher", query, "--format", "json").stdout)
    assert [(row["image"], row["animal"]) for row in rows] == [("ride", "horse"), ("feed", "horse")]


@needs_models
def test_bad_searches_are_refused(album, cli):
    for message, request in {
        "query is empty": lambda: album.search(" "),
        "not valid UTF-8": lambda: album.search("\udcff"),
        "limit": lambda: album.search("a dog", limit=0),
        "no source": lambda: album.search("a dog", "albun"),
        "no image": lambda: album.search_captions("absent"),
        "is empty, or": lambda: album.search_captions("empty"),
    }.items():
        with pytest.raises(InputError, match=message):
            request()
    assert "either" in cli("search", "a dog", "--image", "red", fails=True).stderr


@needs_models
def test_a_cached_text_never_meets_the_encoder_again(tmp_path, monkeypatch):
    from kgctl.models.retrieval import text_cache

    first = text_cache.CachedText(tmp_path).encode(["a dog", "a cat", "a dog"])
    monkeypatch.setattr(text_cache, "_encoder", lambda name: pytest.fail("the encoder was loaded"))
    assert text_cache.CachedText(tmp_path).encode(["a cat", "a dog"]).equal(first[1:])
    assert not first[0].equal(first[1])
