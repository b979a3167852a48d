"""The names of a graph's nodes, and the `nodes` option that lists them all."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers.layout import GraphLayout


def named_graph(
    names: Sequence[Any], sources: Any, targets: Any, directed: bool | None, layout: GraphLayout, notes: Sequence[str]
) -> Graph:
    """Build a graph from edges that are numbered by `names`. With `nodes`, that list sets the order."""
    kinds = set(map(type, names))
    texts = names if kinds == {str} else [str(name) for name in names]
    integers = bool not in kinds and all(issubclass(kind, Integral) for kind in kinds)
    if layout.nodes is not None:
        listed = listed_nodes(layout.nodes, texts)
        number = {str(name): index for index, name in enumerate(listed)}
        if (unlisted := next((name for name in texts if name not in number), None)) is not None:
            raise InputError("nodes", f"the graph has a node {unlisted!r} that is not listed")
        renumbered = np.array([number[name] for name in texts], np.int32)
        sources, targets, texts = renumbered[sources], renumbered[targets], [str(name) for name in listed]
        integers = integers and all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in texts)
    if len(texts) < 2:
        raise InputError("graph", "a graph needs at least 2 nodes")
    nodes = {"count": len(texts), "names": texts, "integers": integers}
    return Graph.checked({"nodes": nodes, "sources": sources, "targets": targets, "directed": directed, "notes": notes})


def listed_nodes(nodes: Any, known: Sequence[str] = ()) -> list[Any]:
    """Return the names in a list, or in the first column of a file."""
    if isinstance(nodes, str | PathLike):
        from lacis.readers.lists import read_names

        return read_names(nodes, "nodes", known)
    if not isinstance(nodes, Iterable) or getattr(nodes, "ndim", 1) != 1:
        raise InputError("nodes", "must be a list of names, or a file with a name on each line")
    return sorted(nodes, key=str) if isinstance(nodes, set | frozenset) else list(nodes)
