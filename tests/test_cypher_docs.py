"""docs/cypher.md is true: each query gives the answer under it, and the schema has nothing unlisted."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from kgctl.cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "cypher.md").read_text(encoding="utf-8")
QUERIES = re.findall(r"### ([^\n]+)\n[^#]*?```cypher\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL)
FACTS = [("car", "transport", 2.0), ("bicycle", "exercise", 1.0)]


def output(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module", autouse=True)
def demo(shared_kg, tmp_path_factory):
    output("demo")
    output("find", "animal")
    dump = tmp_path_factory.mktemp("conceptnet") / "assertions.csv"
    dump.write_text(
        "".join(f'/a/\t/r/UsedFor\t/c/en/{a}\t/c/en/{b}\t{{"weight": {w}}}\n' for a, b, w in FACTS)
    )
    shared_kg.ingest_conceptnet(dump)
    yield
    shared_kg.query(
        "UNWIND $facts AS fact MATCH (:Term {text: fact[0]})-[edge:USED_FOR]->({text: fact[1]}) DELETE edge",
        {"facts": FACTS},
        write=True,
    )
    for source in shared_kg.sources():
        shared_kg.drop(source["name"])


@pytest.mark.parametrize(("query", "answer"), [pytest.param(q, a, id=title) for title, q, a in QUERIES])
def test_a_query_gives_its_answer(query, answer):
    assert output("query", query) == answer


def test_no_query_goes_untested():
    assert len(QUERIES) == PAGE.count("```cypher") >= 12


def test_the_schema_names_all_that_the_demo_stores(shared_kg):
    rows = shared_kg.query(
        """
        MATCH (node:Source|SceneGraph|Object|Caption|Image|ImageKey)
        OPTIONAL MATCH (node)-[link]-(near)
        UNWIND labels(node) + keys(node) + coalesce([type(link)] + keys(link) + keys(near), []) AS name
        RETURN DISTINCT name
        """
    )
    assert {row["name"] for row in rows} - set(re.findall(r"`(\w+)`", PAGE)) == set()
    assert len(rows) > 40
