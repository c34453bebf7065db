"""Short ways to write graphs and files in tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

from kgctl import Relation, SceneGraph, SceneObject
from kgctl.loaders import native

BOX = (10.0, 10.0, 110.0, 110.0)


def thing(label, box=BOX, id=None, **fields):
    return SceneObject(id or label, label, tuple(map(float, box)), **fields)


def picture(*objects, image="p", relations=(), size=(640, 480), **fields):
    width, height = size or (None, None)
    links = tuple(Relation(*relation) for relation in relations)
    return SceneGraph(image, width=width, height=height, objects=objects, relations=links, **fields)


def write_json(path, content):
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def groups(graph):
    """The input objects behind each merged object, as sorted lists of `source:id`."""
    return sorted(sorted(f"{o.source}:{o.id}" for o in item.merged_from) for item in graph.objects)


def snapshot(kg):
    """Everything in the database but WordNet and ConceptNet, with no trace of node ids."""
    nodes = kg.query(
        "MATCH (n:Source|Image|ImageKey|SceneGraph|Object|Caption) "
        "RETURN labels(n) AS labels, n, [(n)-[r]->(m) | [r, m.key, m.source, m.id, m.text]] AS edges, "
        "[(g)-[:HAS_OBJECT|HAS_CAPTION]->(n) | g.key] AS graph"
    )

    def text(value):
        return json.dumps(value, sort_keys=True)

    return sorted(text({**row, "edges": sorted(map(text, row["edges"]))}) for row in nodes)


def album(label, count=24, prefix="p"):
    """Pictures that each hold two related objects, and name a second key."""
    objects = (thing(label), thing("hat", (20, 0, 60, 30)))
    relations = [(label, "wears", "hat")]
    return [
        picture(*objects, image=f"{prefix}{n:03}", same_as=(f"k{n}",), relations=relations)
        for n in range(count)
    ]


def write_graphs(path, graphs):
    with path.open("wb") as stream:
        native.write(graphs, stream)
    return path


def start_command(*arguments, home=None, sabotage=(), limits=(), **variables):
    """Start kgctl as a process of its own. `sabotage` is a query, a count and a process id.

    `limits` are pairs of a POSIX resource's name and its cap.
    """

    def set_limits():
        import resource

        for name, cap in limits:
            resource.setrlimit(getattr(resource, name), (cap, cap))

    program = [Path(__file__).with_name("sabotage.py"), *sabotage] if sabotage else ["-m", "kgctl"]
    environment = os.environ | variables | ({"KGCTL_HOME": str(home)} if home else {})
    command = [sys.executable, *map(str, program), *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=environment, preexec_fn=set_limits if limits else None, **streams)


def finish(process):
    output = process.communicate(timeout=400)[0]
    return process.returncode, output
