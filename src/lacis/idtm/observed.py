"""What the likelihood reads: the edges and the unobserved pairs, row by row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Ints
from lacis.data.graph import Graph


class Observed(NamedTuple):
    """Node i's edges go to `targets[offsets[i]:offsets[i + 1]]`. An undirected pair is listed once, with i < j."""

    directed: bool
    offsets: NDArray[np.int64]
    targets: Ints
    hidden_offsets: NDArray[np.int64]
    hidden_targets: Ints

    @property
    def nodes(self) -> int:
        return len(self.offsets) - 1

    @property
    def pairs(self) -> int:
        """How many pairs the likelihood counts."""
        return self.nodes * (self.nodes - 1) // (1 if self.directed else 2) - len(self.hidden_targets)


def observe(graph: Graph, unobserved: Ints | None) -> Observed:
    count, sources, targets = graph.nodes.count, graph.sources, graph.targets
    hidden_sources = hidden_targets = np.empty(0, np.int32)
    if unobserved is not None and unobserved.size:
        hidden = Graph(nodes=graph.nodes, sources=unobserved[:, 0], targets=unobserved[:, 1], directed=graph.directed)
        hidden_sources, hidden_targets = hidden.sources, hidden.targets
        keys = sources.astype(np.int64) * count + targets
        seen = ~np.isin(keys, hidden_sources.astype(np.int64) * count + hidden_targets, assume_unique=True)
        sources, targets = sources[seen], targets[seen]
    rows = np.arange(count + 1, dtype=np.int32)
    return Observed(
        bool(graph.directed), sources.searchsorted(rows), targets, hidden_sources.searchsorted(rows), hidden_targets
    )
