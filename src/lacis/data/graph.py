"""A simple graph, as a list of edges between numbered nodes."""

from collections import Counter
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Ints
from lacis.errors import InputError
from lacis.records import Record


class Nodes(Record):
    """The nodes of a graph, in the order that numbers them."""

    count: int = Field(ge=2)
    names: tuple[str, ...] = ()
    """Left out, the nodes are called 0, 1, 2..."""
    integers: bool = False
    """Whether the names stand for integers, and go back to Python as such."""

    @model_validator(mode="after")
    def _one_name_each(self) -> Self:
        if self.names and len(self.names) != self.count:
            raise InputError("names", f"there are {len(self.names)} names for {self.count} nodes")
        if len(set(self.names)) < len(self.names):
            raise InputError("names", f"two nodes are called {Counter(self.names).most_common(1)[0][0]!r}")
        return self


class Graph(Record):
    """Once validated, the edges are sorted, with no loop or repeat; an undirected one has `source < target`."""

    nodes: Nodes
    sources: Ints
    targets: Ints
    directed: bool | None = None
    """Never None once validated: a bare list is undirected if no pair is listed both ways, or all are."""
    first_side: int = Field(default=0, ge=0)
    """Above 0 the graph is bipartite: every edge joins one of this many first nodes to one of the others."""
    notes: tuple[str, ...] = ()
    """How the input was read, for the summary."""

    @model_validator(mode="after")
    def _simplified(self) -> Self:
        sources, targets, count = self.sources, self.targets, self.nodes.count
        if sources.ndim != 1 or sources.shape != targets.shape:
            raise InputError("targets", f"there are {targets.size} targets for a list of {sources.size} sources")
        for field, ends in (("sources", sources), ("targets", targets)):
            if ends.size and not 0 <= ends.min() <= ends.max() < count:
                raise InputError(field, f"node numbers must lie between 0 and {count - 1}")
        if self.first_side >= count:
            raise InputError("first_side", f"must be less than the number of nodes, {count}")
        if self.first_side and (within := (sources < self.first_side) == (targets < self.first_side)).any():
            start, end = ((self.nodes.names or range(count))[ends[within.argmax()]] for ends in (sources, targets))
            raise InputError(
                "first_side", f"the graph is bipartite, yet {start!r} and {end!r}, on one side, are joined"
            )
        keys = _keys(sources, targets, count)
        in_order = (sources != targets) if self.directed else (sources < targets)
        if self.directed is None or not in_order.all() or not (keys[1:] > keys[:-1]).all():
            self.__dict__.update(self._simplify(keys))
        return self

    def _simplify(self, keys: np.ndarray[Any, Any]) -> dict[str, Any]:
        count, notes, directed = self.nodes.count, list(self.notes), self.directed
        proper = keys[self.sources != self.targets]
        arcs = _distinct(proper)
        if not directed:
            sources, targets = _ends(arcs, count)
            pairs = _distinct(_keys(np.minimum(sources, targets), np.maximum(sources, targets), count))
        if directed is None:
            directed = len(arcs) not in (len(pairs), 2 * len(pairs))
            if len(arcs) == len(pairs) > 0 and not self.first_side:
                notes.append("Read as undirected, since no pair is listed both ways; if it is not, pass --directed.")
        if len(arcs) < len(keys):
            notes.append(f"Set aside loops ({len(keys) - len(proper):,}) and repeats ({len(proper) - len(arcs):,}).")
        sources, targets = _ends(arcs if directed else pairs, count)
        return {"sources": sources, "targets": targets, "directed": directed, "notes": tuple(notes)}


def _keys(sources: Ints, targets: Ints, count: int) -> np.ndarray[Any, Any]:
    """Pack each edge into one number, which sorts by source and then target."""
    keys: np.ndarray[Any, Any] = sources.astype(np.int32 if count <= 2**15 else np.int64)
    keys <<= (count - 1).bit_length()
    keys |= targets
    return keys


def _ends(keys: np.ndarray[Any, Any], count: int) -> tuple[Ints, Ints]:
    bits = (count - 1).bit_length()
    sources, targets = np.empty(len(keys), np.int32), keys.astype(np.int32)
    np.right_shift(keys, bits, out=sources, casting="unsafe")
    targets &= (1 << bits) - 1
    return sources, targets


def _distinct(keys: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Sort in place and drop repeats, many times faster than the hash table of `np.unique`."""
    keys.sort()
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return keys if first.all() else keys[first]
