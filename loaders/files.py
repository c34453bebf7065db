"""Open users' files, and turn the ways in which that fails into one line."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import IO, Any

import ijson

from kgctl.errors import InputError


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open a UTF-8 file, gzipped or not, with or without a byte-order mark."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip file is cut off or damaged ({error})") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from error


def json_items(path: Path, prefix: str, noun: str) -> Iterator[tuple[str, Any]]:
    """Stream the elements of the JSON array at `prefix`, each with its place in the file for messages."""
    number = 0
    with open_text(path) as stream:
        try:
            for number, item in enumerate(ijson.items(as_bytes(stream), prefix, use_float=True), 1):
                yield f"{path}, {noun} {number}", item
        except ijson.JSONError as error:
            place = f", after {noun} {number}" if number else ""
            raise InputError(f"{path}{place}: broken JSON ({str(error).splitlines()[0]})") from error


def as_bytes(stream: IO[str]) -> Any:
    """ijson reads bytes."""
    return SimpleNamespace(read=lambda size: stream.read(size).encode())


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file, gzipped if so named, that takes the place of `path` only once it is whole."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with opener(path, "wb") as stream:
            yield stream
        return
    path = path.resolve()
    with TemporaryDirectory(dir=path.parent, prefix=".kgctl-") as folder:
        draft = Path(folder, path.name)
        with opener(draft, "wb") as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
