"""Word vectors in GloVe's text format: a word and its numbers on each line."""

import math
from collections.abc import Collection
from pathlib import Path

from kgctl.errors import InputError
from kgctl.loaders.files import open_text


def read_glove(path: Path, words: Collection[str]) -> dict[str, list[float]]:
    """The vectors of the lower-case `words` that the file has. Of two spellings, the first counts."""
    wanted = set(words)
    vectors: dict[str, list[float]] = {}
    width = 0
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            word, _, rest = line.partition(" ")
            if (word := word.lower()) not in wanted:
                continue
            try:
                vector = [float(value) for value in rest.split()]
            except ValueError:
                continue  # a longer entry that starts with this word, such as "at name@domain.com"
            width = width or len(vector)
            if len(vector) != width or not all(map(math.isfinite, vector)):
                raise InputError(f"{path}, line {number}: expected a word and {width} finite numbers")
            if len(vector) > 1:  # word2vec's header line is two numbers
                vectors[word] = vector
                wanted.remove(word)
            else:
                width = 0
    if not vectors:
        raise InputError(
            f"{path}: this file has a vector for none of the facts' words; is it GloVe's text format?"
        )
    return vectors
