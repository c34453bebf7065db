"""Which models to run, and how. Choosing them needs no torch, so a run with nothing to do stays quick."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from kgctl.errors import InputError

BOTTOM_UP, OWLVIT, DETR, COMPTRANSR = "bottom-up", "owlvit", "detr", "comptransr"
KBGAN = "kbgan"
PHOTO_MODELS = (DETR, OWLVIT, BOTTOM_UP)


class Recipe(Struct, frozen=True):
    """Each of `models` makes a source. With `stored_boxes` they make one together, from given objects."""

    models: tuple[str, ...]
    stored_boxes: bool = False
    objects: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    relation_checkpoint: Path | None = None
    attribute_checkpoint: Path | None = None
    min_score: float | None = None
    max_objects: int | None = None

    def __post_init__(self) -> None:
        detects_any_label = not self.stored_boxes and self.models != (DETR,)
        relates = self.models != (BOTTOM_UP,)
        if self.min_score is not None and not 0 < self.min_score < 1:
            raise InputError("--min-score must lie between 0 and 1")
        if self.max_objects is not None and (self.max_objects < 1 or self.stored_boxes):
            raise InputError("--max-objects must be at least 1, and does not go with --boxes")
        if (self.objects or self.min_score) and not detects_any_label:
            raise InputError(
                "an object vocabulary and --min-score are for the owlvit and bottom-up detectors"
            )
        if self.objects and KBGAN in self.models:
            raise InputError(
                "a KB-GAN checkpoint knows the objects it was trained on; it takes no list of them"
            )
        if (self.attributes or self.attribute_checkpoint) and BOTTOM_UP not in self.models:
            raise InputError("attributes come from the bottom-up model; add --model bottom-up")
        if self.attributes and self.attribute_checkpoint:
            raise InputError(
                "a bottom-up checkpoint knows the attributes it was trained on; it takes no list of them"
            )
        if self.relation_checkpoint and not relates:
            raise InputError("the bottom-up model makes no relations; add --model owlvit or --model detr")


def choose_models(
    choices: Sequence[str | Path], stored_boxes: bool
) -> tuple[tuple[str, ...], dict[str, Path]]:
    """Sort `--model` values into the models to run and the checkpoints, by kind, that replace their parts."""
    usable = (COMPTRANSR, BOTTOM_UP) if stored_boxes else PHOTO_MODELS
    named: set[str] = set()
    checkpoints: dict[str, Path] = {}
    for choice in choices:
        if (name := str(choice).lower()) in usable:
            named.add(name)
        elif name in PHOTO_MODELS:
            raise InputError(f"--boxes takes the place of a detector, so it does not go with --model {name}")
        elif name != COMPTRANSR:  # which runs after each detector anyway
            path = Path(choice)
            if checkpoints.setdefault(kind := _checkpoint_kind(path), path) != path:
                raise InputError(f"{checkpoints[kind]} and {path} are both {kind} checkpoints; give one")
    if KBGAN in checkpoints:
        if COMPTRANSR in checkpoints or COMPTRANSR in named:
            raise InputError("KB-GAN and CompTransR would both make the relations; give one")
        if stored_boxes or not named:  # else it relates what the named detectors find
            describes = stored_boxes and BOTTOM_UP in named | checkpoints.keys()
            return (KBGAN, BOTTOM_UP) if describes else (KBGAN,), checkpoints
    if stored_boxes:
        named = (named | checkpoints.keys()) or {COMPTRANSR}
    return tuple(name for name in usable if name in named) or usable, checkpoints


def _checkpoint_kind(path: Path) -> str:
    if not path.is_file():
        raise InputError(
            f"{str(path)!r} is neither a model ({', '.join(PHOTO_MODELS)}) nor a checkpoint file"
        )
    from kgctl.models.checkpoints import checkpoint_kind

    if (kind := checkpoint_kind(path)) not in (BOTTOM_UP, COMPTRANSR, KBGAN):
        raise InputError(
            f"{path} is a {kind} checkpoint; generate takes a {COMPTRANSR}, {KBGAN} or {BOTTOM_UP} one"
        )
    return kind
