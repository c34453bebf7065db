"""Inputs of Visual Genome's size, made of real graphs under new keys."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kgctl.loaders.vocabulary import read_vocabulary
from kgctl.loaders.writing import write_array

FULL_IMAGES = 108_000
TENTH_IMAGES = FULL_IMAGES // 10
SHIFT_PIXELS = 3


def write_long_tailed(data: Path, images: int, file: Path) -> None:
    """Real graphs, joined to about 35 objects an image, with a fifth of their labels made rarer."""
    chance = random.Random(0)
    words = read_vocabulary(data / "vocab" / "butd")

    def relabelled(item: dict[str, Any]) -> dict[str, Any]:
        draw = chance.random()
        noun = chance.choice(words.objects) if 0.04 < draw < 0.2 else item["names"][0]
        return item | {"names": [f"{chance.choice(words.attributes)} {noun}" if draw < 0.048 else noun]}

    with file.open("wb") as stream:
        graphs = _joined(data, images)
        write_array((graph | {"objects": [*map(relabelled, graph["objects"])]} for graph in graphs), stream)


def write_second_opinion(data: Path, images: int, file: Path) -> None:
    """A fifth of the same images' objects, slightly moved: about as many as COCO has."""
    graphs = (
        {
            "image_id": graph["image_id"],
            "objects": [item | {"x": item["x"] + SHIFT_PIXELS} for item in graph["objects"][::5]],
        }
        for graph in _joined(data, images)
    )
    with file.open("wb") as stream:
        write_array(graphs, stream)


def _joined(data: Path, images: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(1)
    real = json.loads((data / "vg" / "scene_graphs.json").read_bytes())
    for number in range(1, images + 1):
        parts = chance.sample(real, 3 + number % 2)
        yield {
            "image_id": number,
            "objects": [item for part in parts for item in part["objects"]],
            "relationships": [relation for part in parts for relation in part["relationships"]],
        }
