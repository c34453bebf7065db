"""Open users' files, and turn the ways in which that fails into one line."""

import gzip
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import IO, Any, TextIO, TypeVar

import ijson
import msgspec

from kgctl.errors import InputError

Shape = TypeVar("Shape")

QUOTE = re.compile(r'(?<!\\)"')
MAX_DESCENT = 200
DESCENT = re.compile(rf'(?:[\[{{]\s*(?:"[^"]*"\s*:\s*)?){{{MAX_DESCENT}}}')


def plain_name(path: Path) -> str:
    """The name by which a file is recognised: in lower case, and without `.gz`."""
    return path.name.lower().removesuffix(".gz")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, gzipped or not."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip file is cut off or damaged ({error})") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, gzipped or not, with or without a byte-order mark."""
    try:
        with open_bytes(path) as raw, TextIOWrapper(raw, encoding="utf-8-sig") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error


def json_items(path: Path, prefix: str, noun: str) -> Iterator[tuple[str, Any]]:
    """Stream the elements of the JSON array at `prefix`, each with its place in the file for messages."""
    for number, item in _parsed(path, ijson.items, prefix, noun):
        yield f"{path}, {noun} {number}", item


def json_pairs(path: Path, noun: str) -> Iterator[tuple[str, str, Any]]:
    """Stream the place, key and value of each member of a file that is one JSON object."""
    for _, (key, value) in _parsed(path, ijson.kvitems, "", noun):
        yield f"{path}, {noun} {key[:80]!r}", key, value


def _parsed(path: Path, parse: Any, prefix: str, noun: str) -> Iterator[tuple[int, Any]]:
    number = 0
    with open_text(path) as stream:
        try:
            for number, item in enumerate(parse(as_bytes(stream), prefix, use_float=True), 1):
                yield number, item
        except ijson.JSONError as error:
            place = f", after {noun} {number}" if number else ""
            raise InputError(f"{path}{place}: {_json_fault(error)}") from error


def _json_fault(error: Exception) -> str:
    """The parser's message has the fault on its first line, and the text around it on the second."""
    message = error.args[0]
    fault, *rest = (message if isinstance(message, str) else message.decode(errors="replace")).split("\n")
    near = rest[0].strip() if rest else ""
    if "EOF" in fault:
        return "broken JSON (the file is empty or cut off)"
    if "NaN" in near or "Infinity" in near:
        fault = "NaN and Infinity are not allowed"
    return f"broken JSON ({fault.rstrip('.')}){f' near {near!r}' if near else ''}"


def read_json(path: Path, shape: type[Shape]) -> Shape:
    """Read a small JSON file whole, and check it against `shape`."""
    with open_text(path) as stream:
        try:
            return msgspec.json.decode(stream.read(), type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from error


def mentions(path: Path, text: bytes) -> bool:
    with open_bytes(path) as stream:
        tail = b""
        while chunk := stream.read(2**20):
            if text in tail + chunk:
                return True
            tail = chunk[-len(text) :]
    return False


def as_bytes(stream: IO[str]) -> Any:
    """ijson reads bytes. Its memory grows with the square of the nesting, so a long descent is refused."""
    unbroken = 0

    def read(size: int) -> bytes:
        nonlocal unbroken
        # The parser scans an unfinished string again at every read, so reads double while one lasts.
        text = stream.read(size and max(size, unbroken))
        unbroken = 0 if QUOTE.search(text) else unbroken + len(text)
        rise = text.count("[") + text.count("{") - text.count("]") - text.count("}")
        if rise >= MAX_DESCENT and DESCENT.search(text):
            raise ijson.JSONError("it is nested too deeply")
        return text.encode()

    return SimpleNamespace(read=read)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file, gzipped if so named, that takes the place of `path` only once it is whole."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file")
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
