"""Adjacency matrices. Batches of small graphs come this way, so it imports neither pandas nor SciPy."""

from typing import Any

import numpy as np

from lacis.data.graph import Graph, Nodes
from lacis.errors import InputError
from lacis.readers.layout import GraphLayout


def from_dense(source: Any, layout: GraphLayout) -> Graph:
    """Read an array or nested lists: any entry above zero is an edge from its row to its column."""
    if isinstance(source, np.ma.MaskedArray) and np.ma.is_masked(source):
        raise InputError("graph", "the matrix has masked entries: list unknown pairs in `unobserved`")
    try:
        matrix = np.asarray(source)
    except ValueError:
        raise InputError("graph", "the matrix is ragged: its rows differ in length") from None
    _check_shape(matrix, layout)
    (cells,) = matrix.astype(bool, copy=False).ravel().nonzero()
    return _graph(matrix.shape, cells, None if matrix.dtype == bool else matrix.take(cells), layout)


def from_sparse(source: Any, layout: GraphLayout) -> Graph:
    _check_shape(source, layout)
    matrix = source.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    cells = np.repeat(np.arange(matrix.shape[0]) * matrix.shape[1], np.diff(matrix.indptr)) + matrix.indices
    return _graph(matrix.shape, cells, matrix.data, layout)


def _check_shape(matrix: Any, layout: GraphLayout) -> None:
    """A bare array that is not square may be a mistake, or a list of edges, so it takes `bipartite` to read it."""
    shape = matrix.shape
    if 0 in shape:
        raise InputError("graph", "the matrix is empty")
    if len(shape) != 2 or (shape[0] != shape[1] and not layout.bipartite):
        hint = "; if its rows and columns are two sides, pass `bipartite=True`" if len(shape) == 2 else ""
        hint += "; pass a list of edges as a DataFrame" if shape[1:] in ((2,), (3,)) else ""
        raise InputError("graph", f"an adjacency matrix must be square, and this one has shape {shape}{hint}")
    if matrix.dtype.kind not in "biuf":
        raise InputError("graph", "the matrix must hold real numbers alone")
    if shape[0] < 2 and not layout.bipartite:
        raise InputError("graph", "a graph needs at least 2 nodes")


def _graph(shape: tuple[int, ...], cells: Any, weights: Any, layout: GraphLayout) -> Graph:
    """Build the graph from the sorted flat positions of the entries that are not zero."""
    (rows, count), directed, notes = shape, layout.directed, []
    if weights is not None and (weighted := np.count_nonzero(weights != 1)):
        if (faults := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
            weight, (row, column) = weights[faults[0]], divmod(int(cells[faults[0]]), count)
            cause = "NaN: list unknown pairs in `unobserved`" if np.isnan(weight) else f"{weight}"
            raise InputError("graph", f"entries must be finite and not negative, and [{row}, {column}] is {cause}")
        notes.append(f"Set aside {weighted:,} weights: any entry above 0 is an edge.")
    cells = cells.astype(np.int32 if rows * count < 2**31 else np.int64)
    sources = cells // count
    targets = cells - sources * count
    if layout.bipartite:
        notes.insert(0, f"Read an incidence matrix as bipartite, with sides of {rows:,} and {count:,} nodes.")
        edges = {"sources": sources, "targets": targets + rows, "directed": bool(directed), "first_side": rows}
        return Graph.checked({"nodes": {"count": rows + count}, **edges, "notes": notes})
    if loops := np.count_nonzero(sources == targets):
        notes.append(f"Set aside loops ({loops:,}).")
        proper = sources != targets
        cells, sources, targets = cells[proper], sources[proper], targets[proper]
    how = "directed" if directed else "undirected"
    if not directed:
        (upper,) = (sources < targets).nonzero()
        if 2 * len(upper) == len(cells) and not np.count_nonzero(np.sort(targets * count + sources) != cells):
            how = "undirected, since it is symmetric" if directed is None else how
            directed, sources, targets = False, sources[upper], targets[upper]
        elif directed is None:
            directed, how = True, "directed (row to column), since it is not symmetric"
        else:
            how += ", with an edge wherever either direction has one"
    notes.insert(0, f"Read an adjacency matrix as {how}.")
    return Graph(nodes=Nodes(count=count), sources=sources, targets=targets, directed=directed, notes=tuple(notes))
