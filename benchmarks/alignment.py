"""Alignment of Visual Genome with COCO against judged pairs, and the label rules on other vocabularies."""

import csv
from pathlib import Path

import kgctl
from benchmarks.commands import seconds
from kgctl import KnowledgeGraph, SceneGraph, SceneObject


def run(data: Path, home: Path) -> dict[str, float]:
    """`f1`, `precision` and `recall` are the default rule's on the test pairs."""
    test = data / "alignment/pairs_test.tsv"
    commands: dict[str, tuple[str | Path, ...]] = {
        "start": ("db", "start"),
        "wordnet": ("ingest", "wordnet"),
        "conceptnet": ("ingest", "conceptnet", data / "conceptnet/english_weighted_5col.csv.gz"),
        "vg": ("ingest", data / "vg/scene_graphs.json", "--source", "vg"),
        "coco": ("ingest", data / "coco/instances.json", data / "coco/captions.json", "--source", "coco"),
        "align": ("align", "vg", "coco", "--name", "merged"),
        "eval": ("eval", "alignment", "merged", "--pairs", test),
    }
    times = {f"{name}_seconds": seconds(*command) for name, command in commands.items()}
    figures = {}
    with kgctl.connect(home) as kg:
        shared = [entry.key for entry in kg.index("coco")]
        kg.align(["vg", "coco"], "paper", rule="paper", images=shared)
        kg.align(["coco", "vg"], "paper_coco_first", rule="paper", images=shared)
        for prefix, name, pairs in [
            ("", "merged", test),
            ("dev_", "merged", data / "alignment/pairs_dev.tsv"),
            ("paper_", "paper", test),
            ("paper_coco_first_", "paper_coco_first", test),
        ]:
            score = kg.evaluate_alignment(name, pairs)
            figures[f"{prefix}f1"] = score.f1
            figures[f"{prefix}precision"] = score.precision
            figures[f"{prefix}recall"] = score.recall
            figures[f"{prefix}errors"] = score.false_merges + score.missed_merges
        for rule in "default", "paper":
            for split in "dev", "test":
                figures[f"labels_{rule}_{split}"] = _label_accuracy(kg, rule, split)
    return figures | times


def _label_accuracy(kg: KnowledgeGraph, rule: str, split: str) -> float:
    """Put each pair of labels on one box, in a picture of its own, and see whether they merge."""
    with (Path(__file__).parent / f"data/labels_{split}.tsv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    sources = {
        column: [
            SceneGraph(str(number), objects=(SceneObject("1", row[column], (0, 0, 10, 10)),))
            for number, row in enumerate(rows)
        ]
        for column in ("first", "second")
    }
    merged = kg.merge(sources, rule=rule)
    return sum((len(g.objects) == 1) == (rows[int(g.image)]["verdict"] == "same") for g in merged) / len(rows)
