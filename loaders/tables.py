"""Delimited text as spreadsheets save it: any usual delimiter, a title above the header, empty rows."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from kgctl.errors import InputError
from kgctl.loaders.files import open_text

DELIMITERS = "\t,;|"
MAX_TITLE_LINES = 20


def column_name(cell: str) -> str:
    return re.sub(r"[\s_]+", "_", cell.strip().lower())


def read_table(path: Path, first_row: re.Pattern[str]) -> Iterator[tuple[str, list[str]]]:
    """Each row's place and trimmed cells, from the first line in which `first_row` is found."""
    with open_text(path) as stream:
        head = list(islice(stream, MAX_TITLE_LINES))
        start = next((number for number, line in enumerate(head) if first_row.search(line)), None)
        if start is None:
            return
        delimiter = max(DELIMITERS, key=head[start].count)
        rows = csv.reader(chain(head[start:], stream), delimiter=delimiter, skipinitialspace=True)
        try:
            for row in rows:
                if any(cells := [cell.strip() for cell in row]):
                    yield f"{path}, line {start + rows.line_num}", cells
        except csv.Error as error:
            raise InputError(f"{path}, line {start + rows.line_num}: {error}") from error
