"""`kgctl find` against a script that scans the JSON with NLTK, both as commands, at Visual Genome's size."""

import json
import os
import random
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kgctl
from kgctl.loaders.vocabulary import read_vocabulary
from kgctl.loaders.writing import write_array
from kgctl.server.downloads import fetch

IMAGES = 108_000
RUNS = 3
QUESTIONS = {
    "find": ("person riding animal", "person.n.01", "ride", "animal.n.01"),
    "find_common": ("person wearing clothing", "person.n.01", "wear", "clothing.n.01"),
}


def run(data: Path, home: Path, images: int = IMAGES) -> dict[str, float]:
    file = home / "scene_graphs.json"
    with kgctl.connect(home) as kg:
        with file.open("wb") as stream:
            write_array(long_tailed_graphs(data, images), stream)
        kg.ingest(file, "large")
        kg.ensure_wordnet()
        zipfile.ZipFile(fetch("wordnet", kg.progress)[0]).extractall(home / "wordnet")
    wordnet = next((home / "wordnet").rglob("data.noun")).parent
    peer = [str(Path(__file__).with_name("find_peer.py")), str(wordnet), str(file)]
    command = ["-m", "kgctl", "find", "--source", "large", "--format", "json"]

    figures = {"find_first_seconds": _timed([*command, "unicorn"], home, runs=1)[0]}
    for key, (question, *parts) in QUESTIONS.items():
        seconds, output = _timed([*command, question], home, RUNS)
        peer_seconds, peer_output = _timed([*peer, *parts], home, RUNS)
        ours, theirs = {row["image"] for row in json.loads(output)}, {f"vg:{n}" for n in peer_output.split()}
        figures |= {
            key: peer_seconds / seconds,
            f"{key}_seconds": seconds,
            f"{key}_peer_seconds": peer_seconds,
            f"{key}_images": len(ours),
            f"{key}_peer_images": len(theirs),
            f"{key}_shared_images": len(ours & theirs),
        }
    return figures


def long_tailed_graphs(data: Path, images: int) -> Iterator[dict[str, Any]]:
    """Real graphs, joined to about 35 objects an image, with a fifth of their labels made rarer."""
    chance = random.Random(0)
    real = json.loads((data / "vg" / "scene_graphs.json").read_bytes())
    words = read_vocabulary(data / "vocab" / "butd")

    def relabel(label: str) -> str:
        draw = chance.random()
        noun = chance.choice(words.objects) if 0.04 < draw < 0.2 else label
        return f"{chance.choice(words.attributes)} {noun}" if draw < 0.048 else noun

    for number in range(1, images + 1):
        parts = chance.sample(real, 3 + number % 2)
        objects = [{**o, "names": [relabel(o["names"][0])]} for part in parts for o in part["objects"]]
        relations = [relation for part in parts for relation in part["relationships"]]
        yield {"image_id": number, "objects": objects, "relationships": relations}


def _timed(arguments: list[str], home: Path, runs: int) -> tuple[float, str]:
    """The best time of some runs, and their output."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    environment["KGCTL_HOME"] = str(home)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times), done.stdout.decode()
