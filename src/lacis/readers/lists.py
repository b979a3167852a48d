"""A file that lists names."""

import csv
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from lacis.errors import InputError
from lacis.readers import cells, files

_TITLES = {"node", "nodes", "name", "names", "id", "label", "species", "vertex"}


def read_names(path: str | PathLike[str], field: str, known: Sequence[str]) -> list[str]:
    """Read a name from each line, or from a column with a title such as `node`. A `known` name is no title."""
    data = files.read_bytes(path := Path(path), field)
    text = files.table_text(data, path, field, lambda row: cells.key(row[0]) in _TITLES).decode()
    lines = [line for line in text.splitlines(keepends=True) if line.strip() and not line.startswith("# ")]
    titled = _titled_column(lines, known)
    if titled is None:
        names = _column(csv.reader(lines, delimiter="," if files.is_workbook(path) else "\t"), 0)
    elif (names := titled) and cells.key(names[-1]) in cells.TOTALS and names[-1] not in known:
        raise InputError(field, f"{path} ends with {names[-1]!r}: delete it, or move it up if it is a node")
    if failed := cells.failure(names):
        raise InputError(field, f"{path}: {failed}")
    return names


def _titled_column(lines: list[str], known: Sequence[str]) -> list[str] | None:
    """Find a header above any known name. Below the first line, it takes two cells to make one."""
    for number, line in enumerate(lines[:12]):
        for mark in "\t;,":
            row = next(csv.reader([line], delimiter=mark))
            if cells.tidy(row[0]) in known:
                return None
            columns = [column for column, cell in enumerate(row) if cells.key(cell) in _TITLES]
            if columns and (len(row) > 1 or not number):
                return _column(csv.reader(lines[number + 1 :], delimiter=mark), columns[0])
    return None


def _column(rows: Iterable[list[str]], column: int) -> list[str]:
    return [name for row in rows if row[column:] and (name := cells.tidy(row[column]))]
