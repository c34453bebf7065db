"""Write a COCO instances file, with relations as `rel_annotations`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import IO, Any

from kgctl.loaders.photo_folder import photo_stem
from kgctl.loaders.reading import corner_and_size
from kgctl.loaders.writing import NumberedGraphs, dataset_ids, numbered_graphs, present, write_array
from kgctl.records import SceneGraph

Entry = dict[str, Any]


def write(
    graphs: Iterable[SceneGraph],
    stream: IO[bytes],
    labels: Mapping[str, int] | None = None,
    predicates: Mapping[str, int] | None = None,
) -> None:
    """`labels` and `predicates` give every class its id. Without them, classes count from 1, sorted."""
    with numbered_graphs(graphs, "coco") as numbered:
        used_labels: set[str] = set()
        used_predicates: set[str] = set()
        for _, graph in numbered:
            used_labels.update(item.label for item in graph.objects)
            used_predicates.update(relation.predicate for relation in graph.relations)
        label_ids, predicate_ids = labels or _ids(used_labels), predicates or _ids(used_predicates)
        # COCO's tools cannot open a file whose annotations mix boxes and captions.
        sections: dict[str, Iterable[Entry]] = {
            "images": (_image(id_, graph, with_captions=bool(label_ids)) for id_, graph in numbered),
            "annotations": _boxes(numbered, label_ids) if label_ids else _captions(numbered),
            "categories": _categories(label_ids),
            "rel_annotations": _relations(numbered, predicate_ids),
            "rel_categories": _categories(predicate_ids),
        }
        stream.write(b'{"info":{"description":"Exported by kgctl"},"licenses":[]')
        for name, entries in sections.items():
            stream.write(f',\n"{name}":'.encode())
            write_array(entries, stream)
        stream.write(b"}\n")


def _ids(used: set[str]) -> dict[str, int]:
    return {name: id_ for id_, name in enumerate(sorted(used), 1)}


def _categories(ids: Mapping[str, int]) -> Iterator[Entry]:
    return ({"id": id_, "name": name} for name, id_ in ids.items())


def _image(id_: int, graph: SceneGraph, with_captions: bool) -> Entry:
    return present(
        id=id_,
        file_name=_file_name(graph),
        width=graph.width,
        height=graph.height,
        image_keys=graph.image_keys,
        captions=graph.captions if with_captions else None,
    )


def _file_name(graph: SceneGraph) -> str:
    """The photograph's path if known, else the name that its dataset gives it."""
    if graph.path or photo_stem(graph.image) != graph.image:
        return graph.path or graph.image
    if graph.image.startswith("coco:") and "coco" in (ids := dataset_ids(graph)):
        return f"{ids['coco']:012}.jpg"
    return f"{graph.image.rpartition(':')[2]}.jpg"


def _boxes(numbered: NumberedGraphs, label_ids: Mapping[str, int]) -> Iterator[Entry]:
    ids = count(1)
    for image_id, graph in numbered:
        for item in graph.objects:
            bbox = corner_and_size(item.box)
            yield present(
                id=next(ids),
                image_id=image_id,
                category_id=label_ids[item.label],
                bbox=bbox,
                area=round(bbox[2] * bbox[3], 9),
                iscrowd=int("crowd" in item.attributes),
                score=item.score,
                attributes=item.attributes,
                synsets=item.synsets,
                other_labels=item.other_labels,
            )


def _captions(numbered: NumberedGraphs) -> Iterator[Entry]:
    ids = count(1)
    for image_id, graph in numbered:
        for caption in graph.captions:
            yield {"id": next(ids), "image_id": image_id, "caption": caption}


def _relations(numbered: NumberedGraphs, predicate_ids: Mapping[str, int]) -> Iterator[Entry]:
    ids, box_ids = count(1), count(1)
    for image_id, graph in numbered:
        box_id = {item.id: next(box_ids) for item in graph.objects}
        for relation in graph.relations:
            yield present(
                id=next(ids),
                image_id=image_id,
                subject_id=box_id[relation.subject],
                predicate_id=predicate_ids[relation.predicate],
                object_id=box_id[relation.object],
                score=relation.score,
            )
