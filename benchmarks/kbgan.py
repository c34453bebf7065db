"""KB-GAN without photographs: what facts add to the predicate model, and what subgraphs save."""

import json
import time
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import torch
from msgspec.structs import replace
from torchvision.ops import box_convert

import kgctl
from kgctl.loaders.image_list import read_image_list
from kgctl.models.kbgan.backbone import View
from kgctl.models.kbgan.heads import all_pairs
from kgctl.models.kbgan.network import Config, KbGan
from kgctl.models.kbgan.presets import Architecture
from kgctl.models.kbgan.proposals import Proposals
from kgctl.models.sgg.protocol import Protocol

SEEDS = (0, 1, 2)
EPOCHS = {"vrd": 6, "vg": 3}
PROPOSALS = 64
CONCEPTNET = "conceptnet/english_weighted_5col.csv.gz"


def run(data: Path, home: Path) -> dict[str, float]:
    with kgctl.connect(home) as kg:
        kg.ingest_conceptnet(data / CONCEPTNET)
        figures = vrd(kg, data / "vrd", home) | visual_genome(kg, data / "vg", home)
    return (
        {"zero_shot_gain": figures["vrd_zr50_gain"]}
        | figures
        | factorisation(data / "formats" / "visual-genome")
    )


def vrd(kg: kgctl.KnowledgeGraph, folder: Path, scratch: Path) -> dict[str, float]:
    """Predicate detection, pooled, with one guess for a pair."""
    for split in ("train", "test"):
        kg.ingest(folder / f"annotations_{split}.json", f"vrd-{split}")
    protocol = Protocol(("predicate",), at=(50,), average="pooled")
    return _with_and_without(kg, "vrd", scratch, protocol, "vrd-train", None, truth="vrd-test")


def visual_genome(kg: kgctl.KnowledgeGraph, folder: Path, scratch: Path) -> dict[str, float]:
    kg.ingest([folder / "scene_graphs.json", folder / "image_data.json"], "vg")
    train, test = (read_image_list(folder / f"split_{split}.txt") for split in ("train", "test"))
    protocol = Protocol(("predcls",), at=(50,))
    return _with_and_without(kg, "vg", scratch, protocol, "vg", train, truth="vg", images=test)


def _with_and_without(
    kg: kgctl.KnowledgeGraph,
    name: str,
    scratch: Path,
    protocol: Protocol,
    source: str,
    train_images: list[str] | None,
    **scored: Any,
) -> dict[str, float]:
    checkpoint = scratch / "predicates.safetensors"
    runs: dict[str, list[float]] = {}
    for seed in SEEDS:
        for row, facts in (("plain", False), ("facts", True)):
            kg.train_comptransr(
                source, checkpoint, images=train_images, facts=facts, epochs=EPOCHS[name], seed=seed
            )
            report = kg.evaluate_sgg(
                model=checkpoint, protocol=protocol, train=source, train_images=train_images, **scored
            )
            for figure in report.figures:
                values = runs.setdefault(f"{name}_{key_of(figure.metric)}_{row}", [])
                values.append(figure.value or 0.0)
    for metric in ("r50", "mr50", "zr50"):
        pairs = zip(runs[f"{name}_{metric}_facts"], runs[f"{name}_{metric}_plain"], strict=True)
        runs[f"{name}_{metric}_gain"] = [facts - plain for facts, plain in pairs]
    return summary(runs)


def key_of(metric: str) -> str:
    return metric.lower().replace("@", "")


def summary(runs: dict[str, list[float]]) -> dict[str, float]:
    """Each figure's mean over the seeds, and its standard deviation."""
    means = {key: mean(values) for key, values in runs.items()}
    return means | {f"{key}_spread": stdev(values) for key, values in runs.items()}


@torch.no_grad()
def factorisation(folder: Path) -> dict[str, float]:
    """CPU seconds from a feature map to all pairs' predicates, at the paper's sizes.

    The rival is the same network with a region for every two objects. Weights do not matter, so they are
    random; boxes do, so they are real ones.
    """
    graphs = json.loads((folder / "scene_graphs.json").read_bytes())
    objects = next(graph["objects"] for graph in graphs if len(graph["objects"]) >= PROPOSALS)[:PROPOSALS]
    boxes = box_convert(
        torch.tensor([[item[key] for key in "xywh"] for item in objects]).float(), "xywh", "xyxy"
    )
    figures: dict[str, float] = {}
    for name, threshold in (("subgraph", Architecture().subgraph_nms), ("per_pair", 1.0)):
        torch.manual_seed(0)
        sizes = replace(Architecture(), proposals=PROPOSALS, subgraph_nms=threshold)
        network = KbGan(Config(sizes, _names(100), _names(70), (1,) * 70)).eval()
        view = View(torch.randn(1, sizes.width, 600 // 16, 800 // 16), 800, 600)
        proposals = Proposals(boxes, torch.rand(PROPOSALS))
        seconds, regions = min(_timed(network, view, proposals) for _ in range(2))
        figures |= {f"{name}_seconds": seconds, f"{name}_regions": regions}
    return figures | {"factorisation_speedup": figures["per_pair_seconds"] / figures["subgraph_seconds"]}


def _timed(network: KbGan, view: View, proposals: Proposals) -> tuple[float, int]:
    start = time.process_time()
    scene = network(view, proposals, None)
    network.relate(scene, all_pairs(PROPOSALS, view.features.device))
    return time.process_time() - start, len(scene.maps)


def _names(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
