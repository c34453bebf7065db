"""Sentence embeddings, kept on disk so that each text meets the frozen encoder once."""

import functools
import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from kgctl.errors import KgctlError

if TYPE_CHECKING:
    from kgctl.models.text import TextEncoder

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_FILE_NAME = "text-embeddings-1.sqlite"
_TEXTS_PER_COMMIT = 2048


class CachedText:
    """A `TextEncoder` that is not even loaded while every text is in `folder`."""

    def __init__(self, folder: Path, name: str = TEXT_MODEL) -> None:
        self.name = name
        self._path = folder / _FILE_NAME

    def encode(self, texts: Sequence[str]) -> Tensor:
        """(len(texts), width) unit vectors."""
        if not texts:
            return self.encode([""])[:0]
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as cache:
                vectors = self._look_up_or_add(cache, texts)
        except (OSError, sqlite3.Error) as error:
            raise KgctlError(f"cannot use the cache {self._path} ({error}); it is safe to delete") from error
        joined = bytearray().join(vectors[text] for text in texts)
        return torch.from_numpy(np.frombuffer(joined, np.float32)).view(len(texts), -1)

    def _look_up_or_add(self, cache: sqlite3.Connection, texts: Sequence[str]) -> dict[str, bytes]:
        cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB)")
        keys = {text: hashlib.sha256(ascii((self.name, text)).encode()).digest() for text in texts}
        vectors = {
            text: vector
            for text, key in keys.items()
            for (vector,) in cache.execute("SELECT vector FROM embeddings WHERE key = ?", [key])
        }
        missing = sorted((text for text in keys if text not in vectors), key=len)
        for start in range(0, len(missing), _TEXTS_PER_COMMIT):
            part = missing[start : start + _TEXTS_PER_COMMIT]
            vectors.update(
                zip(part, (row.tobytes() for row in _encoder(self.name).encode(part).numpy()), strict=True)
            )
            with cache:
                rows = [(keys[text], vectors[text]) for text in part]
                cache.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)
        return vectors


@functools.cache
def _encoder(name: str) -> "TextEncoder":
    from kgctl.models.text import TextEncoder  # importing transformers takes seconds

    return TextEncoder(name)
