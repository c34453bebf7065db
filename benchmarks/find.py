"""`kgctl find` against a script that scans the JSON with NLTK, both as commands, at Visual Genome's size."""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import kgctl
from benchmarks.large import FULL_IMAGES, write_long_tailed
from kgctl.server.downloads import fetch

RUNS = 2
QUESTIONS = {
    "find": ("person riding animal", "person.n.01", "ride", "animal.n.01"),
    "find_common": ("person wearing clothing", "person.n.01", "wear", "clothing.n.01"),
}


def run(data: Path, home: Path, images: int = FULL_IMAGES) -> dict[str, float]:
    file = home / "scene_graphs.json"
    with kgctl.connect(home) as kg:
        write_long_tailed(data, images, file)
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
