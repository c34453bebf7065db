"""Checkpoints: one safetensors file that says what it is, how it was built and what it has seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from kgctl.errors import InputError

FORMAT_VERSION = 1
SHIPPED_CHECKPOINT = Path(__file__).parent / "data" / "comptransr-vg.safetensors"
_METADATA_KEY = "kgctl"

Config = TypeVar("Config")


@dataclass(frozen=True)
class Checkpoint(Generic[Config]):
    tensors: dict[str, Tensor]
    config: Config
    training_images: tuple[str, ...]
    """Every key of every picture that training saw, so that an evaluation can report an overlap."""


class _Header(msgspec.Struct):
    kind: str
    version: int
    config: msgspec.Raw
    training_images: tuple[str, ...]


def save_checkpoint(
    path: Path, kind: str, tensors: Mapping[str, Tensor], config: object, training_images: Iterable[str] = ()
) -> None:
    """Replace `path` atomically. `config` is a msgspec struct, a dataclass or plain JSON values."""
    header = _Header(
        kind, FORMAT_VERSION, msgspec.Raw(msgspec.json.encode(config)), tuple(sorted(set(training_images)))
    )
    content = save(
        {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()},
        {_METADATA_KEY: msgspec.json.encode(header).decode()},
    )
    unfinished = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error


def load_checkpoint(path: Path, kind: str, config_type: type[Config]) -> Checkpoint[Config]:
    """Read a checkpoint of this `kind` onto the CPU."""
    header = _read_header(path)
    if header.kind != kind:
        raise InputError(f"{path} is a {header.kind} checkpoint, not a {kind} one")
    try:
        config = msgspec.json.decode(header.config, type=config_type)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} has a damaged configuration: {error}") from error
    with safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    return Checkpoint(tensors, config, header.training_images)


def checkpoint_kind(path: Path) -> str:
    """Which model `path` holds, without reading its weights."""
    return _read_header(path).kind


def training_images(path: Path) -> tuple[str, ...]:
    """The keys of the pictures that `path` was trained on, without reading its weights."""
    return _read_header(path).training_images


def _read_header(path: Path) -> _Header:
    if not path.is_file():
        raise InputError(f"There is no checkpoint at {path}")
    try:
        with safe_open(path, "pt") as file:
            header = msgspec.json.decode((file.metadata() or {})[_METADATA_KEY], type=_Header)
    except (OSError, SafetensorError, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a kgctl checkpoint") from error
    if header.version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer kgctl (format {header.version}); upgrade to read it")
    return header
