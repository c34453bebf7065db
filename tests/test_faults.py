"""Killed clients, parallel writers, other people's nodes, full disks and oversized input."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from builders import album, finish, snapshot, start_command, write_graphs

from kgctl.store import reading

VG_OBJECT = '{"object_id": 1, "x": 1, "y": 1, "w": 5, "h": 5, "names": ["cat"]}'
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")


def killed(query, *arguments):
    code, output = finish(start_command(*arguments, sabotage=(query, 4, 0)))
    assert code != 0, output


def state(kg, name):
    return kg.source(name).state


def test_a_killed_ingest_leaves_old_or_new_graphs_and_a_rerun_finishes(kg, cli, tmp_path):
    old, new = album("man"), album("woman")
    file = write_graphs(tmp_path / "new.jsonl", new)
    kg.ingest(file, "s")
    clean = snapshot(kg)
    kg.write(old, "s")
    killed("graphs_create", "ingest", file, "--source", "s")
    stored = set(kg.graphs("s"))
    assert len(stored) == len(new)
    assert stored < {*old, *new}
    assert stored & set(old)
    assert stored & set(new)
    kg.write(album("cat", 1), "s")
    assert "incomplete: the ingest of new.jsonl" in cli("export", "s", "-o", tmp_path / "out.jsonl").stderr
    cli("ingest", file, "--source", "s")
    assert snapshot(kg) == clean


def test_a_killed_alignment_and_a_killed_drop_are_incomplete_until_rerun(kg):
    kg.write(album("man"), "a")
    kg.write(album("person"), "b")
    without = snapshot(kg)
    kg.align(["a", "b"], "m")
    clean = snapshot(kg)

    killed("graphs_delete", "drop", "m")
    assert state(kg, "m") == "incomplete"
    assert 0 < len(kg.index("m")) < 24
    kg.drop("m")
    assert snapshot(kg) == without

    killed("graphs_create", "align", "a", "b", "--name", "m")
    assert state(kg, "m") == "incomplete"
    assert 0 < kg.align(["a", "b"], "m").redone_images < 24
    assert snapshot(kg) == clean


def test_parallel_ingests_give_what_one_after_the_other_gives(kg, monkeypatch, tmp_path):
    monkeypatch.setattr(reading, "BATCH_WEIGHT", 60)
    files = [write_graphs(tmp_path / f"{prefix}.jsonl", album("qqq", 60, prefix)) for prefix in "pq"]
    jobs = [(files[0], "a"), (files[1], "b"), (files[0], "a")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda job: kg.ingest(*job), jobs))
    together = snapshot(kg)
    kg.drop("a")
    kg.drop("b")
    for job in reversed(jobs):
        kg.ingest(*job)
    assert snapshot(kg) == together


def test_other_peoples_nodes_come_through_every_command(kg, cli, tmp_path):
    theirs = "MATCH p = (:Customer)-[:RELATES]->(:Order) RETURN p"
    kg.query(
        "CREATE (:Customer {source: 'a', key: 'p001', name: 'a'})-[:RELATES]->(:Order {text: 'man'})",
        write=True,
    )
    try:
        before = kg.query(theirs)
        for source, label in ("a", "man"), ("a", "boy"), ("b", "person"):
            cli("ingest", write_graphs(tmp_path / "in.jsonl", album(label, 3)), "--source", source)
        cli("align", "a", "b", "--name", "m")
        for source in "abm":
            cli("drop", source)
        assert kg.query(theirs) == before != []
    finally:
        kg.query("MATCH (n:Customer|Order) DETACH DELETE n", write=True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gives_one_line(kg, cli):
    kg.write(album("man"), "s")
    assert cli("export", "s", "-o", "/dev/full", fails=True).stderr.endswith(
        "Error: No space left on device\n"
    )


@posix_only
def test_no_room_for_the_temporary_file_gives_one_line_and_stores_nothing(kg, tmp_path):
    file = write_graphs(tmp_path / "in.jsonl", album("man", 30_000))
    code, output = finish(start_command("ingest", file, "--source", "s", limits=[("RLIMIT_FSIZE", 10**5)]))
    assert code == 1
    assert output.splitlines()[-1].startswith("Error: cannot write a temporary file")
    assert kg.sources() == []


@posix_only
@pytest.mark.parametrize(
    ("objects", "message"),
    [
        (lambda: ",".join([VG_OBJECT] * 100_000), "at most 10,000 objects"),
        (lambda: VG_OBJECT.replace("cat", "cat" * 10**7), "longer than 1,000"),
        (lambda: VG_OBJECT + "," + "[" * 10**7, "nested too deeply"),
    ],
    ids=["objects", "label", "nesting"],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(kg, tmp_path, objects, message):
    (file := tmp_path / "in.json").write_text(f'[{{"image_id": 1, "objects": [{objects()}]}}]')
    limits = [("RLIMIT_DATA", 500 * 10**6)]
    code, output = finish(
        start_command("ingest", file, "--source", "s", limits=limits, OPENBLAS_NUM_THREADS="1")
    )
    assert code == 1
    assert output.splitlines()[-1].startswith(f"Error: {file}")
    assert message in output.splitlines()[-1]
