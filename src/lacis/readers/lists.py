"""Short files that go with an input: the names of nodes, and rows such as known edges."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from lacis.readers import cells
from lacis.readers.delimited import TextFile, read_text

_TITLES = {"node", "nodes", "name", "names", "id", "label", "species", "vertex"}


def read_names(path: str | PathLike[str], field: str, known: Sequence[str]) -> list[str]:
    """Read a name from each line. Under a header such as `node,group`, the names are the first column."""
    lines = [line for line in read_text(Path(path), field).split("\n") if line.strip() and not line.startswith("# ")]
    for separator in "\t;,":
        title = next(csv.reader(lines[:1], delimiter=separator), [""])[0]
        if cells.key(title) in _TITLES and title not in known:
            names = [row[0] for row in csv.reader(lines[1:], delimiter=separator)]
            break
    else:
        names = [row[0] for row in csv.reader(lines, delimiter="\t")]
    return [name for name in map(cells.tidy, names) if name]


def read_rows(path: str | PathLike[str], field: str, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Read rows of text: by name under a header that has these columns, and otherwise in this order."""

    def is_header(row: list[str]) -> bool:
        return set(columns) <= set(map(cells.key, row))

    file = TextFile(path, field, is_header)
    if not (header := is_header(file.first)) and len(file.first) != len(columns):
        raise file.fault(file.first_line, f"the columns must be {', '.join(columns)}")
    table = file.table(header=header, text=range(len(file.first)), filled=0)
    chosen = [table.header.require(name, field) for name in columns] if header else list(range(len(columns)))
    for column in chosen:
        table.refuse(table.frame[column].isna().to_numpy(), column, "the cell is blank")
    return [tuple(map(cells.tidy, row)) for row in table.frame[chosen].to_numpy().tolist()]
