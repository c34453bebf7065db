"""Image-caption retrieval on Visual Genome, COCO, their unmerged union and their alignment."""

from pathlib import Path

import kgctl
from kgctl.loaders.image_list import read_image_list
from kgctl.retrieval.evaluation import MEASURES
from kgctl.retrieval.retrievers import load_retriever

SOURCES = ("vg", "coco", "union", "merged")
INDEX_QUERIES = 200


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

        model = home / "retrieval.safetensors"
        kg.train_retrieval("merged", model, images=train, val=val)
        queries = [graph.captions[0] for graph in kg.graphs("merged", test[:INDEX_QUERIES])]
        figures["index_agreement_words"] = index_agreement(kg, queries, None)
        figures["index_agreement_model"] = index_agreement(kg, queries, model)
    return {measure: figures[f"merged_default_{measure}"] for measure in ("rsum", "caption_r1")} | figures


def index_agreement(kg: kgctl.KnowledgeGraph, queries: list[str], model: Path | None) -> float:
    """The percentage of the exact ten best images that `search` lists."""
    retriever = load_retriever(model)
    graphs = list(kg.graphs("merged"))
    exact = (retriever.embed_texts(queries) @ retriever.embed_graphs(graphs).T).topk(10).indices.tolist()
    shared = [
        {hit.image for hit in kg.search(query, "merged", model=model)} & {graphs[row].image for row in best}
        for query, best in zip(queries, exact, strict=True)
    ]
    return 100 * sum(map(len, shared)) / (10 * len(queries))
