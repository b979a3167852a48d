"""What is known beside the data: edges, pairs of nodes, and a number or a block for each species."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.delimited import TextFile
from lacis.readers.tables import Header, Table

_SPECIES = (*cells.SPECIES, "name")
_BLOCKS = ("block", "blocks", "group", "guild", "class")
_LABELS = ("label", "sign")
_PROBABILITIES = ("probability", "prob", "p")
_SIGNS = dict.fromkeys(("+", "1", "+1", "positive"), "+") | dict.fromkeys(("-", "-1", "negative"), "-")
_SIGNS |= {strength: strength for strength in ("++", "+++", "++++")}  # the contagion models' labels


def read_levels(source: Any) -> dict[str, float]:
    return read_species_values(source, "levels", ("level", "levels", "trophiclevel", "trophic", "tl"))


def read_species_values(source: Any, field: str, titles: tuple[str, ...] = ()) -> dict[str, float]:
    """Read a mapping, a Series, or a file or DataFrame of species and numbers.

    A blank or NA is left out, and so is a last row such as `Total` that adds up the others.
    """

    def is_title(cell: str) -> bool:  # a first number that is mistyped must not pass for a header
        return cell not in cells.MISSING and not any(map(str.isdigit, cell))

    table, names, column = _by_species(source, field, titles or (field, "value"), lambda row: is_title(row[-1]))
    values = [None if math.isnan(value) else value for value in table.numbers(column).tolist()]
    found = _one_each(table, names, column, values)
    if len(found) > 2 and cells.key(last := list(found)[-1]) in cells.TOTALS:
        others = {name: value for name, value in found.items() if name != last}
        return others if math.isclose(found[last], sum(others.values()), rel_tol=0.01) else found
    return found


def read_blocks(source: Any) -> dict[str, str]:
    """Read each species' block, from the same kinds of source. A blank or NA is left out."""
    table, names, column = _by_species(source, "blocks", _BLOCKS, lambda row: cells.key(row[0]) in _SPECIES)
    return _one_each(
        table, names, column, [None if name in cells.MISSING else name for name in table.names(column, blanks=True)]
    )


def read_edge_rows(source: Any, field: str) -> list[dict[str, Any]]:
    """Read a path, a DataFrame or tuples: `source` and `target`, with `label` and `probability` where given."""
    table = _edge_table(source, field)
    ends = _ends(table)
    rows = [{"source": start, "target": end} for start, end in zip(*map(table.names, ends), strict=True)]
    if any(table.header.names):
        label, probability = (table.header.find(*titles, field=field) for titles in (_LABELS, _PROBABILITIES))
        if label is None and probability is None and len(others := set(table.header.named()) - set(ends)) == 1:
            label = next((column for column in others if set(table.names(column, blanks=True)) <= set(_SIGNS)), None)
    else:
        label, probability = (column if column < table.frame.shape[1] else None for column in (2, 3))
    for number, text in enumerate(() if label is None else table.names(label, blanks=True)):
        if sign := _SIGNS.get(text.lstrip("'").replace("−", "-").removesuffix(".0").casefold()):
            rows[number]["label"] = sign
        elif text not in ("", "NA") and label is not None:
            raise table.fault(number, label, f"{text!r} is not a label: write + or -, or 1 or -1")
    if probability is not None:
        values = table.numbers(probability)
        table.refuse((values < 0) | (values > 1), probability, "a probability must lie between 0 and 1")
        for row, value in zip(rows, values.tolist(), strict=True):
            row.update({} if math.isnan(value) else {"probability": value})
    return rows


def read_pairs(source: Any, field: str) -> list[tuple[str, str]]:
    """Read pairs of names from a path, a DataFrame or tuples."""
    table = _edge_table(source, field)
    starts, ends = map(table.names, _ends(table))
    return list(zip(starts, ends, strict=True))


def _from_file(path: Any, field: str, known: Callable[[list[str]], bool], likely: Callable[[list[str]], bool]) -> Table:
    file = TextFile(path, field, known)
    return file.table(header=known(file.first) or likely(file.first), text=range(len(file.first)), filled=0)


def _edge_table(source: Any, field: str) -> Table:
    if isinstance(source, str | PathLike):
        return _from_file(source, field, cells.names_ends, lambda row: not set(map(cells.key, row)).isdisjoint(_LABELS))
    if not isinstance(source, pd.DataFrame):
        if not isinstance(source, Iterable):
            raise InputError(field, f"must be a path, a DataFrame or a list of tuples, not {type(source).__name__}")
        rows = [row.model_dump() if hasattr(row, "model_dump") else row for row in source]
        if not all(isinstance(row, dict) for row in rows):
            for number, row in enumerate(rows):
                if isinstance(row, str | dict) or not hasattr(row, "__len__") or not 2 <= len(row) <= 4:
                    raise InputError(field, f"row {number}: must be (source, target) and at most a label and a number")
            width = max(map(len, rows))
            rows = [[*row, *[None] * (width - len(row))] for row in rows]
        source = pd.DataFrame(rows, columns=None if rows else [0, 1], dtype=object)
    table = Table.of(source, field)
    return replace(table, header=Header([""] * source.shape[1])) if source.columns.dtype.kind == "i" else table


def _ends(table: Table) -> tuple[int, int]:
    columns = table.header.ends(table.field) or table.header.named() or range(table.frame.shape[1])
    if len(columns) < 2:
        raise InputError(table.field, "the table must have columns for a source and a target")
    return columns[0], columns[1]


def _by_species(
    source: Any, field: str, titles: tuple[str, ...], likely_header: Callable[[list[str]], bool]
) -> tuple[Table, int, int]:
    """Return a table, its column of species and its column of values."""

    def is_header(row: list[str]) -> bool:
        keys = set(map(cells.key, row))
        return not keys.isdisjoint(_SPECIES) and not keys.isdisjoint(titles)

    if isinstance(source, str | PathLike):
        table = _from_file(source, field, is_header, likely_header)
    elif isinstance(source, pd.DataFrame):
        table = Table.of(source.reset_index() if cells.key(source.index.name) in _SPECIES else source, field)
    elif hasattr(source, "items"):
        frame = pd.DataFrame(list(source.items()), columns=[0, 1], dtype=object)
        return Table(field, Header(["species", titles[0]]), frame, lambda row: repr(frame[0][row])), 0, 1
    else:
        raise InputError(field, f"must be a mapping, a Series or a path, not {type(source).__name__}")
    names, values = table.header.find(*_SPECIES, field=field), table.header.find(*titles, field=field)
    if len(columns := table.header.named() or range(table.frame.shape[1])) == 2 and None in (names, values):
        names, values = reversed(columns) if names == columns[1] or values == columns[0] else columns
    if names is None and len(table.header.names) == 2:  # a Series, as pandas saves it
        names, values = 0, 1
    if names is None or values is None:
        raise InputError(field, f"the table must have two columns, or columns called 'species' and {titles[0]!r}")
    return table, names, values


def _one_each(table: Table, names: int, column: int, values: list[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for row, (name, value) in enumerate(zip(table.names(names), values, strict=True)):
        if value is not None and found.setdefault(name, value) != value:
            raise table.fault(row, column, f"{name!r} has the value {found[name]!r} already")
    return found
