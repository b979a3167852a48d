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
        keys = sources.astype(np.int64) * count + targets
        in_order = (sources != targets) if self.directed else (sources < targets)
        if self.directed is None or not in_order.all() or not (keys[1:] > keys[:-1]).all():
            self.__dict__.update(self._simplify(keys))
        return self

    def _simplify(self, keys: np.ndarray[Any, Any]) -> dict[str, Any]:
        count, notes, directed = self.nodes.count, list(self.notes), self.directed
        proper = keys[self.sources != self.targets]
        arcs = _distinct(proper)
        if not directed:
            sources, targets = np.divmod(arcs, count)
            pairs = _distinct(np.minimum(sources, targets) * count + np.maximum(sources, targets))
        if directed is None:
            directed = len(arcs) not in (len(pairs), 2 * len(pairs))
            if len(arcs) == len(pairs) > 0:
                notes.append("Read as undirected, since no pair is listed both ways; if it is not, pass --directed.")
        if len(arcs) < len(keys):
            notes.append(f"Set aside {len(keys) - len(proper):,} loops and {len(proper) - len(arcs):,} repeats.")
        sources, targets = (ends.astype(np.int32) for ends in np.divmod(arcs if directed else pairs, count))
        return {"sources": sources, "targets": targets, "directed": directed, "notes": tuple(notes)}


def _distinct(keys: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Sort and drop repeats, many times faster than the hash table of `np.unique`."""
    ordered = np.sort(keys)
    return ordered[np.diff(ordered, prepend=-1) > 0]
