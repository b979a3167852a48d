"""A file that lists names."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from lacis.errors import InputError
from lacis.readers import cells, files

_TITLES = {"node", "nodes", "name", "names", "id", "label", "species", "vertex"}


def read_names(path: str | PathLike[str], field: str, known: Sequence[str]) -> list[str]:
    """Read a name from each line. Under a header such as `node,group`, the names are the first column."""
    data = files.read_bytes(path := Path(path), field)
    text = files.table_text(data, path, field, lambda row: cells.key(row[0]) in _TITLES).decode()
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("# ")]
    for separator in "\t;,":
        title = next(csv.reader(lines[:1], delimiter=separator), [""])[0]
        if cells.key(title) in _TITLES and title not in known:
            names = [row[0] for row in csv.reader(lines[1:], delimiter=separator)]
            break
    else:
        names = [row[0] for row in csv.reader(lines, delimiter="," if files.is_workbook(path) else "\t")]
    if failed := cells.failure(names):
        raise InputError(field, f"{path}: {failed}")
    return [name for name in map(cells.tidy, names) if name]
