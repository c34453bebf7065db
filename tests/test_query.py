"""`kgctl query`, `stats`, `sources` and the demo."""

import csv
import io
import json
import subprocess
import sys

import pytest
from builders import picture, thing


def test_parameters_are_json_or_text(cli):
    values = ["n=5", "t=traffic light", 'id="17"', "list=[1, 2]", "eq=a=b", "zero=007"]
    arguments = [part for value in values for part in ("--param", value)]
    result = cli("query", "RETURN [$n, $t, $id, $list, $eq, $zero] AS all", "--format", "json", *arguments)
    assert json.loads(result.stdout) == [{"all": [5, "traffic light", "17", [1, 2], "a=b", "007"]}]


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Mine)",
        "MATCH (t:Term {text: 'dog'}) CALL (t) { SET t.mine = 1 } RETURN 1",
        "CREATE INDEX mine FOR (n:Mine) ON (n.x)",
        "CREATE USER mine SET PASSWORD 'not-a-secret'",
        "CALL db.createLabel('Mine')",
    ],
)
def test_the_server_refuses_writes_by_default(cli, cypher):
    assert len(cli("query", cypher, fails=True).stderr.splitlines()) == 1


def test_writes_are_allowed_on_request(cli):
    assert "--write" in cli("query", "CREATE (:Mine)", fails=True).stderr
    assert "1 nodes created" in cli("query", "CREATE (:Mine)", "--write").stderr
    assert "1 nodes deleted" in cli("query", "-", "--write", input="MATCH (n:Mine) DELETE n").stderr


def test_load_csv_cannot_read_the_users_files(cli, tmp_path):
    (tmp_path / "private.csv").write_text("secret")
    result = cli(
        "query", f"LOAD CSV FROM '{(tmp_path / 'private.csv').as_uri()}' AS row RETURN row", fails=True
    )
    assert "secret" not in result.output


def test_text_stays_text_in_every_format(cli):
    query = ("query", "RETURN '=1+1' AS formula, -1 AS number, 'a,\"b\"\\n\\u001b[2J' AS text, null AS none")
    assert json.loads(cli(*query, "--format", "json").stdout)[0]["formula"] == "=1+1"
    rows = list(csv.reader(io.StringIO(cli(*query, "--format", "csv").stdout)))
    assert rows == [["formula", "number", "text", "none"], ["'=1+1", "-1", 'a,"b"\n\x1b[2J', ""]]
    assert cli(*query).stdout.splitlines()[2].split() == ["=1+1", "-1", r'a,"b"\n\x1b[2J', "null"]


def test_no_rows_still_give_a_header(cli):
    assert cli("query", "UNWIND [] AS x RETURN x", "--format", "csv").stdout == "x\n"
    assert cli("query", "UNWIND [] AS x RETURN x", "--format", "json").stdout == "[]\n"


def test_graph_and_time_values_become_plain(kg):
    [row] = kg.query(
        "MATCH p = (:Term {text: 'foal'})-[:SENSE]->(:Synset {pos: 'n'}) RETURN p, date('2020-01-02') AS day"
    )
    term, sense, synset = row["p"]
    assert (term["text"], sense["type"], sense["rank"], synset["name"]) == ("foal", "SENSE", 1, "foal.n.01")
    assert row["day"] == "2020-01-02"


def test_stats_are_per_image_and_count_empty_ones(kg, cli):
    full = picture(thing("cat", attributes=("a", "b", "c")), thing("mat"), relations=[("cat", "on", "mat")])
    kg.write([full, picture(image="empty")], "s")
    [row] = json.loads(cli("stats", "--format", "json").stdout)
    assert list(row.values()) == ["s", 2, 1.0, 2, 0.5, 1, 1.5, 3]
    assert cli("sources").stdout.splitlines()[2].split() == ["s", "complete", "2", "2", "1", "0", "[]"]
    cli("drop", "s")
    assert "no source 's'" in cli("stats", "s", fails=True).stderr


def test_the_demo_answers_from_the_integrated_graph_alone(cli, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "no-such-scheme://the-demo-must-not-use-this")
    printed = cli("demo").stdout
    assert printed.count(": 0 answers") == 3
    assert "In demo-merged: 1 answer" in printed
    assert "foal.n.01 is defined as a kind of horse" in printed


def test_a_command_does_not_wait_for_pandas_and_leaves_it_importable(tmp_path):
    (tmp_path / "pandas.py").write_text("print('pandas loaded')")
    script = "from kgctl.cli.startup import tune_process; tune_process(); print('tuned'); import pandas"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["tuned", "pandas loaded"], done.stderr
