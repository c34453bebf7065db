"""Other ways of doing kgctl's jobs, each used as well as we know how. They need the `benchmarks` extra."""

import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import neo4j

from kgctl import SceneGraph

BATCH_ROWS = 5000
Pair = tuple[SceneGraph, SceneGraph]


def py2neo_ingest(uri: str, auth: tuple[str, str], file: Path, prefix: str) -> int:
    """Merge a Visual Genome file's images, objects, labels and relations by key. Returns the objects."""
    from py2neo import Graph
    from py2neo.bulk import merge_nodes, merge_relationships

    graph = Graph(uri, auth=auth)
    count = "MATCH (o:PeerObject) RETURN count(o)"
    before = graph.evaluate(count)
    records = json.loads(file.read_bytes())
    for record in records:
        record["image_id"] = f"{prefix}:{record['image_id']}"
    image, term, thing = ("PeerImage", "key"), ("PeerTerm", "key"), ("PeerObject", "key")
    objects = [(f"{r['image_id']}/{o['object_id']}", r["image_id"], o) for r in records for o in r["objects"]]
    nodes: dict[tuple[str, str], list[dict[str, Any]]] = {
        image: [{"key": record["image_id"]} for record in records],
        term: [{"key": name} for name in {o["names"][0] for _, _, o in objects}],
        thing: [
            {
                "key": key,
                "label": o["names"][0],
                "box": [float(o[side]) for side in "xywh"],
                "synsets": o["synsets"],
            }
            for key, _, o in objects
        ],
    }
    for key, rows in nodes.items():
        for batch in _chunks(rows):
            merge_nodes(graph.auto(), batch, key)
    relations = [
        (
            f"{r['image_id']}/{link['subject_id']}",
            {"predicate": link["predicate"]},
            f"{r['image_id']}/{link['object_id']}",
        )
        for r in records
        for link in r["relationships"]
    ]
    edges: list[tuple[Any, Any, Any, list[Any]]] = [
        ("PEER_HAS", image, thing, [(image_id, {}, key) for key, image_id, _ in objects]),
        ("PEER_LABELLED", thing, term, [(key, {}, o["names"][0]) for key, _, o in objects]),
        (("PEER_RELATES", "predicate"), thing, thing, relations),
    ]
    for type_, start, end, rows in edges:
        for batch in _chunks(rows):
            merge_relationships(graph.auto(), batch, type_, start_node_key=start, end_node_key=end)
    return int(graph.evaluate(count) - before)


def driver_export(driver: neo4j.Driver, source: str, file: Path) -> int:
    """Read nodes and relationships as driver records, and write a line an image. Returns the objects."""
    graphs: dict[str, dict[str, list[Any]]] = {}
    objects = "MATCH (g:SceneGraph {source: $source})-[:HAS_OBJECT]->(o)"
    with driver.session(fetch_size=-1) as session:
        for key, node in session.run(f"{objects} RETURN g.key, o", source=source):
            graphs.setdefault(key, {"objects": [], "relations": []})["objects"].append(dict(node))
        for key, start, link, end in session.run(
            f"{objects}-[r:RELATES]->(e) RETURN g.key, o.id, r, e.id", source=source
        ):
            graphs[key]["relations"].append({"subject": start, "object": end, **link})
    file.write_text("".join(json.dumps({"image": key, **graph}) + "\n" for key, graph in graphs.items()))
    return sum(len(graph["objects"]) for graph in graphs.values())


def nltk_wordnet(driver: neo4j.Driver, archive: Path, scratch: Path) -> int:
    """Parse WordNet with NLTK and write it in plain batches. Returns the synsets stored."""
    import nltk

    zipfile.ZipFile(archive).extractall(scratch)
    nltk.data.path.append(str(scratch))
    reader = type("Reader", (nltk.corpus.reader.WordNetCorpusReader,), {"map_wn": lambda *_: None})
    wordnet = reader(str(next(scratch.rglob("data.noun")).parent), None)
    synsets = list(wordnet.all_synsets())
    senses = {(lemma.lower(), synset.name()) for synset in synsets for lemma in synset.lemma_names()}

    def write(query: str, rows: Sequence[Any]) -> None:
        for batch in _chunks(rows):
            driver.execute_query(f"UNWIND $rows AS row {query}", rows=batch)

    write("CREATE (:PeerWord {key: row})", sorted({word for word, _ in senses}))
    rows = [(s.name(), s.pos(), s.definition()) for s in synsets]
    write("CREATE (:PeerSynset {key: row[0], pos: row[1], gloss: row[2]})", rows)
    ends = "MATCH (a:{} {{key: row[0]}}) MATCH (b:PeerSynset {{key: row[1]}}) CREATE (a)-[:PEER_{}]->(b)"
    write(ends.format("PeerWord", "SENSE"), sorted(senses))
    for link in "hypernyms", "instance_hypernyms", "part_holonyms", "member_holonyms", "substance_holonyms":
        write(
            ends.format("PeerSynset", link),
            [(s.name(), end.name()) for s in synsets for end in getattr(s, link)()],
        )
    return int(driver.execute_query("MATCH (s:PeerSynset) RETURN count(s)").records[0][0])


def datumaro_merge(pairs: Sequence[Pair], iou: float) -> Callable[[], int]:
    """Build Datumaro's datasets in memory, and return the merge to time, which gives its images."""
    import datumaro
    from datumaro.components.merge.intersect_merge import IntersectMerge

    labels = _label_numbers(pairs)
    datasets = [
        datumaro.Dataset.from_iterable(
            [
                datumaro.DatasetItem(
                    str(number),
                    annotations=[
                        datumaro.Bbox(x1, y1, x2 - x1, y2 - y1, label=labels[item.label])
                        for item, (x1, y1, x2, y2) in zip(graph.objects, _boxes(graph, 1000), strict=True)
                    ],
                )
                for number, graph in enumerate(graphs)
            ],
            categories=list(labels),
        )
        for graphs in zip(*pairs, strict=True)
    ]
    return lambda: len(list(IntersectMerge(conf=IntersectMerge.Conf(pairwise_dist=iou))(*datasets)))


def box_fusion(pairs: Sequence[Pair], iou: float) -> Callable[[], int]:
    """Prepare Weighted Boxes Fusion's inputs, and return the merge to time, which gives its images."""
    from ensemble_boxes import weighted_boxes_fusion

    labels = _label_numbers(pairs)
    inputs = [
        (
            [_boxes(graph, 1) for graph in pair],
            [[1.0] * len(graph.objects) for graph in pair],
            [[labels[item.label] for item in graph.objects] for graph in pair],
        )
        for pair in pairs
    ]
    return lambda: len([weighted_boxes_fusion(*picture, iou_thr=iou) for picture in inputs])


def _boxes(graph: SceneGraph, side: int) -> list[list[float]]:
    """The peers know nothing of resolutions, so they get boxes in one frame."""
    width, height = graph.size or (1, 1)
    return [
        [side * v / whole for v, whole in zip(o.box, (width, height) * 2, strict=True)] for o in graph.objects
    ]


def _label_numbers(pairs: Sequence[Pair]) -> dict[str, int]:
    labels = {item.label for pair in pairs for graph in pair for item in graph.objects}
    return {label: number for number, label in enumerate(sorted(labels))}


def _chunks(rows: Sequence[Any]) -> Iterator[list[Any]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, BATCH_ROWS)):
        yield chunk
