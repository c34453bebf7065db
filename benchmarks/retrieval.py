"""Image-caption retrieval on Visual Genome, COCO, their unmerged union and their alignment."""

from pathlib import Path

import kgctl
from kgctl.loaders.image_list import read_image_list
from kgctl.retrieval.evaluation import MEASURES

SOURCES = ("vg", "coco", "union", "merged")


def run(data: Path, home: Path) -> dict[str, float]:
    """`rsum` and `caption_r1` are the default recipe's on the aligned source. Recalls are in percent."""
    train, val, test = (
        [f"vg:{image}" for image in read_image_list(data / "retrieval" / f"split_{name}.txt")]
        for name in ("train", "val", "test")
    )
    figures = {}
    with kgctl.connect(home) as kg:
        kg.ingest([data / "vg/scene_graphs.json", data / "vg/image_data.json"], "vg")
        kg.ingest([data / "coco/instances.json", data / "coco/captions.json"], "coco")
        kg.align(["vg", "coco"], "union", rule="none", images=train + val + test)
        kg.align(["vg", "coco"], "merged", images=train + val + test)

        scores = kg.evaluate_retrieval(SOURCES, images=test)
        for recipe in ("paper", "default"):
            scores += kg.evaluate_retrieval(SOURCES, images=test, train=train, val=val, recipe=recipe)
        for score in scores:
            for measure in MEASURES:
                key = f"{score.source}_{score.method}_{measure}"
                figures[key] = score.mean(measure)
                if (spread := score.spread(measure)) is not None:
                    figures[f"{key}_sd"] = spread
    return {measure: figures[f"merged_default_{measure}"] for measure in ("rsum", "caption_r1")} | figures
