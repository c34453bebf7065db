"""Every graph passes through here on its way in, whichever reader or model made it.

What can only be a mistake about the format is an error. What real datasets are known to hold
is mended or left out, and counted.
"""

from collections import Counter
from functools import lru_cache
from math import inf, isfinite

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.loaders.photo_folder import MAX_FRACTION
from kgctl.records import MAX_OBJECTS, MAX_RELATIONS, MAX_TEXT_LENGTH, Box, Relation, SceneGraph, SceneObject

MAX_SIDE = 10**6
REMEMBERED = 4096  # a few labels, predicates and lists of attributes make up most of a dataset


def check_graph(graph: SceneGraph, place: str, skipped: Counter[str]) -> SceneGraph:
    """Return `graph` fit to store: boxes inside the picture, ids unique, and no relation dangling."""
    try:
        "".join((place, graph.path or "", *graph.captions)).encode()
        return _check(graph, skipped)
    except UnicodeEncodeError as error:  # such as a file name from an archive that was made on Windows
        text = error.object[max(0, error.start - 40) : error.end + 20]
        raise InputError(f"{place!a}: {text!a} is not UTF-8 text") from None
    except ValueError as error:
        raise InputError(f"{place} (image {graph.image[:80]!r}): {error}") from None


def _check(graph: SceneGraph, skipped: Counter[str]) -> SceneGraph:
    key, *same_as = _distinct(graph.image_keys, "an image key") or [""]
    if not graph.image.strip():
        raise ValueError("the image key is empty")
    if len(graph.objects) > MAX_OBJECTS or len(graph.relations) > MAX_RELATIONS:
        raise ValueError(f"an image may have at most {MAX_OBJECTS:,} objects and {MAX_RELATIONS:,} relations")
    if not all(0 <= (side or 0) <= MAX_SIDE for side in (graph.width, graph.height)):
        raise ValueError(f"{graph.width} by {graph.height} is not the size of a picture")
    objects = _objects(graph, skipped)
    width, height = graph.size or (None, None)
    captions = tuple(text for text in graph.captions if text.strip())
    skipped["empty caption"] += len(graph.captions) - len(captions)
    relations = _relations(graph, objects, skipped)
    return SceneGraph(
        key, tuple(same_as), width, height, graph.path, captions, tuple(objects.values()), relations
    )


def _objects(graph: SceneGraph, skipped: Counter[str]) -> dict[str, SceneObject]:
    kept: dict[str, SceneObject] = {}
    size = graph.size
    width, height = size or (MAX_SIDE, MAX_SIDE)
    for item in graph.objects:
        try:
            x1, y1, x2, y2 = box = item.box
            if not (0 <= x1 < x2 <= width and 0 <= y1 < y2 <= height and x2 > 1):
                box = _clip(box, size)
            if item.score is not None:
                _check_score(item.score)
            id_, label = _text(item.id, "its id"), _word(item.label, "its label")
            if id_ in kept:
                skipped["object with a repeated id"] += 1
            elif not label.strip("_ "):
                skipped["object without a label"] += 1
            elif box[0] >= box[2] or box[1] >= box[3]:
                flat = item.box[0] == item.box[2] or item.box[1] == item.box[3]
                skipped["object with an empty box" if flat else "object outside the image"] += 1
            else:
                kept[id_] = SceneObject(
                    id_,
                    label,
                    box,
                    item.score,
                    item.attributes and _distinct(item.attributes, "an attribute"),
                    item.synsets and _distinct(item.synsets, "a synset"),
                    item.other_labels and _distinct(item.other_labels, "a label"),
                    item.merged_from,
                )
        except ValueError as error:
            raise ValueError(f"object {item.id[:80]!r}: {error}") from None
    return kept


def _clip(box: Box, size: tuple[int, int] | None) -> Box:
    x1, y1, x2, y2 = box
    if not isfinite(x1 + y1 + x2 + y2):
        raise ValueError(f"box {list(box)} is not finite")
    if x2 < x1 or y2 < y1:
        raise ValueError(
            f"box {list(box)} has flipped corners; as [x1, y1, x2, y2] it needs x1 <= x2, y1 <= y2"
        )
    if size == (1, 1):
        if x2 > MAX_FRACTION or y2 > MAX_FRACTION:
            raise ValueError(f"box {list(box)} is in pixels, but a size of 1 by 1 means boxes from 0 to 1")
    elif 0 < x2 <= 1 and 0 < y2 <= 1 and min(x1, y1) >= 0 and x1 < x2 and y1 < y2 and any(v % 1 for v in box):
        raise ValueError(f"box {list(box)} runs from 0 to 1; give pixels, or a width and height of 1")
    width, height = size or (inf, inf)
    return (max(0.0, x1), max(0.0, y1), min(x2, float(width)), min(y2, float(height)))


def _relations(
    graph: SceneGraph, objects: dict[str, SceneObject], skipped: Counter[str]
) -> tuple[Relation, ...]:
    kept: dict[tuple[str, str, str], Relation] = {}
    listed = {item.id.strip() for item in graph.objects}
    for relation in graph.relations:
        if relation.score is not None:
            _check_score(relation.score)
        triple = (relation.subject.strip(), _word(relation.predicate, "a predicate"), relation.object.strip())
        subject, predicate, object_ = triple
        if subject not in objects or object_ not in objects:
            known = subject in listed and object_ in listed
            skipped["relation of a skipped object" if known else "relation to an absent object"] += 1
        elif not predicate:
            skipped["relation without a predicate"] += 1
        elif triple in kept:
            skipped["repeated relation"] += 1
            scores = [score for score in (kept[triple].score, relation.score) if score is not None]
            kept[triple] = replace(kept[triple], score=max(scores, default=None))
        else:
            kept[triple] = Relation(*triple, relation.score, relation.other_predicates, relation.sources)
    return tuple(kept.values())


def _check_score(score: float) -> None:
    if not isfinite(score):
        raise ValueError(f"a score is {score}")


def _text(text: str, what: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"{what} is longer than {MAX_TEXT_LENGTH:,} characters")
    if not text.isascii():
        text.encode()
    return text.strip()


_word = lru_cache(REMEMBERED)(_text)


@lru_cache(REMEMBERED)
def _distinct(texts: tuple[str, ...], what: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stripped for text in texts if (stripped := _text(text, what))))
