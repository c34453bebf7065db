"""kgctl beside its peers. Each ratio is the peer's time over kgctl's.

A plain key is for the larger input, where there are two, and `_sample` is for the data folder as it is.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import neo4j
from msgspec.structs import replace

import kgctl
from benchmarks import find, peers
from benchmarks.commands import seconds
from benchmarks.large import TENTH_IMAGES, write_long_tailed
from kgctl.align.options import DEFAULT_IOU
from kgctl.loaders.wordnet import SYNSET_COUNT
from kgctl.progress import Progress
from kgctl.server.downloads import fetch
from kgctl.server.local import USERNAME, LocalServer

PEER_LABELS = ("PeerImage", "PeerTerm", "PeerObject", "PeerWord", "PeerSynset")
MERGE_COPIES = 10

Times = dict[str, tuple[float, float]]
"""The peer's seconds and kgctl's."""


def run(data: Path, home: Path) -> dict[str, float]:
    times = _wordnet(home) | _storing(data, home) | _merging(data, home)
    figures = {name: peer / ours for name, (peer, ours) in times.items()}
    for name, (peer, ours) in times.items():
        figures |= {f"{name}_seconds": ours, f"{name}_peer_seconds": peer}
    return figures | find.run(data, home)


def _wordnet(home: Path) -> Times:
    """Each side gets a new server, as a first load does."""
    archive = fetch("wordnet", Progress())[0]
    server = LocalServer(home.with_name("peer"))
    try:
        with _peer_driver(server) as driver:
            peer = _timed(partial(peers.nltk_wordnet, driver, archive, server.home / "nltk"), SYNSET_COUNT)
    finally:
        server.stop()
    seconds("sources")  # starts the server and makes the constraints, which the peer was spared too
    return {"wordnet": (peer, seconds("ingest", "wordnet"))}


def _storing(data: Path, home: Path) -> Times:
    """Both sides share one server, on which each has run before."""
    server, large = LocalServer(home), home / "tenth.json"
    write_long_tailed(data, TENTH_IMAGES, large)
    sample = data / "vg/scene_graphs.json"
    times: Times = {}
    with kgctl.connect(home, quiet=True) as kg, _peer_driver(server) as driver:
        login = (server.start().uri, (USERNAME, server.password))
        for source, suffix, file in (
            ("warm-up", None, sample),
            ("sample", "_sample", sample),
            ("tenth", "", large),
        ):
            ingest = seconds("ingest", file, "--source", source, "--ids", source)
            export = seconds("export", source, "-o", home / "ours.jsonl")
            objects = sum(entry.objects for entry in kg.index(source))
            peer_ingest = _timed(partial(peers.py2neo_ingest, *login, file, source), objects)
            peer_export = _timed(partial(peers.driver_export, driver, source, home / "peer.jsonl"), objects)
            if suffix is not None:
                times |= {f"ingest{suffix}": (peer_ingest, ingest), f"export{suffix}": (peer_export, export)}
    return times


def _merging(data: Path, home: Path) -> Times:
    with kgctl.connect(home, quiet=True) as kg:
        kg.ingest(data / "vg/scene_graphs.json", "vg")
        kg.ingest([data / "coco/instances.json", data / "coco/captions.json"], "coco")
        coco = {graph.image: graph for graph in kg.graphs("coco")}
        pairs = [(graph, coco[graph.same_as[0]]) for graph in kg.graphs("vg", list(coco)) if graph.size]
    (home / "shared.txt").write_text("\n".join(graph.image for graph, _ in pairs))
    peer = _timed(peers.datumaro_merge(pairs, DEFAULT_IOU), len(pairs))
    ours = seconds("align", "vg", "coco", "--name", "merged", "--images", home / "shared.txt")
    copies = [
        (replace(first, image=key, same_as=()), replace(second, image=key, same_as=()))
        for copy in range(MERGE_COPIES)
        for first, second in pairs
        if (key := f"{copy}/{first.image}")
    ]
    return {"align": (peer, ours), "merge_sample": _in_memory(pairs, home), "merge": _in_memory(copies, home)}


def _in_memory(pairs: list[peers.Pair], home: Path) -> tuple[float, float]:
    """A new connection knows no label yet, so kgctl's time includes looking them up in WordNet."""
    sources = {"vg": [first for first, _ in pairs], "coco": [second for _, second in pairs]}
    peer = _timed(peers.box_fusion(pairs, DEFAULT_IOU), len(pairs))
    with kgctl.connect(home, quiet=True) as kg:
        return peer, _timed(lambda: len(kg.merge(sources)), len(pairs))


@contextmanager
def _peer_driver(server: LocalServer) -> Iterator[neo4j.Driver]:
    with neo4j.GraphDatabase.driver(server.start().uri, auth=(USERNAME, server.password)) as driver:
        for label in PEER_LABELS:
            driver.execute_query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.key IS UNIQUE")
        yield driver


def _timed(work: Callable[[], int], expected: int) -> float:
    """`work` returns how much it did, which shows that both sides did the same."""
    start = time.perf_counter()
    done = work()
    if done != expected:
        raise RuntimeError(f"{work} handled {done:,} items, not {expected:,}")
    return time.perf_counter() - start
