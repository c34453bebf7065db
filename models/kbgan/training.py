"""The phases of Algorithm 1, from examples to a checkpoint."""

import hashlib
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

import msgspec
import torch
from msgspec.structs import replace
from torch import Tensor
from torchvision.transforms.functional import to_pil_image
from torchvision.utils import make_grid

from kgctl.errors import InputError
from kgctl.loaders.files import replacing
from kgctl.models import distributed
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint
from kgctl.models.devices import best_device
from kgctl.models.kbgan.examples import Example
from kgctl.models.kbgan.facts import Facts, Knowledge, pretrained_words
from kgctl.models.kbgan.network import Config, KbGan
from kgctl.models.kbgan.objectives import Trainee
from kgctl.models.kbgan.predictor import KbGanPredictor
from kgctl.models.kbgan.presets import Preset
from kgctl.models.kbgan.reconstruction import Reconstruction
from kgctl.models.recipe import KBGAN
from kgctl.models.sgg.baseline import LabelCounts
from kgctl.models.sgg.protocol import Protocol
from kgctl.models.sgg.scoring import Scorer
from kgctl.models.training import Epoch, Schedule, fit, state_path_for

_PHASE_KIND = "training phase"
_SHEET_PICTURES = 8


class Trained(NamedTuple):
    history: dict[str, list[Epoch]]
    """By phase: "generator", "rpn" and "joint". Validation is SGGen R@50."""
    sheet: Path | None


class _Phase(NamedTuple):
    loss: Callable[[Trainee, list[Example]], Tensor]
    schedule: Schedule
    validate: Callable[[Trainee], float] | None = None


def train(
    examples: Sequence[Example],
    output: Path,
    preset: Preset,
    *,
    validation: Sequence[Example] = (),
    facts: Facts | None = None,
    glove: Path | None = None,
    gan: bool = True,
    start_from: Sequence[Path] = (),
    seed: int = 0,
    say: Callable[[str], None] = lambda _: None,
) -> Trained:
    """Train and save to `output`, with a sheet of reconstructions beside it. An interrupted call resumes."""
    folder = state_path_for(output)
    config = _configure(examples, preset, facts)
    words = pretrained_words(config.knowledge.facts, preset.word_width, glove) if config.knowledge else None
    torch.manual_seed(seed)
    network = KbGan(config, pretrained=True, word_vectors=words)
    for path in start_from:
        _start_from(network, path)
    trainee = Trainee(
        network, Reconstruction(len(config.labels), preset) if gan else None, preset.sampled_pairs
    )

    phases = {}
    if gan:
        phases["generator"] = _Phase(Trainee.generator_loss, preset.generator)
    if config.has_rpn:
        phases["rpn"] = _Phase(Trainee.rpn_loss, preset.rpn)
    phases["joint"] = _Phase(
        Trainee.joint_loss, preset.joint, partial(_recall, validation) if validation else None
    )

    inputs = [examples, validation, config, preset, gan, seed, [str(path) for path in (glove, *start_from)]]
    run = hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:16]
    history = {}
    with distributed.joined():
        trainee.to(best_device())
        for name, phase in phases.items():
            say(f"Training phase: {name}")
            seeded = phase._replace(schedule=replace(phase.schedule, seed=seed))
            history[name] = _run(trainee, examples, seeded, folder / f"{name}-{run}")
    sheet = output.with_name(f"{output.name}.png") if gan else None
    if distributed.is_first():
        seen = (key for example in (*examples, *validation) for key in example.graph.image_keys)
        save_checkpoint(output, KBGAN, network.state_dict(), config, seen)
        if sheet:
            _write_sheet(trainee.eval(), list(examples[:_SHEET_PICTURES]), sheet)
        rmtree(folder)
    return Trained(history, sheet)


def _configure(examples: Sequence[Example], preset: Preset, facts: Facts | None) -> Config:
    counts = Counter(sorted(link.predicate for example in examples for link in example.graph.relations))
    if not counts:
        raise InputError("the training images have no relations to learn from")
    labels = tuple(sorted({item.label for example in examples for item in example.graph.objects}))
    knowledge = None
    if facts:
        by_label = {label: tuple(facts.get(label, ())) for label in labels}
        knowledge = Knowledge(by_label, preset.word_width, preset.fact_width, preset.memory_width)
    has_rpn = examples[0].boxes is None
    return Config(preset.architecture, labels, tuple(counts), tuple(counts.values()), knowledge, has_rpn)


def _start_from(network: KbGan, path: Path) -> None:
    """Take the weights of the parts that an earlier checkpoint has too."""
    earlier, config = load_checkpoint(path, KBGAN, Config), network.config
    compared = operator.attrgetter("architecture", "labels", "predicates")
    other_facts = (
        earlier.config.knowledge and config.knowledge and earlier.config.knowledge != config.knowledge
    )
    if other_facts or compared(earlier.config) != compared(config):
        raise InputError(
            f"cannot start from {path}: it has another preset, backbone, vocabulary or other facts"
        )
    network.load_state_dict(earlier.tensors, strict=False)


def _run(trainee: Trainee, examples: Sequence[Example], phase: _Phase, finished: Path) -> list[Epoch]:
    """Run a phase and keep its result in `finished`, or take it from there."""
    if distributed.agreed(finished.exists()):
        saved = load_checkpoint(finished, _PHASE_KIND, list[Epoch])
        trainee.load_state_dict(saved.tensors)
        return saved.config
    state = finished.with_suffix(".state")
    _, history = fit(
        lambda: trainee, examples, phase.loss, phase.schedule, validate=phase.validate, state_path=state
    )
    if distributed.is_first():
        save_checkpoint(finished, _PHASE_KIND, trainee.state_dict(), history)
    return history


def _recall(examples: Sequence[Example], trainee: Trainee) -> float:
    predictor = KbGanPredictor(trainee.network)
    predicted = []
    for graph, boxes in examples:
        view = trainee.reader.view(trainee.network.backbone, graph)
        predicted.append(
            replace(boxes, relations=predictor.relate(boxes, view))
            if boxes
            else predictor.detect(graph, view)
        )
    scorer = Scorer([example.graph for example in examples], Protocol(at=(50,)), operator.eq, LabelCounts([]))
    return scorer.relations(predicted, "sggen")[0].value or 0.0


def _write_sheet(trainee: Trainee, examples: list[Example], path: Path) -> None:
    grid = make_grid(trainee.sheet(examples).cpu(), nrow=len(examples), normalize=True, value_range=(-1, 1))
    with replacing(path) as stream:
        to_pil_image(grid).save(stream, "PNG")
