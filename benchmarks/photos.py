"""Scene graphs from Visual Genome's test photographs: how right they are, and how fast they come."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from PIL import Image
from transformers import AutoProcessor, DetrForObjectDetection, OwlViTForObjectDetection

import kgctl
from kgctl import SceneGraph, SceneObject
from kgctl.loaders.image_list import read_image_list
from kgctl.models.bottom_up.built_in import built_in
from kgctl.models.comptransr import RelationPredictor
from kgctl.models.detection import detr, owlvit
from kgctl.models.devices import best_device
from kgctl.models.pretrained import load_pretrained
from kgctl.models.sgg.protocol import Protocol

PROTOCOL = Protocol(("sggen",), at=(50,), labels="wordnet")
PLAIN_SAMPLE_STEP = 13  # the plain pipelines are slow, and take much the same time on every picture


class Seconds(NamedTuple):
    """For one picture."""

    wall: float
    cpu: float


def run(data: Path, home: Path) -> dict[str, float]:
    test = set(read_image_list(data / "vg" / "split_test.txt"))
    everything = sorted((data / "photos" / "vg").glob("*.jpg"))
    photos = [path for path in everything if path.stem in test]
    with kgctl.connect(home) as kg:
        # Downloads, WordNet and the encoded vocabulary are paid for once on a machine, so they are not timed.
        kg.generate(next(path for path in everything if path.stem not in test), "warm-up")
        ours = _timed(lambda: kg.generate(photos, ids="vg"), len(photos))
        accuracy = _accuracy(kg, data / "vg", [path.stem for path in photos])

    plain = PlainPipelines()
    sample = photos[PLAIN_SAMPLE_STEP // 2 :: PLAIN_SAMPLE_STEP]
    theirs = _timed(lambda: plain.run(sample), len(sample))
    without_text = 1 - plain.text_cpu_seconds / (theirs.cpu * len(sample))
    return accuracy | {
        "generate_pictures_per_second": 1 / ours.wall,
        "plain_pictures_per_second": 1 / theirs.wall,
        "generate_speedup": theirs.wall / ours.wall,
        "generate_cpu_speedup": theirs.cpu / ours.cpu,
        "generate_cpu_speedup_without_text": without_text * theirs.cpu / ours.cpu,
    }


def _accuracy(kg: kgctl.KnowledgeGraph, folder: Path, images: list[str]) -> dict[str, float]:
    kg.ingest([folder / "scene_graphs.json", folder / "image_data.json"], "vg-photos")
    inputs = kg.source("photos").inputs
    kg.align(inputs, "union", rule="none")
    kg.align(inputs, "no-preference")
    figures = {}
    for source in (*inputs, "union", "no-preference", "photos"):
        report = kg.evaluate_sgg(
            source,
            truth="vg-photos",
            images=images,
            train_images=read_image_list(folder / "split_train.txt"),
            protocol=PROTOCOL,
        )
        name = "integrated" if source == "photos" else source.removeprefix("photos-").replace("-", "_")
        figures[f"photos_f1_{name}"] = report.figure("objects", "F1").value or 0.0
        figures[f"photos_r50_{name}"] = report.figure("sggen", "R@50").value or 0.0
    return figures


def _timed(work: Callable[[], object], pictures: int) -> Seconds:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Seconds((time.perf_counter() - wall) / pictures, (time.process_time() - cpu) / pictures)


class PlainPipelines:
    """Each source as its model card makes it: processor, model and post-processing, a picture at a time.

    They are spared what `generate` is timed with: loading, attributes, storing and alignment. All of a
    vocabulary goes into one pass; `transformers.pipeline` would run the backbone again for every label.
    """

    def __init__(self) -> None:
        self._device = best_device()
        self._owl_processor = load_pretrained(AutoProcessor, owlvit.PRETRAINED)
        self._owl = load_pretrained(OwlViTForObjectDetection, owlvit.PRETRAINED).to(self._device)
        self._detr_processor = load_pretrained(AutoProcessor, detr.PRETRAINED)
        self._detr = load_pretrained(DetrForObjectDetection, detr.PRETRAINED).to(self._device)
        self._relations = RelationPredictor.load()
        self.text_cpu_seconds = 0.0
        self._owl.owlvit.text_model.register_forward_pre_hook(lambda *_: self._clock_text(-1))
        self._owl.owlvit.text_model.register_forward_hook(lambda *_: self._clock_text(1))

    @torch.inference_mode()
    def run(self, paths: Sequence[Path]) -> None:
        for path in paths:
            image = Image.open(path).convert("RGB")
            self._run_owlvit(image, built_in().whole_objects)
            self._relations.predict([self._run_owlvit(image, built_in().objects)])
            self._relations.predict([self._run_detr(image)])

    def _run_owlvit(self, image: Image.Image, labels: Sequence[str]) -> SceneGraph:
        inputs = self._owl_processor(text=[list(labels)], images=image, return_tensors="pt")
        (found,) = self._owl_processor.post_process_grounded_object_detection(
            self._owl(**inputs.to(self._device)), threshold=0.3, target_sizes=[image.size[::-1]]
        )
        return _graph(found, labels)

    def _run_detr(self, image: Image.Image) -> SceneGraph:
        inputs = self._detr_processor(images=image, return_tensors="pt")
        (found,) = self._detr_processor.post_process_object_detection(
            self._detr(**inputs.to(self._device)), threshold=0.98, target_sizes=[image.size[::-1]]
        )
        return _graph(found, self._detr.config.id2label)

    def _clock_text(self, sign: int) -> None:
        self.text_cpu_seconds += sign * time.process_time()


def _graph(found: dict[str, Any], labels: Any) -> SceneGraph:
    rows = zip(found["labels"].tolist(), found["boxes"].tolist(), found["scores"].tolist(), strict=True)
    objects = (SceneObject(str(n), labels[label], tuple(box), score) for n, (label, box, score) in enumerate(rows))
    return SceneGraph("plain", objects=tuple(objects))
