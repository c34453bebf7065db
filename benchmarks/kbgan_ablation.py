"""The four rows of KB-GAN's Table 2, with the small preset on the Visual Genome photographs at hand."""

from pathlib import Path
from typing import Any

import kgctl
from benchmarks.kbgan import CONCEPTNET, SEEDS, key_of, summary
from kgctl.loaders.image_list import read_image_list
from kgctl.models.sgg.protocol import Protocol

ROWS = {"plain": (False, False), "kb": (True, False), "gan": (False, True), "kbgan": (True, True)}
METRICS = ("R@50", "R@100", "mAP@0.5")


def run(data: Path, home: Path) -> dict[str, float]:
    with kgctl.connect(home) as kg:
        kg.ingest_conceptnet(data / CONCEPTNET)
        return ablation(kg, data, home)


def ablation(kg: kgctl.KnowledgeGraph, data: Path, scratch: Path) -> dict[str, float]:
    folder, photos = data / "vg", data / "photos" / "vg"
    kg.ingest([folder / "scene_graphs.json", folder / "image_data.json"], "truth", photos=photos)
    at_hand = {path.stem: path for path in photos.glob("*.jpg")}
    train, test = (
        [image for image in read_image_list(folder / f"split_{split}.txt") if image in at_hand]
        for split in ("train", "test")
    )
    checkpoint = scratch / "kbgan.safetensors"
    scored: dict[str, Any] = {"truth": "truth", "images": test, "train_images": train}
    runs: dict[str, list[float]] = {}
    baselines = {}
    for seed in SEEDS:
        for row, (kb, gan) in ROWS.items():
            kg.train_kbgan("truth", checkpoint, images=train, preset="small", kb=kb, gan=gan, seed=seed)
            kg.generate(
                [at_hand[image] for image in test], "kbgan", models=checkpoint, ids="vg", replace=True
            )
            detected = kg.evaluate_sgg("kbgan", **scored)
            given = kg.evaluate_sgg(model=checkpoint, protocol=Protocol(("predcls",), at=(50,)), **scored)
            for figure in (*detected.figures, *given.figures):
                if figure.metric in METRICS:
                    runs.setdefault(f"{figure.task}_{key_of(figure.metric)}_{row}", []).append(
                        figure.value or 0.0
                    )
            baselines = {"predcls_r50_baseline": given.figure("predcls", "R@50").baseline or 0.0}
    return summary(runs) | baselines
