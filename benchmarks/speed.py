"""kgctl's commands beside their peers on the data folder as it is. Each ratio is peer's time over kgctl's."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import neo4j

import kgctl
from benchmarks import peers
from benchmarks.commands import seconds
from kgctl.align.options import DEFAULT_IOU
from kgctl.server.downloads import fetch
from kgctl.server.local import USERNAME, LocalServer

PEER_LABELS = ("PeerImage", "PeerTerm", "PeerObject", "PeerWord", "PeerSynset")


def run(data: Path, home: Path) -> dict[str, float]:
    """Both sides share one server, which an untimed ingest has warmed up."""
    server = LocalServer(home)
    uri, auth = server.start().uri, (USERNAME, server.password)
    file = data / "vg/scene_graphs.json"
    times: dict[str, tuple[float, float]] = {}
    with kgctl.connect(home, quiet=True) as kg, neo4j.GraphDatabase.driver(uri, auth=auth) as driver:
        for label in PEER_LABELS:
            kg.query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.key IS UNIQUE", write=True)
        kg.ingest([data / "coco/instances.json", data / "coco/captions.json"], "coco")
        objects = kg.ingest(file, "warm-up").objects
        kg.drop("warm-up")

        archive = fetch("wordnet", kg.progress)[0]
        peer = _timed(partial(peers.nltk_wordnet, driver, archive, home / "nltk"), 117_659)
        times["wordnet"] = peer, seconds("ingest", "wordnet")
        peer = _timed(partial(peers.py2neo_ingest, uri, auth, file), objects)
        times["ingest"] = peer, seconds("ingest", file, "--source", "vg")
        peer = _timed(partial(peers.driver_export, driver, "vg", home / "peer.jsonl"), objects)
        times["export"] = peer, seconds("export", "vg", "-o", home / "ours.jsonl")

        coco = {graph.image: graph for graph in kg.graphs("coco")}
        pairs = [(graph, coco[graph.same_as[0]]) for graph in kg.graphs("vg", list(coco)) if graph.size]
        (home / "shared.txt").write_text("\n".join(graph.image for graph, _ in pairs))
        peer = _timed(peers.datumaro_merge(pairs, DEFAULT_IOU), len(pairs))
        times["align"] = peer, seconds("align", "vg", "coco", "--name", "m", "--images", home / "shared.txt")

        sources = {"vg": [first for first, _ in pairs], "coco": [second for _, second in pairs]}
        peer = _timed(peers.box_fusion(pairs, DEFAULT_IOU), len(pairs))
        times["merge"] = peer, _timed(lambda: len(kg.merge(sources)), len(pairs))
    figures = {name: peer / ours for name, (peer, ours) in times.items()}
    for name, (peer, ours) in times.items():
        figures |= {f"{name}_seconds": ours, f"{name}_peer_seconds": peer}
    return figures


def _timed(work: Callable[[], int], expected: int) -> float:
    """`work` returns how much it did, which shows that both sides did the same."""
    start = time.perf_counter()
    done = work()
    if done != expected:
        raise RuntimeError(f"{work} handled {done:,} items, not {expected:,}")
    return time.perf_counter() - start
