"""A user's corrections to the label rule: `same, A, B`, `different, A, B` or `synset, LABEL, NAME` a line."""

import re
from pathlib import Path

from kgctl.align.options import Overrides
from kgctl.errors import InputError
from kgctl.loaders.tables import read_table
from kgctl.records import normalise


def read(path: Path) -> Overrides:
    verdicts: dict[tuple[str, str], str] = {}
    synsets: dict[str, str] = {}
    for place, row in read_table(path, re.compile(r'^[\s"]*\w')):
        kind, *cells = (cell for cell in row if cell)
        if kind.startswith("#"):
            continue
        kind = kind.lower()
        if kind not in ("same", "different", "synset") or len(cells) != 2:
            raise InputError(f"{place}: expected same, different or synset, and then two cells")
        first, second = sorted(map(normalise, cells))
        if kind == "synset":
            agrees = synsets.setdefault(normalise(cells[0]), cells[1].lower()) == cells[1].lower()
        else:
            agrees = verdicts.setdefault((first, second), kind) == kind
        if not agrees:
            raise InputError(f"{place}: this contradicts an earlier line")
    return Overrides(
        same=tuple(sorted(pair for pair, kind in verdicts.items() if kind == "same")),
        different=tuple(sorted(pair for pair, kind in verdicts.items() if kind == "different")),
        synsets=tuple(sorted(synsets.items())),
    )
