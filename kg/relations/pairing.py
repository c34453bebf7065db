"""Line up two sources for scoring: picture with picture, in the same pixels and the same spelling."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.align.frames import find_frames
from kgctl.records import Relation, SceneGraph, normalise
from kgctl.store.reading import IndexEntry, read_graphs

if TYPE_CHECKING:
    from kgctl import KnowledgeGraph


def counterparts(
    kg: "KnowledgeGraph", source: str, entries: Sequence[IndexEntry], truths: Sequence[SceneGraph]
) -> tuple[list[SceneGraph], Counter[str]]:
    """For each true graph, that of `source` on the same picture, or an empty one; and why any are empty."""
    wanted = {entry.image for entry in entries}
    stored = [entry for entry in kg.index(source) if entry.image in wanted]
    of_image = defaultdict(list)
    for entry, graph in zip(stored, read_graphs(kg.database, source, stored), strict=True):
        of_image[entry.image].append(graph)

    found = []
    missing: Counter[str] = Counter()
    for entry, truth in zip(entries, truths, strict=True):
        # A dataset may hold a photograph twice: the graph under the same key goes first.
        candidates = sorted(of_image[entry.image], key=lambda graph: graph.image != truth.image)
        match = next(filter(None, (_in_pixels_of(truth, graph) for graph in candidates)), None)
        if match is None:
            missing["have boxes that cannot be compared" if candidates else "have no predictions"] += 1
        found.append(match or SceneGraph(truth.image))
    return found, missing


def respell(graph: SceneGraph, predicate_form: Callable[[str], str]) -> SceneGraph:
    """Normalise labels and predicates. Of relations that become equal, the best stays."""
    relations: dict[tuple[str, str, str], Relation] = {}
    for link in graph.relations:
        triple = (link.subject, predicate_form(link.predicate), link.object)
        if triple not in relations or (link.score or 0) > (relations[triple].score or 0):
            relations[triple] = Relation(*triple, link.score)
    objects = tuple(replace(item, label=normalise(item.label)) for item in graph.objects)
    return replace(graph, objects=objects, relations=tuple(relations.values()))


def _in_pixels_of(truth: SceneGraph, graph: SceneGraph) -> SceneGraph | None:
    key = truth.image if truth.image in graph.image_keys else graph.image
    frames = find_frames([truth.image, key], [truth.size, graph.size])
    if len(frames) > 1:
        return None
    (true_x, true_y), (own_x, own_y) = frames[0].scales[0], frames[0].scales[1]
    x, y = own_x / true_x, own_y / true_y
    objects = tuple(
        replace(item, box=(item.box[0] * x, item.box[1] * y, item.box[2] * x, item.box[3] * y))
        for item in graph.objects
    )
    width, height = truth.size or graph.size or (None, None)
    return replace(graph, width=width, height=height, path=graph.path or truth.path, objects=objects)
