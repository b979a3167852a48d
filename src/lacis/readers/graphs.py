"""From whatever holds a graph to a `Graph`."""

from os import PathLike
from typing import Any

from lacis.data.graph import Graph
from lacis.readers import matrices
from lacis.readers.layout import GraphLayout


def read_graph(source: Any, layout: GraphLayout) -> Graph:
    if isinstance(source, Graph):
        return source
    if hasattr(source, "tocsr"):
        return matrices.from_sparse(source, layout.directed)
    if not isinstance(source, str | PathLike) and not hasattr(source, "columns") and not hasattr(source, "edges"):
        return matrices.from_dense(source, layout.directed)
    import pandas as pd

    if hasattr(source, "is_directed"):
        index = {node: i for i, node in enumerate(source)}
        ends = [[index[edge[end]] for edge in source.edges()] for end in (0, 1)]
        names, directed = list(index), source.is_directed() if layout.directed is None else layout.directed
    else:
        table = source if hasattr(source, "columns") else pd.read_csv(source, dtype=str, na_filter=False)
        codes, labels = pd.factorize(table.iloc[:, :2].to_numpy().ravel())
        ends, names, directed = list(codes.reshape(-1, 2).T), labels.tolist(), layout.directed
    nodes = {"count": len(names), "names": [str(n) for n in names], "integers": all(isinstance(n, int) for n in names)}
    return Graph.checked({"nodes": nodes, "sources": ends[0], "targets": ends[1], "directed": directed})
