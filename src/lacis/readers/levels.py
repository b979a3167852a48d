"""Trophic levels."""

import math
from os import PathLike
from typing import Any

import pandas as pd

from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.delimited import TextFile
from lacis.readers.tables import Header, Table

_NAMES = ("species", "name", "taxon")
_LEVELS = ("level", "levels", "trophiclevel", "trophic", "tl")


def read_levels(source: Any) -> dict[str, float]:
    """Read a mapping, a Series, or a file or DataFrame of species and levels. A blank or NA level is left out."""
    if isinstance(source, str | PathLike):
        return _from_file(source)
    if isinstance(source, pd.DataFrame):
        table = Table.of(source, "levels")
        return _from_table(table, *_columns(table.header))
    if not hasattr(source, "items"):
        raise InputError("levels", f"must be a mapping, a Series or a path, not {type(source).__name__}")
    frame = pd.DataFrame(list(source.items()), columns=["species", "level"], dtype=object)
    return _from_table(
        Table(
            "levels", Header(["species", "level"]), frame.set_axis([0, 1], axis=1), lambda row: repr(frame.species[row])
        ),
        0,
        1,
    )


def _is_header(row: list[str]) -> bool:
    keys = set(map(cells.key, row))
    return bool(keys & set(_NAMES) and keys & set(_LEVELS))


def _from_file(path: str | PathLike[str]) -> dict[str, float]:
    file = TextFile(path, "levels", _is_header)
    # A first level that is mistyped must not pass for a header.
    header = all(
        cell.casefold() not in ("na", "nan", "n/a") and not any(map(str.isdigit, cell)) for cell in file.first[1:]
    )
    header = _is_header(file.first) or (header and any(file.first[1:]))
    names, levels = _columns(Header(file.first if header else [""] * len(file.first)))
    table = file.table(header=header, text=[names], filled=0)
    table.frame[names] = table.frame[names].map(cells.tidy, na_action="ignore")
    return _from_table(table, names, levels)


def _columns(header: Header) -> tuple[int, int]:
    names, levels = header.find(*_NAMES, field="levels"), header.find(*_LEVELS, field="levels")
    if len(header.names) == 2:
        return (1, 0) if names == 1 or levels == 0 else (0, 1)
    if names is None or levels is None:
        raise InputError("levels", "the table must have two columns, or columns called 'species' and 'level'")
    return names, levels


def _from_table(table: Table, names: int, levels: int) -> dict[str, float]:
    table.refuse(table.frame[names].isna().to_numpy(), names, "the species' name is blank")
    found: dict[str, float] = {}
    for row, (name, level) in enumerate(zip(table.frame[names], table.numbers(levels).tolist(), strict=True)):
        if not math.isnan(level) and found.setdefault(str(name), level) != level:
            raise table.fault(row, levels, f"{name!r} has the level {found[str(name)]:g} already")
    return found
