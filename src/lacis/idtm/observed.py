"""What the likelihood reads: the edges and the unobserved pairs, row by row."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats, Ints
from lacis.data.graph import Graph

Keys = NDArray[np.int64]  # pairs as `source * nodes + target`, sorted


class Observed(NamedTuple):
    """Node i's edges go to `targets[offsets[i]:offsets[i + 1]]`. An undirected pair is listed once, with i < j."""

    directed: bool
    first_side: int  # if not 0, only pairs between the nodes below it and the rest are observations
    offsets: NDArray[np.int64]
    targets: Ints
    hidden_offsets: NDArray[np.int64]
    hidden_targets: Ints

    @property
    def nodes(self) -> int:
        return len(self.offsets) - 1

    @property
    def edges(self) -> int:
        return len(self.targets)

    @property
    def pairs(self) -> int:
        """How many pairs the likelihood counts."""
        nodes, first = self.nodes, self.first_side
        undirected = first * (nodes - first) if first else nodes * (nodes - 1) // 2
        return undirected * (1 + self.directed) - len(self.hidden_targets)

    def degrees(self) -> Floats:
        """Return how many edges list each node as their source, and below that, as their target."""
        return np.array((self.offsets[1:] - self.offsets[:-1], np.bincount(self.targets, minlength=self.nodes)), float)

    def edge_keys(self) -> Keys:
        return _keys(self.offsets, self.targets)

    def hidden_keys(self) -> Keys:
        return _keys(self.hidden_offsets, self.hidden_targets)

    def possible(self, i: NDArray[Any], j: NDArray[Any]) -> NDArray[np.bool_]:
        """Say which pairs, in this order, could be listed."""
        apart = (i < self.first_side) != (j < self.first_side) if self.first_side else i != j
        return np.asarray(apart if self.directed else apart & (i < j))

    def listing(self, edges: Keys, hidden: Keys) -> "Observed":
        """Return the same nodes with other edges and unobserved pairs. An edge that is unobserved is dropped."""
        if len(hidden):
            edges = edges[hidden[np.minimum(hidden.searchsorted(edges), len(hidden) - 1)] != edges]
        return Observed(self.directed, self.first_side, *_rows(edges, self.nodes), *_rows(hidden, self.nodes))

    def among(self, chosen: Ints) -> "Observed":
        """Return the graph between some nodes, given in rising order."""
        numbers = np.full(self.nodes, -1, np.int32)
        numbers[chosen] = np.arange(len(chosen))

        def cut(offsets: NDArray[np.int64], targets: Ints) -> tuple[NDArray[np.int64], Ints]:
            counts = offsets[chosen + 1] - offsets[chosen]
            rows = np.r_[0, counts.cumsum()]
            ends = numbers[targets[np.repeat(offsets[chosen] - rows[:-1], counts) + np.arange(rows[-1])]]
            return np.r_[0, (ends >= 0).cumsum()][rows], ends[ends >= 0]

        # If all are on one side there is no pair, as when the second side is empty.
        first_side = (int(chosen.searchsorted(self.first_side)) or len(chosen)) if self.first_side else 0
        edges, hidden = cut(self.offsets, self.targets), cut(self.hidden_offsets, self.hidden_targets)
        return Observed(self.directed, first_side, *edges, *hidden)


def observe(graph: Graph, unobserved: Ints | None) -> Observed:
    count = graph.nodes.count
    offsets = graph.sources.searchsorted(np.arange(count + 1, dtype=np.int32))
    none = np.zeros(count + 1, np.int64), np.empty(0, np.int32)
    whole = Observed(bool(graph.directed), graph.first_side, offsets, graph.targets, *none)
    if unobserved is None or not unobserved.size:
        return whole
    i, j = (unobserved if graph.directed else np.sort(unobserved, axis=1)).astype(np.int64).T
    keys = np.sort((i * count + j)[whole.possible(i, j)])
    return whole.listing(whole.edge_keys(), keys[np.diff(keys, prepend=-1) > 0])


def _keys(offsets: NDArray[np.int64], targets: Ints) -> Keys:
    nodes = len(offsets) - 1
    return np.repeat(np.arange(0, nodes * nodes, nodes), offsets[1:] - offsets[:-1]) + targets


def _rows(keys: Keys, nodes: int) -> tuple[NDArray[np.int64], Ints]:
    return keys.searchsorted(np.arange(nodes + 1) * nodes), (keys % nodes).astype(np.int32)
