"""Edge lists: a row per edge, in a text file or a DataFrame."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.delimited import TextFile
from lacis.readers.layout import GraphLayout
from lacis.readers.nodes import named_graph, two_sides
from lacis.readers.tables import Header, Table, listing

_USUAL = {"plant", "pollinator", "host", "parasite", "user", "item", "ego", "alter", "regulator", "target"}
_NUMBERED = re.compile(r"(node|vertex|id|name|species|gene|protein|user)([12ab])")
_WEIGHTS = ("weight", "weights", "count", "value")


def from_file(file: TextFile, layout: GraphLayout) -> Graph:
    if len(file.first) < 2:
        raise file.fault(file.first_line, "an edge needs two names, with a comma, semicolon, tab or space between")
    header = _has_header(file, layout) if layout.header is None else layout.header
    ends = _end_columns(Header(file.first if header else [""] * len(file.first)), layout, file.path)
    table = file.table(header=bool(header), text=ends, filled=0, pack=True)
    names, sources, targets = _number_nodes(table, ends, tidy=True)
    if header is None and (len(sources) > 1 or len(file.first) > 3):
        first = (sources[0], targets[0])
        if not np.isin(sources[1:], first).any() and not np.isin(targets[1:], first).any():
            cause = f"cannot tell whether {listing(file.first)} is a header or an edge: pass --header or --no-header"
            raise file.fault(file.first_line, cause)
    if table.frame[ends[0]].dtype.kind == "i":
        names = list(map(repr, names))  # quicker than `str`
    else:
        _refuse_commented_edges(table, ends[0], names, sources, targets)
        if alike := len(names) - len(set(map(cells.loose, names))):
            file.notes.append(
                f"Names that differ from another only in letter case or the like, and stay distinct: {alike:,}."
            )
    file.close()
    return _graph(table, ends, names, sources, targets, layout, file.notes)


def from_frame(frame: pd.DataFrame, layout: GraphLayout) -> Graph:
    if frame.shape[1] < 2:
        raise InputError("graph", "an edge table needs columns for the source and the target")
    table = Table.of(frame, "graph")
    ends = _end_columns(table.header, layout, "the table")
    return _graph(table, ends, *_number_nodes(table, ends, tidy=False), layout, [])


def is_known_header(row: list[str], layout: GraphLayout) -> bool:
    given = {cells.key(name) for name in (layout.source, layout.target) if name and not name.isdigit()}
    return layout.header is not False and (bool(given and given <= set(map(cells.key, row))) or cells.names_ends(row))


def _has_header(file: TextFile, layout: GraphLayout) -> bool | None:
    """Tell a header from an edge. None leaves it to whether the first row's names come up again."""
    first, keys = file.first, [cells.key(cell) for cell in file.first]
    by_name = any(name and not name.isdigit() for name in (layout.source, layout.target))
    if by_name or is_known_header(first, layout) or not first[0] or set(keys[2:]) & set(_WEIGHTS):
        return True
    if any(map(cells.is_number, first)):
        return False
    below = [[row[column] for row in file.sample if column < len(row)] for column in range(len(first))]
    if any(keys[end] in map(cells.key, below[0] + below[1]) for end in (0, 1)):
        return None
    over_numbers = any(
        column and name not in cells.MISSING and all(map(cells.is_number, column))
        for name, column in zip(first, below, strict=True)
    )
    stems = {match[1] if (match := _NUMBERED.fullmatch(name)) else name for name in keys[:2]}
    in_series = any(
        _NUMBERED.fullmatch(cells.key(cell)) or cells.key(cell).startswith(tuple(stems)) for cell in below[0]
    )
    return over_numbers or set(keys[:2]) <= _USUAL or (len(stems) == 1 and not in_series) or None


def _end_columns(header: Header, layout: GraphLayout, what: object) -> tuple[int, int]:
    source, target = (
        _column(header, name, end) for end, name in (("source", layout.source), ("target", layout.target))
    )
    if pair := header.ends("graph"):
        free = [column for column in pair if column not in (source, target)]
    else:
        free = [column for column in header.named() or range(len(header.names)) if column not in (source, target)]
        if None in (source, target) and (
            len(free) > 4 or header.find("weight", field="graph") in free[: [source, target].count(None)]
        ):
            raise _not_an_edge_list(what)
    source = free.pop(0) if source is None and free else source
    target = free.pop(0) if target is None and free else target
    if source is None or target is None or source == target:
        raise InputError("target", "the source and the target must be two different columns")
    return source, target


def _column(header: Header, name: str | None, field: str) -> int | None:
    if name is None:
        return None
    if name.isdecimal() and name not in header.names and 1 <= int(name) <= len(header.names):
        return int(name) - 1
    return header.require(name, field)


def _not_an_edge_list(what: object) -> InputError:
    return InputError("graph", f"{what} does not look like a list of edges; pass --source and --target, or --matrix")


