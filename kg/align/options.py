"""The choices that shape an alignment."""

from dataclasses import dataclass, field
from math import isfinite

from kgctl.errors import InputError

RULES = ("default", "paper", "none")
DEFAULT_IOU = 0.3


@dataclass(frozen=True)
class Overrides:
    """Corrections to the label rule. Labels are normalised, and each pair is sorted."""

    same: tuple[tuple[str, str], ...] = ()
    different: tuple[tuple[str, str], ...] = ()
    synsets: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class AlignOptions:
    rule: str = "default"
    iou: float = DEFAULT_IOU
    min_score: float | None = None
    prefer: str | None = None
    overrides: Overrides = field(default_factory=Overrides)

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise InputError(f"unknown rule {self.rule!r}; choose from {', '.join(RULES)}")
        if not 0 <= self.iou < 1:
            raise InputError(
                f"boxes must overlap by more than --iou, so it is from 0 to below 1, not {self.iou}"
            )
        if self.min_score is not None and not isfinite(self.min_score):
            raise InputError(f"the least score cannot be {self.min_score}")

    def keeps(self, score: float | None) -> bool:
        """Annotations have no score, and are always kept."""
        return score is None or self.min_score is None or score >= self.min_score
