"""Adjacency and incidence matrices in a file or a DataFrame, with or without names along their sides."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats
from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers import cells, matrices
from lacis.readers.delimited import TextFile
from lacis.readers.layout import GraphLayout
from lacis.readers.nodes import renamed, two_sides
from lacis.readers.tables import Table


def is_matrix(file: TextFile) -> bool:
    """Tell a matrix from a list of edges by its first rows, or say that it cannot be told."""
    first, rows = file.first, file.sample
    width = max(map(len, (first, *rows)))
    if width < 3 or not rows:
        return False
    values = np.array([[*map(_value, row), *[0] * (width - len(row))] for row in rows])
    starts, body, names = values[:, 0], values[:, 1:], [row[0] for row in rows]
    if not first[0] and all(title in names and title and not cells.is_number(title) for title in first[1:]):
        return True  # the same names run along both sides, whatever the cells hold
    if np.isnan(body[:, 0]).mean() >= 0.5 or np.isnan(body).mean() > 0.3:  # a few words may be slips in a matrix
        return False
    if len(rows) > 3 and (body == body[0]).all():  # edges sorted by a numbered target, with one weight
        return False
    named, distinct = np.isnan(starts).all(), len(set(names)) == len(names)
    titles = {cells.key(title).removeprefix(prefix) for title in first[-width + 1 :] for prefix in ("", "x")}
    if distinct and len(rows) > 1 and set(map(cells.key, names)) <= titles and not cells.is_number(first[0]):
        return True
    if np.isin(body[~np.isnan(body)], (0, 1)).all() and (named or width > 4 or np.isin(starts, (0, 1)).all()):
        return True
    second_has_zero = (body[:, 0] == 0).any()
    if width > 4 and (body == 0).mean() >= 0.25 and second_has_zero:
        return True
    hollow = len(rows) + 1 == width and _value(first[0]) == 0 and not body.diagonal().any()
    if width > 4 or hollow or (named and distinct and second_has_zero and np.isnan(_value(first[1 % len(first)]))):
        cause = "cannot tell whether this is a matrix or a list of edges: pass --matrix, or --source and --target"
        raise file.fault(file.first_line, cause)
    return False


def _value(cell: str) -> float:
    """Return a cell's number, 0 for a blank, or NaN for a word."""
    try:
        value = cells.number(cell, "," if "," in cell else ".", answers=len(cell) > 1)
    except ValueError:
        return np.nan
    return 0.0 if np.isnan(value) else value


def from_file(file: TextFile, layout: GraphLayout) -> Graph:
    first, rows = file.first, file.sample
    short = bool(rows) and all(len(row) == len(first) + 1 for row in rows)  # R writes no cell above the row names
    if short:
        file.first = first = ["", *first]
    numbered = first in ([str(n + start) for n in range(len(first))] for start in (0, 1)) and len(first) > 2
    header = layout.header
    if header is None:
        worded = any(cell not in cells.MISSING and not cells.is_number(cell) for cell in first[1:])
        titled = not cells.is_number(first[0]) and len(set(first[1:])) == len(first) - 1 and first[0] not in ("-", "NA")
        header = short or worded or numbered or titled
    starts = [row[0] for row in rows]
    labelled = any(not cells.is_number(cell) and cell not in cells.MISSING for cell in starts)
    labelled |= header and (
        not first[0] or (len(set(starts)) == len(starts) > 2 and not numbered and _counts(starts, first))
    )
    table = file.table(header=header, text=[0] if labelled else [], filled=0)
    columns = [
        c for c in range(labelled, table.frame.shape[1]) if (first[c:] and first[c]) or table.frame[c].notna().any()
    ]
    names = [table.header.names[column] for column in columns] if header else None
    if names and not all(names):
        raise file.fault(file.first_line, f"column {columns[names.index('')] + 1} has no name")
    titles = (first[0] if header and labelled else "") or "row", "column"
    return _graph(table, columns, table.names(0).tolist() if labelled else None, names, titles, layout, file.notes)


def _counts(starts: list[str], first: list[str]) -> bool:
    """Say whether a first column of distinct numbers names the rows: by its title, or since it counts them."""
    counting = all(map(str.isdecimal, starts)) and set(np.diff([int(start) for start in starts])) == {1}
    return counting or set(starts) <= set(first[1:]) or cells.key(first[0]).endswith(("id", "node"))