def _number_nodes(table: Table, ends: tuple[int, int], *, tidy: bool) -> tuple[Sequence[Any], Any, Any]:
    """Return the names in order, so that the order of rows changes nothing, and each edge's two node numbers."""
    series = [table.frame[end] for end in ends]
    if tidy and series[0].dtype == "category":  # packed by the parser, with categories in common
        codes, distinct = [column.array.codes for column in series], series[0].cat.categories.tolist()
    else:
        columns = [column.to_numpy() for column in series]
        for column in columns if tidy else ():  # a file's are ours, and the graph need not copy them
            column.flags.writeable = True
        if all(column.dtype.kind == "i" and column.min() >= 0 for column in columns):
            highest = max(int(column.max()) for column in columns)
            if highest < 8 * len(table.frame) + 2**16:
                return _number_integers(columns, highest)
        if columns[0].dtype != columns[1].dtype or columns[0].dtype.kind not in "iuf":
            columns = [column.astype(object, copy=False) for column in columns]
        joined, uniques = pd.factorize(np.concatenate(columns))
        codes, distinct = list(joined.reshape(2, -1)), uniques.tolist()
    found = [_name(name, tidy) for name in distinct]
    names = _in_order(set(found) - {""})
    number = {name: index for index, name in enumerate(names)}
    numbers = np.array([*(number.get(name, -1) for name in found), -1], np.int32)
    sources, targets = (numbers[own] for own in codes)
    for end, own in zip(ends, (sources, targets), strict=True):
        table.refuse(own < 0, end, "the node's name is blank")
        table.refuse_failures(end, own, names)
    return names, sources, targets


def _number_integers(columns: list[Any], highest: int) -> tuple[Any, ...]:
    seen = np.zeros(highest + 1, bool)
    for column in columns:
        for start in range(0, len(column), 2**20):
            if not seen.all():
                seen[column[start : start + 2**20]] = True
    if seen.all():
        return range(highest + 1), *columns
    numbers = seen.cumsum(dtype=np.int32) - 1
    return np.flatnonzero(seen).tolist(), numbers[columns[0]], numbers[columns[1]]


def _name(cell: Any, tidy: bool) -> Any:
    if isinstance(cell, str):
        return cells.tidy(cell) if tidy else cell
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _in_order(names: set[Any]) -> list[Any]:
    """Put 9 before 10, be they numbers or text."""
    ordered = sorted(names, key=str)
    return sorted(ordered, key=lambda name: len(text) if (text := str(name)).isdigit() else 2**31)


def _refuse_commented_edges(table: Table, column: int, names: Sequence[str], sources: Any, targets: Any) -> None:
    marked = np.array([name[0] in "#%" for name in names])
    if column == 0 and marked.any() and not marked[targets].any() and not marked[sources].all():
        table.refuse(marked[sources], column, "is this a name or a comment? A comment has a space after its # or %")


def _graph(
    table: Table,
    ends: tuple[int, int],
    names: Sequence[Any],
    sources: Any,
    targets: Any,
    layout: GraphLayout,
    notes: list[str],
) -> Graph:
    titles, listed = table.header.names, (sources, targets)
    others = [column for column in range(len(titles)) if column not in ends and table.frame[column].notna().any()]
    if (
        others
        and layout.source is None
        and not cells.names_ends(titles)
        and layout.matrix is None
        and _is_matrix(names, targets, others)
    ):
        raise _not_an_edge_list("a table of 0s and 1s")
    source, target = (repr(titles[end]) if titles[end] else f"column {end + 1}" for end in ends)
    notes = [*notes, f"Read {len(sources):,} rows as edges between {source} and {target}."]
    weight = table.header.find(*_WEIGHTS, field="graph") if any(titles) else 2 if others == [2] else None
    if weight in others and (any(titles) or table.frame[weight].dtype.kind in "iuf"):
        numeric = table.frame[weight].dtype.kind in "biuf"
        absent = (
            table.frame[weight].to_numpy(float, na_value=1) == 0 if numeric else table.converted(weight, _is_zero) == 1
        )
        notes.append("Set aside the weights" + (f", and {absent.sum():,} rows of weight 0." if absent.any() else "."))
        if absent.any():
            sources, targets = sources[~absent], targets[~absent]
        others.remove(weight)
    if others:
        notes.append(f"Set aside the columns {listing(titles[column] or str(column + 1) for column in others)}.")
    if layout.bipartite:
        sides = [np.flatnonzero(np.bincount(numbers)) for numbers in listed]
        labels = [titles[end] or usual for end, usual in zip(ends, ("source", "target"), strict=True)]
        first, last = ([names[node] for node in side.tolist()] for side in sides)
        names, second = two_sides(first, last, labels)
        sources, targets = sides[0].searchsorted(sources), sides[1].searchsorted(targets) + len(first)
        return named_graph(names, sources, targets, layout.directed, layout, notes, second)
    if layout.bipartite is None and len(sources) > 1 and _are_apart(sources, targets):
        notes.append("No node is in both columns: if edges can only join the two sides, pass --bipartite.")
    return named_graph(names, sources, targets, layout.directed, layout, notes)


def _are_apart(sources: Any, targets: Any) -> bool:
    """Say whether no node is in both lists. In most graphs the first few edges settle it."""
    return not any(np.isin(sources[:stop], targets[:stop]).any() for stop in (2**14, None))


def _is_zero(weight: Any) -> bool:
    """Only a weight of 0 matters, so one that cannot be read is no fault."""
    try:
        return cells.number(weight, answers=True) == 0
    except ValueError:
        return False


def _is_matrix(names: Sequence[Any], targets: Any, others: list[int]) -> bool:
    return len(targets) > len(others) and all(str(names[n]) in ("0", "1", "0.0", "1.0") for n in set(targets[:1000]))
