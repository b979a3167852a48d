"""A file that lists names."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from lacis.readers import cells
from lacis.readers.delimited import read_text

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
