"""Training in several processes under `torchrun`. In a lone process, all of this does nothing."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from kgctl.errors import InputError
from kgctl.models.devices import best_device


@contextmanager
def joined() -> Iterator[None]:
    """Join the other processes that `torchrun` started, each on a GPU of its own if there are any."""
    if not distributed.is_torchelastic_launched():
        yield
        return
    if on_gpu := best_device().type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if on_gpu else "gloo")
    try:
        yield
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


def is_first() -> bool:
    """Whether this is the process that writes files and prints."""
    return not distributed.is_torchelastic_launched() or os.environ["RANK"] == "0"


def own_share(order: Tensor) -> Tensor:
    """This process's part of an epoch's `order`, and random numbers of its own from here on.

    All parts are equally long, since the processes take each step together; a few examples come twice.
    """
    if not distributed.is_initialized():
        return order
    rank, processes = distributed.get_rank(), distributed.get_world_size()
    torch.manual_seed(int(torch.randint(2**62, (processes,))[rank]))
    steps = -(-len(order) // processes)
    return order[(torch.arange(steps) * processes + rank) % len(order)]


def synchronised(model: nn.Module, loss: Callable[[Any, Any], Tensor]) -> Callable[[Any], Tensor]:
    """`loss` of a batch, with gradients that are averaged over the processes."""
    step = _Step(model, loss)
    if not distributed.is_initialized():
        return step
    return DistributedDataParallel(step, find_unused_parameters=True)


def mean(value: float) -> float:
    if not distributed.is_initialized():
        return value
    total = torch.tensor(value, device=best_device())
    distributed.all_reduce(total)
    return total.item() / distributed.get_world_size()


def agreed(progress: int) -> int:
    """How far saved training had got, which every process must have found alike."""
    if mean(abs(progress - mean(progress))):
        raise InputError(
            "to resume on several machines, the checkpoint's folder must be one that they all share"
        )
    return progress


class _Step(nn.Module):
    """DistributedDataParallel must be what is called, whichever of the model's methods the loss uses."""

    def __init__(self, model: nn.Module, loss: Callable[[Any, Any], Tensor]) -> None:
        super().__init__()
        self.model = model
        self._loss = loss

    def forward(self, batch: Any) -> Tensor:
        return self._loss(self.model, batch)
