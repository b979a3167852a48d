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
    names: Sequence[Any],
    sources: Any,
    targets: Any,
    directed: bool | None,
    layout: GraphLayout,
    notes: Sequence[str],
    second: Any = None,
) -> Graph:
    """Build a graph from edges that are numbered by `names`. With `nodes`, that list sets the order.

    `second` marks the second side of a bipartite graph, whose nodes go last.
    """
    kinds = set(map(type, names))
    texts = names if kinds == {str} else [str(name) for name in names]
    integers = bool not in kinds and all(issubclass(kind, Integral) for kind in kinds)
    if layout.nodes is not None:
        listed = listed_nodes(layout.nodes, texts)
        number = {str(name): index for index, name in enumerate(listed)}
        if (unlisted := next((name for name in texts if name not in number), None)) is not None:
            raise InputError("nodes", f"the graph has a node {unlisted!r} that is not listed")
        renumbered = np.array([number[name] for name in texts], np.int32)
        if second is not None:
            if len(listed) > len(texts):
                extra = min(set(number) - set(texts), default=None)
                raise InputError("nodes", f"{extra!r} is listed but has no edge, so its side is unknown")
            second = second[renumbered.argsort()]
        sources, targets, texts = renumbered[sources], renumbered[targets], [str(name) for name in listed]
        integers = integers and all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in texts)
    if len(texts) < 2:
        raise InputError("graph", "a graph needs at least 2 nodes")
    first_side = 0
    if second is not None:
        if second.all() or not second.any():
            raise InputError("bipartite", "all the nodes are on one side")
        if (within := second[sources] == second[targets]).any():
            start, end = texts[sources[within.argmax()]], texts[targets[within.argmax()]]
            raise InputError("bipartite", f"{start!r} and {end!r} are joined but on one side: pass --no-bipartite")
        order, first_side = second.argsort(kind="stable"), int(np.count_nonzero(~second))
        numbers = order.argsort().astype(np.int32)
        sources, targets, texts = numbers[sources], numbers[targets], [texts[node] for node in order.tolist()]
        notes = [*notes, f"Read as bipartite, with sides of {first_side:,} and {len(texts) - first_side:,} nodes."]
    nodes = {"count": len(texts), "names": texts, "integers": integers}
    edges = {"sources": sources, "targets": targets, "directed": directed, "first_side": first_side}
    return Graph.checked({"nodes": nodes, **edges, "notes": notes})


def renamed(graph: Graph, names: Sequence[Any], nodes: Any) -> Graph:
    """Name the nodes of a matrix, its rows first. `nodes` lists those names in another order, or gives new ones."""
    if nodes is not None:
        listed = listed_nodes(nodes, list(map(str, names)))
        if not set(map(str, listed)).isdisjoint(map(str, names)):
            second = np.arange(len(names)) >= graph.first_side if graph.first_side else None
            layout = GraphLayout(nodes=listed)
            return named_graph(names, graph.sources, graph.targets, graph.directed, layout, graph.notes, second)
        if len(names := listed) != graph.nodes.count:
            raise InputError("nodes", f"there are {len(names)} names for a matrix of {graph.nodes.count} nodes")
    named = named_graph(names, graph.sources, graph.targets, graph.directed, GraphLayout(), graph.notes)
    return named.model_copy(update={"first_side": graph.first_side})


def from_networkx(source: Any, layout: GraphLayout, what: str, names: Sequence[Any]) -> Graph:
    number = {node: index for index, node in enumerate(source)}
    ends = np.fromiter((number[node] for edge in source.edges() for node in edge), np.int32).reshape(-1, 2)
    weights = np.fromiter((own.get("weight", own.get("value", 1)) for *_, own in source.edges(data=True)), object)
    marks = [side for _, side in source.nodes(data="bipartite")]
    sides, second = sorted(set(marks), key=str), None
    if len(sides) == 2 and None not in sides and layout.bipartite is not False:
        second = np.array([mark == sides[1] for mark in marks])
    elif layout.bipartite:
        raise InputError("bipartite", "every node must have a `bipartite` attribute, 0 or 1, that gives its side")
    return from_ties(names, ends, weights, np.full(len(ends), source.is_directed()), second, layout, what)


def from_ties(
    names: Sequence[Any], ends: Any, weights: Any, one_way: Any, second: Any, layout: GraphLayout, what: str
) -> Graph:
    """Build a graph from a format that says which of its edges have a direction."""
    directed = bool(one_way.any()) if layout.directed is None else layout.directed
    notes = [f"Read {what} as {'directed' if directed else 'undirected'}."]
    if weighted := np.count_nonzero(weights != 1):
        absent = np.count_nonzero(weights == 0)
        notes.append(f"Set aside {weighted:,} weights" + (f", and {absent:,} edges of weight 0." if absent else "."))
        ends, one_way = ends[weights != 0], one_way[weights != 0]
    if directed:
        ends = np.concatenate([ends, ends[~one_way & (ends[:, 0] != ends[:, 1]), ::-1]])
    return named_graph(names, ends[:, 0], ends[:, 1], directed, layout, notes, second)


def two_sides(first: Sequence[Any], second: Sequence[Any], titles: Sequence[str]) -> tuple[list[Any], Any]:
    """Return the names of both sides, and mark the second. If the sides share a name, each has its title before it."""
    names = [*first, *second]
    if not set(map(str, first)).isdisjoint(map(str, second)):
        names = [f"{title} {name}" for title, side in zip(titles, (first, second), strict=True) for name in side]
    return names, np.arange(len(names)) >= len(first)


def listed_nodes(nodes: Any, known: Sequence[str] = ()) -> list[Any]:
    """Return the names in a list, or in the first column of a file."""
    if isinstance(nodes, str | PathLike):
        from lacis.readers.lists import read_names

        return read_names(nodes, "nodes", known)
    if not isinstance(nodes, Iterable) or getattr(nodes, "ndim", 1) != 1:
        raise InputError("nodes", "must be a list of names, or a file with a name on each line")
    return sorted(nodes, key=str) if isinstance(nodes, set | frozenset) else list(nodes)
