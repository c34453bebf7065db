"""Training CompTransR on annotated graphs."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from kgctl.errors import InputError
from kgctl.models.checkpoints import save_checkpoint
from kgctl.models.comptransr.batches import Scene, SceneEncoder, related_rows
from kgctl.models.comptransr.network import CHECKPOINT_KIND, CompTransR, Config
from kgctl.models.kbgan.facts import Knowledge, pretrained_words
from kgctl.models.text import DEFAULT_TEXT_MODEL
from kgctl.models.training import Epoch, Schedule, fit, state_path_for
from kgctl.records import SceneGraph, normalise

_UNRELATED_PER_RELATED = 1.5
_BOX_JITTER = 0.03
_FEATURE_DROPOUT = 0.3
_LEARNING_RATE = 5e-3
_STEPS_PER_EPOCH = 80
_LARGEST_BATCH = 64
_KNOWLEDGE_WIDTH = 32


class _Example(NamedTuple):
    scene: Scene
    rows: Tensor
    """The pair of each relation."""
    predicates: Tensor


def train(
    graphs: Sequence[SceneGraph],
    output: Path,
    *,
    validation: Sequence[SceneGraph] = (),
    epochs: int = 16,
    seed: int = 0,
    max_predicates: int = 200,
    text_model: str = DEFAULT_TEXT_MODEL,
    visual_model: str | None = None,
    facts: dict[str, tuple[str, ...]] | None = None,
) -> list[Epoch]:
    """Train on the commonest predicates of `graphs` and save to `output`. An interrupted call resumes.

    With `validation`, the epoch with the lowest loss on it is saved. With `facts`, each label's sentences
    go through KB-GAN's knowledge module.
    """
    if epochs < 1 or max_predicates < 1:
        raise InputError("epochs and the number of predicates must be at least 1")
    # In key order, so that the weights do not depend on the order in which graphs were stored.
    graphs = sorted((graph for graph in graphs if graph.relations), key=lambda graph: graph.image)
    validation = [graph for graph in validation if graph.relations]
    counts = Counter(sorted(normalise(link.predicate) for graph in graphs for link in graph.relations))
    if not counts:
        raise InputError("The training images have no relations to learn from")
    predicates, predicate_counts = zip(*counts.most_common(max_predicates), strict=True)

    encoder = SceneEncoder(text_model, visual_model, facts or ())
    knowledge = Knowledge(facts, _KNOWLEDGE_WIDTH, _KNOWLEDGE_WIDTH, _KNOWLEDGE_WIDTH) if facts else None
    config = Config(
        predicates,
        predicate_counts,
        text_model,
        encoder.text_width,
        visual_model,
        encoder.visual_width,
        knowledge=knowledge,
    )
    examples, held_out = (_examples(part, encoder, predicates) for part in (graphs, validation))
    pairs = sum(len(graph.objects) ** 2 for graph in graphs)
    objective = _Objective(encoder, min(1.0, _UNRELATED_PER_RELATED * counts.total() / pairs))
    # Small sets get small batches and gentler steps, so that the same number of epochs suits any size.
    batch_size = min(max(len(examples) // _STEPS_PER_EPOCH, 2), _LARGEST_BATCH)
    learning_rate = _LEARNING_RATE * math.sqrt(batch_size / _LARGEST_BATCH)
    words = pretrained_words(facts, _KNOWLEDGE_WIDTH) if facts else None
    model, history = fit(
        lambda: CompTransR(config, words),
        examples,
        objective.loss,
        Schedule(epochs, batch_size, learning_rate, weight_decay=0.2, seed=seed),
        validate=(lambda model: objective.score(model, held_out)) if held_out else None,
        state_path=state_path_for(output),
        identity=[config, hashlib.sha256(msgspec.json.encode([graphs, validation])).hexdigest()],
    )
    seen = (key for graph in (*graphs, *validation) for key in graph.image_keys)
    save_checkpoint(output, CHECKPOINT_KIND, model.state_dict(), config, seen)
    return history


def _examples(
    graphs: Sequence[SceneGraph], encoder: SceneEncoder, predicates: Sequence[str]
) -> list[_Example]:
    """A relation whose predicate is too rare to be learnt gets column 0: its pair is still related."""
    column = {predicate: index for index, predicate in enumerate(predicates, 1)}
    return [
        _Example(
            scene,
            torch.tensor(related_rows(graph)),
            torch.tensor([column.get(normalise(link.predicate), 0) for link in graph.relations]),
        )
        for graph, scene in zip(graphs, encoder.encode(graphs), strict=True)
    ]


class _Objective(NamedTuple):
    encoder: SceneEncoder
    unrelated_share: float
    """Most pairs are unrelated, so a step sees only this share of them."""

    def loss(self, model: CompTransR, examples: list[_Example]) -> Tensor:
        """Cross-entropy of "related" over the sampled pairs, and of each predicate over the related ones."""
        batch = self.encoder.batch([example.scene for example in examples], _BOX_JITTER * model.training)
        batch = batch._replace(appearance=dropout(batch.appearance, _FEATURE_DROPOUT, model.training))
        sizes = torch.tensor([len(example.scene.boxes) ** 2 for example in examples])
        starts = sizes.cumsum(0) - sizes
        rows = torch.cat([example.rows + start for example, start in zip(examples, starts, strict=True)])
        related, relation_pairs = rows.unique(return_inverse=True)
        sampled = (torch.rand(len(batch.subjects)) < self.unrelated_share) & (batch.subjects != batch.objects)
        sampled[related] = False

        device = next(model.parameters()).device
        logits = model(batch.select(torch.cat([related, sampled.nonzero()[:, 0]])).to(device))
        targets = torch.zeros(logits.shape[1:])
        targets[relation_pairs, torch.cat([example.predicates for example in examples])] = 1
        targets[: len(related), 0] = 1
        targets = targets.to(device).expand_as(logits)
        # The offset undoes the sampling, so that the model's own logit stays a true log-odds.
        relatedness = binary_cross_entropy_with_logits(
            logits[..., 0] - math.log(self.unrelated_share), targets[..., 0], reduction="sum"
        )
        naming = binary_cross_entropy_with_logits(
            logits[:, : len(related), 1:], targets[:, : len(related), 1:], reduction="sum"
        )
        return (relatedness + naming) / (len(related) * len(logits))

    def score(self, model: CompTransR, examples: list[_Example]) -> float:
        """Minus the loss, on the same sample of pairs in every epoch."""
        torch.manual_seed(0)
        starts = range(0, len(examples), _LARGEST_BATCH)
        return -sum(self.loss(model, examples[i : i + _LARGEST_BATCH]).item() for i in starts) / len(starts)
