"""Write Visual Genome's `scene_graphs.json`, with each image's `image_data.json` fields in its own record."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any

from kgctl.loaders.reading import corner_and_size
from kgctl.loaders.writing import dataset_ids, is_plain_number, numbered_graphs, present, write_array
from kgctl.records import SceneGraph


def write(graphs: Iterable[SceneGraph], stream: IO[bytes]) -> None:
    relationship_ids = count(1)
    with numbered_graphs(graphs, "vg") as numbered:
        write_array((_record(id_, graph, relationship_ids) for id_, graph in numbered), stream)


def _record(image_id: int, graph: SceneGraph, relationship_ids: Iterator[int]) -> dict[str, Any]:
    keep_ids = all(is_plain_number(item.id) for item in graph.objects)
    ids = {item.id: int(item.id) if keep_ids else number for number, item in enumerate(graph.objects, 1)}
    objects = [
        {
            "object_id": ids[item.id],
            **dict(zip("xywh", corner_and_size(item.box), strict=True)),
            "names": (item.label, *item.other_labels),
            "synsets": item.synsets,
            **present(attributes=item.attributes, score=item.score),
        }
        for item in graph.objects
    ]
    relationships = [
        {
            "relationship_id": next(relationship_ids),
            "subject_id": ids[relation.subject],
            "predicate": relation.predicate,
            "object_id": ids[relation.object],
            "synsets": (),
            **present(score=relation.score),
        }
        for relation in graph.relations
    ]
    return {
        "image_id": image_id,
        "objects": objects,
        "relationships": relationships,
        "image_keys": graph.image_keys,
        **present(
            width=graph.width,
            height=graph.height,
            coco_id=dataset_ids(graph).get("coco"),
            path=graph.path,
            captions=graph.captions,
        ),
    }
