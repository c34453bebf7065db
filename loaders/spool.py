"""Group more values by key than memory could hold."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

import msgspec

from kgctl.errors import KgctlError

Value = TypeVar("Value")


@contextmanager
def temporary_space() -> Iterator[None]:
    """Say in one line that a temporary SQLite file could not grow."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise KgctlError(f"cannot write a temporary file ({error}); free some disk, or set TMPDIR") from error


class Spool(Generic[Value]):
    """Values in a temporary SQLite file, which vanishes on `close` or when the process dies."""

    def __init__(self, kind: type[Value], items: Iterable[tuple[str, Value]]) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._file = sqlite3.connect("")
        self._file.execute("CREATE TABLE items (key TEXT, value BLOB)")
        rows = ((key, msgspec.msgpack.encode(value)) for key, value in items)
        try:
            with temporary_space():
                self._file.executemany("INSERT INTO items VALUES (?, ?)", rows)
                self._file.execute("CREATE INDEX by_key ON items (key)")
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return int(self._file.execute("SELECT count(DISTINCT key) FROM items").fetchone()[0])

    def get(self, key: str) -> list[Value]:
        rows = self._file.execute("SELECT value FROM items WHERE key = ? ORDER BY rowid", (key,))
        return [self._decode(value) for (value,) in rows]

    def groups(self, at_least: int = 1) -> Iterator[list[Value]]:
        """Each key's values in the order of arrival, with the keys sorted."""
        rows = self._file.execute(
            "SELECT key, value FROM items"
            " WHERE key IN (SELECT key FROM items GROUP BY key HAVING count(*) >= ?) ORDER BY key, rowid",
            (at_least,),
        )
        for _, group in groupby(rows, key=itemgetter(0)):
            yield [self._decode(value) for _, value in group]

    def close(self) -> None:
        self._file.close()
