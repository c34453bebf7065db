"""The one training loop: seeded, resumable, and keeping the epoch that validates best."""

import hashlib
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import torch
from torch import Tensor, nn
from tqdm import tqdm

from kgctl.errors import InputError, KgctlError
from kgctl.models import distributed
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint
from kgctl.models.devices import best_device, mixed_precision

Model = TypeVar("Model", bound=nn.Module)
Example = TypeVar("Example")

_STATE_KIND = "training state"
_WARM_UP_SHARE = 0.05


class Schedule(msgspec.Struct, frozen=True):
    """AdamW, with a short warm-up and then a cosine decay to zero."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    max_gradient_norm: float = 5.0
    seed: int = 0
    sgd: bool = False
    """Instead, SGD with momentum, whose rate falls to a tenth for the last third."""


class Epoch(msgspec.Struct, frozen=True):
    loss: float
    validation: float | None


class _Progress(msgspec.Struct):
    run: str
    history: list[Epoch]


def fit(
    build: Callable[[], Model],
    examples: Sequence[Example],
    loss: Callable[[Model, list[Example]], Tensor],
    schedule: Schedule,
    *,
    validate: Callable[[Model], float] | None = None,
    state_path: Path | None = None,
    identity: object = None,
    device: torch.device | None = None,
) -> tuple[Model, list[Epoch]]:
    """Train what `build` returns on shuffled batches, and return it in evaluation mode, with its history.

    `loss` moves its batch to the model's device, and draws any random numbers from torch.
    With `validate` (higher is better) the best epoch's weights are returned, else the last's.
    `state_path` is rewritten after each epoch and removed at the end. A run that finds it continues to the
    very weights of an unbroken run, if the schedule and `identity` (anything that msgspec can encode: the
    data and the configuration) are the same; otherwise it starts again.
    Within `distributed.joined()`, each process takes batches of `schedule.batch_size` from its own share.
    """
    if not examples:
        raise InputError("There is nothing to train on")
    device = device or best_device()
    torch.manual_seed(schedule.seed)
    model = build().to(device)
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = (
        torch.optim.SGD(trainable, momentum=0.9, weight_decay=schedule.weight_decay)
        if schedule.sgd
        else torch.optim.AdamW(trainable, weight_decay=schedule.weight_decay, fused=True)
    )

    run = hashlib.sha256(msgspec.json.encode([schedule, len(examples), identity])).hexdigest()
    history, best = _resume(state_path, run, model, optimizer) if state_path else ([], {})
    done = distributed.agreed(len(history))
    batch_loss = distributed.synchronised(model, loss)
    state_path = state_path if distributed.is_first() else None
    hidden = None if distributed.is_first() else True
    bar = tqdm(
        range(done, schedule.epochs), "Training", schedule.epochs, initial=done, unit="epoch", disable=hidden
    )
    for epoch in bar:
        # Seeding each epoch anew spares us from saving the generators' states.
        torch.manual_seed(schedule.seed * 1_000_003 + epoch + 1)
        mean_loss = _train_epoch(model, optimizer, examples, batch_loss, schedule, epoch, device)
        model.eval()
        with torch.no_grad():
            score = validate(model) if validate else None
        if score is not None and all(score >= e.validation for e in history if e.validation is not None):
            best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
        history.append(Epoch(mean_loss, score))
        bar.set_postfix({"loss": mean_loss} | ({} if score is None else {"validation": score}))
        if state_path:
            _save_state(state_path, _Progress(run, history), model, optimizer, best)

    if best:
        model.load_state_dict(best)
    if state_path:
        state_path.unlink(missing_ok=True)
    return model.eval(), history


def state_path_for(checkpoint: Path) -> Path:
    """Where the unfinished training of `checkpoint` is kept."""
    if checkpoint.is_dir():  # better said now than after the last epoch
        raise InputError(f"{checkpoint} is a folder; name a file for the checkpoint")
    return checkpoint.with_name(f"{checkpoint.name}.resume")


def _train_epoch(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    examples: Sequence[Example],
    loss: Callable[[list[Example]], Tensor],
    schedule: Schedule,
    epoch: int,
    device: torch.device,
) -> float:
    model.train()
    order = distributed.own_share(torch.randperm(len(examples)))
    batches = order.split(schedule.batch_size)
    total = 0.0
    for step, positions in enumerate(batches):
        elapsed = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
        decay = (1 if elapsed < 2 / 3 else 0.1) if schedule.sgd else (1 + math.cos(math.pi * elapsed)) / 2
        rate = min(elapsed / _WARM_UP_SHARE, decay)
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * rate
        with mixed_precision(device):
            value = loss([examples[position] for position in positions.tolist()])
        if not value.isfinite():
            raise KgctlError(f"The loss became {value.item()} in epoch {epoch + 1}, so training stopped")
        optimizer.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), schedule.max_gradient_norm, foreach=True)
        optimizer.step()
        total += value.item()
    return distributed.mean(total / len(batches))


def _save_state(
    path: Path,
    progress: _Progress,
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    best: dict[str, Tensor],
) -> None:
    groups = {"model": model.state_dict(), "best": best, **optimizer.state_dict()["state"]}
    tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
    save_checkpoint(path, _STATE_KIND, tensors, progress)


def _resume(
    path: Path, run: str, model: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[list[Epoch], dict[str, Tensor]]:
    """Restore `model` and `optimizer`; return the history and the best weights so far."""
    if not path.exists():
        return [], {}
    state = load_checkpoint(path, _STATE_KIND, _Progress)
    if state.config.run != run:
        return [], {}
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in state.tensors.items():
        group, name = key.split("/", 1)
        groups.setdefault(group, {})[name] = tensor
    model.load_state_dict(groups.pop("model"))
    best = groups.pop("best", {})
    moments = {int(parameter): named for parameter, named in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return state.config.history, best
