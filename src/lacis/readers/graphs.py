"""From whatever holds a graph to a `Graph`. pandas is imported only for the inputs that need it."""

from os import PathLike
from typing import Any

import numpy as np

from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers import matrices
from lacis.readers.layout import GraphLayout
from lacis.readers.nodes import listed_nodes, marked_sides, named_graph, renamed


def read_graph(source: Any, layout: GraphLayout) -> Graph:
    """Read a path, an edge DataFrame, an adjacency matrix, a networkx graph or a `Graph`."""
    if isinstance(source, str | PathLike) or hasattr(source, "iloc"):
        from lacis.readers import edges

        if isinstance(source, str | PathLike):
            return edges.from_file(source, layout)
        if source.ndim == 2:
            return edges.from_frame(source, layout)
    for option in ("source", "target", "header"):
        if getattr(layout, option) is not None:
            raise InputError(option, "applies only to a table of edges")
    if isinstance(source, Graph):
        return _as_asked(source, layout)
    if hasattr(source, "is_directed") and hasattr(source, "adj"):
        return _from_networkx(source, layout)
    if hasattr(source, "tocsr"):
        return _with_names(matrices.from_sparse(source, layout), layout)
    if isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return _with_names(matrices.from_dense(source, layout), layout)
    kinds = "a path, an edge DataFrame, an adjacency matrix or a networkx graph"
    raise InputError("graph", f"must be {kinds}, not {type(source).__name__}")


def _with_names(graph: Graph, layout: GraphLayout) -> Graph:
    """Let `nodes` name the rows of a matrix."""
    if layout.nodes is None:
        return graph
    if len(names := listed_nodes(layout.nodes)) != graph.nodes.count:
        raise InputError("nodes", f"there are {len(names)} names for a matrix of {graph.nodes.count} rows")
    return renamed(graph, names)


def _as_asked(graph: Graph, layout: GraphLayout) -> Graph:
    if (
        layout.nodes is not None
        or layout.directed not in (None, graph.directed)
        or layout.bipartite not in (None, graph.first_side > 0)
    ):
        raise InputError("graph", "a Graph has its nodes, sides and direction already, and they cannot be changed")
    return graph


def _from_networkx(source: Any, layout: GraphLayout) -> Graph:
    number = {node: index for index, node in enumerate(source)}
    ends = np.fromiter((number[node] for edge in source.edges() for node in edge), np.int32).reshape(-1, 2)
    directed = source.is_directed() if layout.directed is None else layout.directed
    if directed and not source.is_directed():
        ends = np.concatenate([ends, ends[ends[:, 0] != ends[:, 1], ::-1]])
    notes = [f"Read a networkx graph as {'directed' if directed else 'undirected'}."]
    if weights := sum(weight != 1 for *_, weight in source.edges(data="weight", default=1)):
        notes.append(f"Set aside {weights:,} weights.")
    second = marked_sides([side for _, side in source.nodes(data="bipartite")], layout)
    return named_graph(list(number), ends[:, 0], ends[:, 1], directed, layout, notes, second)
