"""`Source` nodes: how each set of graphs was made, and whether it is whole and current."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from kgctl.errors import InputError
from kgctl.store.database import Database, Row

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Source:
    """A dataset's, a model's or an alignment's graphs. Only an alignment has `inputs`."""

    name: str
    state: Literal["complete", "incomplete", "stale"]
    inputs: list[str]
    made_by: dict[str, Any]
    unfinished: list[str]

    @property
    def warning(self) -> str | None:
        """What a reader of this source should be told."""
        if self.state == "incomplete":
            return f"source '{self.name}' is incomplete: {' and '.join(self.unfinished)} did not finish"
        if self.state == "stale":
            return f"source '{self.name}' is stale: its inputs have changed since it was aligned"
        return None


def read_sources(database: Database) -> dict[str, Source]:
    return parse_sources(database.read("sources_read"))


def parse_sources(rows: Iterable[Row]) -> dict[str, Source]:
    return {
        name: Source(name, state, inputs, json.loads(made_by), unfinished)
        for name, state, inputs, made_by, unfinished in rows
    }


def require_source(database: Database, name: str) -> Source:
    sources = read_sources(database)
    if name in sources:
        return sources[name]
    if close := get_close_matches(name.lower(), sources, n=1):
        raise InputError(f"there is no source {name!r}; did you mean {close[0]!r}?")
    raise InputError(f"there is no source {name!r} (sources: {', '.join(sources) or 'none yet'})")


def check_name(name: str) -> None:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable() and name == name.strip()):
        raise InputError(
            f"a source name is 1 to {MAX_NAME_LENGTH} printable characters, with no outer spaces"
        )


def dependents(sources: Mapping[str, Source], names: Iterable[str]) -> set[str]:
    """The alignments that were built on `names`, directly or through others."""
    found: set[str] = set()
    frontier = set(names)
    while frontier:
        frontier = {source.name for source in sources.values() if frontier & set(source.inputs)} - found
        found |= frontier
    return found


def begin(database: Database, name: str, job: str, made_by: Mapping[str, Any], inputs: Sequence[str]) -> None:
    description = json.dumps(made_by, sort_keys=True, default=str)
    database.write("source_begin", name=name, job=job, made_by=description, inputs=list(inputs))


@contextmanager
def writing(
    database: Database, name: str, job: str, made_by: Mapping[str, Any], inputs: Sequence[str] = ()
) -> Iterator[None]:
    """Hold a source incomplete while `job` writes it. A job that fails or is killed leaves it so."""
    begin(database, name, job, made_by, inputs)
    yield
    database.write("source_finish", name=name, job=job)
