"""ConceptNet's assertions dump: five tab-separated columns, of which the English rows are kept."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import StringIO
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
from numpy.typing import NDArray

from kgctl.errors import InputError
from kgctl.loaders.files import open_text
from kgctl.loaders.spool import temporary_space
from kgctl.records import MAX_TEXT_LENGTH, normalise

ENGLISH = "/c/en/"
FOREIGN = "not between two English terms"
BLOCK_BYTES = 2**17
# A closed list, because a relation becomes a relationship type.
RELATIONS = (
    "Antonym AtLocation CapableOf Causes CausesDesire CreatedBy DefinedAs DerivedFrom Desires DistinctFrom "
    "Entails EtymologicallyDerivedFrom EtymologicallyRelatedTo FormOf HasA HasContext HasFirstSubevent "
    "HasLastSubevent HasPrerequisite HasProperty HasSubevent InstanceOf IsA LocatedNear MadeOf MannerOf "
    "MotivatedByGoal NotCapableOf NotDesires NotHasProperty NotUsedFor ObstructedBy PartOf ReceivesAction "
    "RelatedTo SimilarTo SymbolOf Synonym UsedFor dbpedia/capital dbpedia/field dbpedia/genre dbpedia/genus "
    "dbpedia/influencedBy dbpedia/knownFor dbpedia/language dbpedia/leader dbpedia/occupation dbpedia/product"
)
TYPES = {f"/r/{name}": re.sub(r"/|\B(?=[A-Z])", "_", name).upper() for name in RELATIONS.split()}


class _Details(msgspec.Struct):
    weight: float


class Edges:
    """The distinct English edges of a dump, held on disk. A repeated edge keeps its largest weight."""

    def __init__(self, file: sqlite3.Connection, rows: Iterator[tuple[str, str, str, float]]) -> None:
        self._file = file
        file.execute("CREATE TABLE rows (type, start, end, weight)")
        self.row_count = file.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows).rowcount
        file.execute("CREATE TABLE edges AS SELECT type, start, end, max(weight) FROM rows GROUP BY 1, 2, 3")
        self.edge_count: int = file.execute("SELECT count(*) FROM edges").fetchone()[0]

    def terms(self) -> Iterator[str]:
        return (
            term
            for (term,) in self._file.execute(
                "SELECT start FROM edges UNION SELECT end FROM edges ORDER BY 1"
            )
        )

    def edges(self) -> Iterator[tuple[str, str, str, float]]:
        return iter(self._file.execute("SELECT * FROM edges ORDER BY 1, 2, 3"))


@contextmanager
def read(path: Path, skipped: Counter[str]) -> Iterator[Edges]:
    """Read the whole dump before anything is stored, so that a cut-off download stores nothing."""
    with closing(sqlite3.connect("")) as file, temporary_space():
        edges = Edges(file, _english_rows(path, skipped))
        if not edges.edge_count:
            raise InputError(f"{path}: there are no edges between English terms in this file")
        skipped["repeated edge"] += edges.row_count - edges.edge_count
        yield edges


def _english_rows(path: Path, skipped: Counter[str]) -> Iterator[tuple[str, str, str, float]]:
    details = msgspec.json.Decoder(_Details)
    with open_text(path) as stream:
        for number, line in _lines_near_english(stream.buffer, skipped):
            try:
                _, relation, start, end, rest = line.split("\t", 4)
            except ValueError:
                if line.isspace():
                    continue
                raise InputError(f"{path}, line {number}: expected five tab-separated columns") from None
            if not (start.startswith(ENGLISH) and end.startswith(ENGLISH)):
                skipped[FOREIGN] += 1
            elif relation not in TYPES:
                skipped["unknown relation"] += 1
            else:
                try:
                    weight = details.decode(rest).weight
                except msgspec.DecodeError as error:
                    cause = (
                        "a spreadsheet has quoted it; use the dump as downloaded"
                        if rest[:1] == '"'
                        else error
                    )
                    raise InputError(f"{path}, line {number}: bad JSON column ({cause})") from error
                terms = _term(start), _term(end)
                if all(0 < len(term) <= MAX_TEXT_LENGTH for term in terms):
                    yield TYPES[relation], *terms, weight
                else:
                    skipped["empty or overlong term"] += 1


def _lines_near_english(stream: IO[bytes], skipped: Counter[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. The dump is sorted, so most blocks have no English edge and need no parsing."""
    number = 1
    while block := stream.read(BLOCK_BYTES) + stream.readline():
        codes = np.frombuffer(block, np.uint8)
        count = int(np.count_nonzero(codes == ord("\n")))
        if number == 1 or not block.endswith(b"\n") or _may_hold_english(codes):
            yield from enumerate(StringIO(block.decode("utf-8-sig")), number)
        else:
            skipped[FOREIGN] += count
        number += count


def _may_hold_english(codes: NDArray[np.uint8]) -> bool:
    """Whether two columns in a row have "en" where `/c/en/` has it. A regular expression is far slower."""
    at = np.flatnonzero(codes[:-5] == ord("\t")) + len("\t/c/")
    english = (codes[at] == ord("e")) & (codes[at + 1] == ord("n"))
    return bool((english[:-1] & english[1:]).any())


def _term(concept: str) -> str:
    """`/c/en/hot_dog/n/wn/food` is a sense of the term `hot dog`."""
    return normalise(concept.split("/", 4)[3])