def is_matrix_frame(frame: pd.DataFrame) -> bool:
    if isinstance(frame.columns, pd.RangeIndex) or not all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return False
    same = len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns)
    return same or (frame.shape[1] > 2 and frame.index.dtype.kind == "O")


def from_frame(frame: pd.DataFrame, layout: GraphLayout) -> Graph:
    table, labelled = Table.of(frame, "graph"), frame.dtypes.iloc[0].kind == "O"
    rows = table.names(0).tolist() if labelled else frame.index.tolist()
    names = frame.columns[int(labelled) :].tolist()
    if not labelled and isinstance(frame.index, pd.RangeIndex) and len(rows) == len(names) and not layout.bipartite:
        rows = names
    return _graph(table, list(range(labelled, frame.shape[1])), rows, names, ("row", "column"), layout, [])


def _graph(
    table: Table,
    columns: list[int],
    row_names: list[Any] | None,
    column_names: list[Any] | None,
    titles: Sequence[str],
    layout: GraphLayout,
    notes: list[str],
) -> Graph:
    values = table.amounts(columns, "an edge's weight")
    square, bipartite = values.shape[0] == values.shape[1], layout.bipartite
    for names in (row_names, column_names):
        if names and cells.key(names[-1]) in cells.TOTALS:
            raise InputError("graph", f"the matrix ends with {names[-1]!r}, which is no node: delete it")
        if names and len(set(names)) < len(names):
            raise InputError("graph", f"the matrix has the name {Counter(names).most_common(1)[0][0]!r} twice")
    shared = square and not bipartite
    rows, ends = (
        own or (shared and other) or [str(n + 1) for n in range(count)]
        for own, other, count in ((row_names, column_names, len(values)), (column_names, row_names, len(columns)))
    )
    # R turns `Poa annua` into `Poa.annua` and `1` into `X1` in a header.
    if shared and all(
        cells.key(end) in (cells.key(row), f"x{cells.key(row)}") for row, end in zip(rows, ends, strict=True)
    ):
        ends = ends if set(ends) == set(rows) else rows
    if bipartite is None:
        both = sorted(set(rows) & set(ends), key=str)
        bipartite = not both or (not square and all(str(name).isdecimal() for name in both))
        if not bipartite and set(rows) != set(ends):
            alone = min(set(rows) ^ set(ends), key=str)
            cause = f"{both[0]!r} names a row and a column, and {alone!r} only one of them"
            raise InputError(
                "graph", f"{cause}: pass --bipartite for two sides, or --no-bipartite for one set of nodes"
            )
    if bipartite:
        names = two_sides(rows, ends, titles)[0]
        values = _without_blanks(values, np.zeros(values.shape, bool), table, columns, notes)
    else:
        number = {name: index for index, name in enumerate(dict.fromkeys([*rows, *ends]))}
        names, places = list(number), np.array([number[name] for name in ends])
        below = np.arange(len(rows))[:, None] - places
        half = next((side for side in (below >= 0, below <= 0) if square and np.isnan(values[~side]).all()), None)
        if half is not None and not layout.directed:  # one triangle stands for both
            layout = layout.model_copy(update={"directed": False})
        given = _without_blanks(values, (below == 0) | (False if half is None else ~half), table, columns, notes)
        values = np.zeros((len(names), len(names)))
        values[: len(rows), places] = given
    graph = matrices.from_dense(values, layout.model_copy(update={"bipartite": bipartite}))
    return renamed(graph.model_copy(update={"notes": (*notes, *graph.notes)}), names, layout.nodes)


def _without_blanks(values: Floats, unused: Any, table: Table, columns: list[int], notes: list[str]) -> Floats:
    """A blank is no edge in a matrix that has no 0. Beside 0s it would mean something else."""
    if (blank := np.isnan(values) & ~unused).any():
        if (values[~unused] == 0).any():
            row, column = np.argwhere(blank)[0]
            raise table.fault(
                row, columns[column], "the cell is blank: write 0, and list unknown pairs in --unobserved"
            )
        notes.append("The matrix has no 0, so a blank is read as no edge.")
    return np.nan_to_num(values)
