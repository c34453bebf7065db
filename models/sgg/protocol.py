"""The choices that decide what "R@K" means. It imports no numpy, so the command line can show them."""

from dataclasses import dataclass
from typing import Literal, get_args

from kgctl.errors import InputError

Task = Literal["predicate", "predcls", "phrdet", "sggen"]
Average = Literal["per-image", "pooled"]
Labels = Literal["exact", "wordnet"]

MIN_IOU = 0.5
HYPERNYM_STEPS = 3

_TASKS = {
    "predicate": "the true boxes, labels and related pairs are given",
    "predcls": "the true boxes and labels are given; all pairs are ranked",
    "phrdet": f"the box around subject and object needs IoU >= {MIN_IOU}",
    "sggen": f"the subject's and the object's box each need IoU >= {MIN_IOU}",
}
_AVERAGES = {
    "per-image": "the mean of each image's recall",
    "pooled": "all hits divided by all true relations",
}
_LABELS = {
    "exact": "equal, but for case and underscores",
    "wordnet": f"equal, or one's first noun sense is at most {HYPERNYM_STEPS} steps above the other's; "
    "plurals count as singulars, and predicates as their lemmas",
}


@dataclass(frozen=True)
class Protocol:
    """No `tasks` means predicate and predcls on the true objects, and phrdet and sggen on others."""

    tasks: tuple[Task, ...] = ()
    at: tuple[int, ...] = (50, 100)
    per_pair: int = 1
    average: Average = "per-image"
    labels: Labels = "exact"

    def __post_init__(self) -> None:
        if min(self.at, default=0) < 1 or self.per_pair < 1:
            raise InputError("K and the number of predicates per pair must be at least 1")
        for values, kind in ((self.tasks, Task), ([self.average], Average), ([self.labels], Labels)):
            if unknown := [value for value in values if value not in get_args(kind)]:
                raise InputError(f"{unknown[0]!r} is not one of {', '.join(get_args(kind))}")

    def describe(self) -> list[str]:
        return [
            *(f"{task}: {_TASKS[task]}" for task in self.tasks),
            f"ranking: subject x predicate x object score, at most {self.per_pair} for each ordered pair",
            "matching: best guess first, one to one; a repeated truth counts once; box sides have no +1",
            f"labels: {_LABELS[self.labels]}",
            f"recall: {_AVERAGES[self.average]}, in percent; an image without predictions scores 0",
            "mR: the mean over the predicates that occur; zR: over label triples absent from training",
        ]
