"""From whatever holds a graph to a `Graph`. pandas is imported only for the inputs that need it."""

from os import PathLike
from pathlib import Path
from typing import Any

from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers import matrices
from lacis.readers.layout import GraphLayout
from lacis.readers.nodes import from_networkx, renamed


def read_graph(source: Any, layout: GraphLayout) -> Graph:
    """Read a path, a DataFrame, a matrix, a networkx graph or a `Graph`."""
    if isinstance(source, str | PathLike):
        return _from_file(Path(source), layout)
    if hasattr(source, "iloc") and source.ndim == 2:
        return _from_frame(source, layout)
    _refuse(layout, ("source", "target", "header", "sheet"), "a table")
    if isinstance(source, Graph):
        return _as_asked(source, layout)
    if hasattr(source, "is_directed") and hasattr(source, "adj"):
        return from_networkx(source, layout, "a networkx graph", list(source))
    if hasattr(source, "tocsr"):
        graph = matrices.from_sparse(source, layout)
    elif isinstance(source, list | tuple) or hasattr(source, "__array__"):
        graph = matrices.from_dense(source, layout)
    else:
        kinds = "a path, a DataFrame, an adjacency matrix or a networkx graph"
        raise InputError("graph", f"must be {kinds}, not {type(source).__name__}")
    return graph if layout.nodes is None else renamed(graph, (), layout.nodes)


def _from_file(path: Path, layout: GraphLayout) -> Graph:
    from lacis.readers import edges, files, formats, grids
    from lacis.readers.delimited import TextFile

    data = files.read_bytes(path, "graph")
    if name := formats.format_of(path, data):
        _refuse(layout, ("source", "target", "header", "sheet"), f"a table, and this file is {name}")
        return formats.read(name, path, data, layout)
    file = TextFile(path, "graph", lambda row: edges.is_known_header(row, layout), layout.sheet, data)
    del data  # so that closing the file frees it
    if layout.matrix or (not _lists_edges(file.first, layout) and grids.is_matrix(file)):
        _refuse(layout, ("source", "target"), "a list of edges")
        return grids.from_file(file, layout)
    return edges.from_file(file, layout)


def _from_frame(frame: Any, layout: GraphLayout) -> Graph:
    from lacis.readers import edges, grids

    if frame.empty:
        raise InputError("graph", "the table is empty")
    if layout.matrix or (not _lists_edges(list(frame.columns), layout) and grids.is_matrix_frame(frame)):
        _refuse(layout, ("source", "target"), "a list of edges")
        return grids.from_frame(frame, layout)
    return edges.from_frame(frame, layout)


def _lists_edges(titles: list[str], layout: GraphLayout) -> bool:
    from lacis.readers.cells import names_ends

    return layout.matrix is False or layout.source is not None or layout.target is not None or names_ends(titles)


def _refuse(layout: GraphLayout, options: tuple[str, ...], what: str) -> None:
    for option in options:
        if getattr(layout, option) is not None:
            raise InputError(option, f"applies only to {what}")


def _as_asked(graph: Graph, layout: GraphLayout) -> Graph:
    same = layout.directed in (None, graph.directed) and layout.bipartite in (None, graph.first_side > 0)
    if layout.nodes is not None or not same:
        raise InputError("graph", "a Graph has its nodes, sides and direction already, and they cannot be changed")
    return graph
