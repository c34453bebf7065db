"""What the writers of Visual Genome's and COCO's layouts share."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from kgctl.records import SceneGraph


class NumberedGraphs:
    """Graphs on disk, to be gone through more than once, each with a whole number as its image id.

    Images keep their ids if all have one from the same dataset. Otherwise they count from 1.
    """

    def __init__(self, graphs: Iterable[SceneGraph], file: IO[bytes], dataset: str) -> None:
        self._file = file
        shared: list[str] | None = None
        numbers: dict[str, list[int]] = {}
        count = 0
        for graph in graphs:
            file.write(msgspec.json.encode(graph) + b"\n")
            own = dataset_ids(graph)
            shared = [name for name in (own if shared is None else shared) if name in own]
            for name in shared:
                numbers.setdefault(name, []).append(own[name])
            count += 1
        usable = [name for name in shared or () if len(set(numbers[name])) == count]
        usable.sort(key=lambda name: name != dataset)
        self._ids = numbers[usable[0]] if usable else range(1, count + 1)

    def __iter__(self) -> Iterator[tuple[int, SceneGraph]]:
        self._file.seek(0)
        yield from zip(self._ids, map(msgspec.json.Decoder(SceneGraph).decode, self._file), strict=True)


@contextmanager
def numbered_graphs(graphs: Iterable[SceneGraph], dataset: str) -> Iterator[NumberedGraphs]:
    """Where images have ids in several datasets, those of `dataset` are preferred."""
    with TemporaryFile() as file:
        yield NumberedGraphs(graphs, file, dataset)


def dataset_ids(graph: SceneGraph) -> dict[str, int]:
    """The numbers in a graph's keys: `{"vg": 20, "coco": 9}`."""
    ids: dict[str, int] = {}
    for key in graph.image_keys:
        dataset, _, id_ = key.partition(":")
        if is_plain_number(id_):
            ids.setdefault(dataset, int(id_))
    return ids


def is_plain_number(text: str) -> bool:
    """Whether `text` survives as a JSON number in any language, which `007` and very long ids do not."""
    return text.isdecimal() and len(text) < 16 and str(int(text)) == text


def present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, ())}


def write_array(items: Iterable[Any], stream: IO[bytes]) -> None:
    """Write a JSON array, an element a line."""
    stream.write(b"[")
    for number, item in enumerate(items):
        stream.write((b",\n" if number else b"\n") + ascii_json(item))
    stream.write(b"\n]")


def ascii_json(item: Any) -> bytes:
    """pycocotools and most Visual Genome scripts open files in the system's encoding, so escape the rest."""
    encoded = msgspec.json.encode(item)
    return encoded if encoded.isascii() else json.dumps(item, separators=(",", ":")).encode()
