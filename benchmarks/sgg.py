"""Relation prediction on VRD and Visual Genome, and scene graphs from photographs."""

import json
from pathlib import Path
from statistics import mean, stdev

import kgctl
from benchmarks import photos
from kgctl.loaders.image_list import read_image_list
from kgctl.models.sgg.protocol import Protocol
from kgctl.models.sgg.scoring import Figure

SEEDS = (0, 1, 2)
BALANCE = 0.5  # chosen on an eighth of VG's train split


def run(data: Path, home: Path) -> dict[str, float]:
    figures = photos.run(data, home)
    with kgctl.connect(home) as kg:
        return vrd(kg, data / "vrd", home) | visual_genome(kg, data / "vg") | figures


def vrd(kg: kgctl.KnowledgeGraph, folder: Path, scratch: Path) -> dict[str, float]:
    """Predicate detection R@50, pooled, with 1 and 70 guesses for a pair."""
    for split in ("train", "test"):
        kg.ingest(folder / f"annotations_{split}.json", f"vrd-{split}")
    # Repeated triples are stored once, but published figures divide by all of them.
    listed = sum(map(len, json.loads((folder / "annotations_test.json").read_bytes()).values()))
    checkpoints = [scratch / f"vrd-{seed}.safetensors" for seed in SEEDS]
    for seed, checkpoint in zip(SEEDS, checkpoints, strict=True):
        kg.train_comptransr("vrd-train", checkpoint, seed=seed)

    figures = {}
    for guesses in (1, 70):
        protocol = Protocol(("predicate",), at=(50,), per_pair=guesses, average="pooled")
        reports = [
            kg.evaluate_sgg(truth="vrd-test", train="vrd-train", model=checkpoint, protocol=protocol)
            for checkpoint in checkpoints
        ]
        scale = reports[0].true_relations / listed
        values, baselines = zip(
            *(_pair(report.figure("predicate", "R@50")) for report in reports), strict=True
        )
        figures[f"vrd_r50_k{guesses}"] = scale * mean(values)
        figures[f"vrd_r50_k{guesses}_spread"] = scale * stdev(values)
        figures[f"vrd_r50_k{guesses}_baseline"] = scale * baselines[0]
    return figures


def visual_genome(kg: kgctl.KnowledgeGraph, folder: Path) -> dict[str, float]:
    """PredCls of the shipped checkpoint on the test split. Recall and mean recall come from one ranking."""
    kg.ingest([folder / "scene_graphs.json", folder / "image_data.json"], "vg-relations")
    report = kg.evaluate_sgg(
        truth="vg-relations",
        images=read_image_list(folder / "split_test.txt"),
        train_images=read_image_list(folder / "split_train.txt"),
        model="comptransr",
        balance=BALANCE,
        protocol=Protocol(("predcls",), at=(50,)),
    )
    figures = {}
    for key, metric in (("vg_r50", "R@50"), ("vg_mr50", "mR@50"), ("vg_zr50", "zR@50")):
        figures[key], figures[f"{key}_baseline"] = _pair(report.figure("predcls", metric))
    return figures | {"vg_mean_recall_ratio": figures["vg_mr50"] / figures["vg_mr50_baseline"]}


def _pair(figure: Figure) -> tuple[float, float]:
    if figure.value is None or figure.baseline is None:
        raise ValueError(f"this data gives no {figure.metric}")
    return figure.value, figure.baseline
