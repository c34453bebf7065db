"""Short ways to write graphs and files in tests."""

import json

from kgctl import Relation, SceneGraph, SceneObject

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
