"""A COCO results list: a model's boxes or captions, with ids that only another file explains."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from kgctl.errors import InputError
from kgctl.loaders import coco
from kgctl.loaders.published_names import COCO_CATEGORIES
from kgctl.loaders.reading import Found, Reading
from kgctl.loaders.signs import shows, signs_of
from kgctl.loaders.spool import Spool

SIGNS = frozenset({"item.image_id item.category_id", "item.image_id item.caption"})


def read(paths: Sequence[Path], reading: Reading) -> Iterator[Found]:
    """COCO files among `paths` give the classes and images, and their own annotations are not read."""
    answered = [path for path in paths if shows(signs_of(path), coco.SIGNS)]
    results = [path for path in paths if path not in answered]
    if not results:
        raise InputError(f"{paths[0]}: this is a COCO file, not a list of results")
    if not answered and reading.ids != "coco":
        raise InputError(
            f"{results[0]}: a results list names neither classes nor images; give the COCO file that it "
            "answers too, or --ids coco if both are COCO's own"
        )
    categories = {id_: item for path in answered for id_, item in coco.read_categories(path).items()}
    if not answered:
        categories = {str(id_): coco.Category(id_, name) for id_, name in COCO_CATEGORIES.items()}
    kinds: Counter[str] = Counter()
    annotations = (
        item for path in results for item in coco.read_annotations(path, "item", categories, kinds)
    )
    with closing(Spool(coco.Annotation, annotations)) as spool:
        listed = {str(image.id): image for path in answered for _, image in coco.read_images(path)}
        unclaimed = 0
        for own in spool.groups():
            image = listed.get(str(own[0].image_id)) if answered else coco.Image(own[0].image_id)
            if image is None:
                unclaimed += len(own)
                continue
            place = f"{results[0]}, image {image.id}"
            graph = coco.make_graph(replace(image, captions=None), own, (), categories, reading.ids, place)
            yield Found(place, graph, "box" in kinds, "caption" in kinds)
    if unclaimed and unclaimed == kinds.total():
        raise InputError(f"{results[0]}: none of its image ids is in {answered[0]}")
    reading.skipped["annotation of an unlisted image"] += unclaimed
