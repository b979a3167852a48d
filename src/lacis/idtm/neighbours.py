"""Sums along edges. Edges reach nodes in no order, so each node's values and sums are packed side by side: a cell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.observed import Observed
from lacis.idtm.pairs import aligned
from lacis.lanes import SHORT, load_short, prefetch, spread_short, store

AHEAD = 16  # edges between asking for a cell and using it
_SINGLE = np.dtype(np.float32)


@kernel
def to_cells(values: Floats) -> NDArray[Any]:
    """Return a cell for each column: its values in blocks of `SHORT`, then as many blocks of zeros for sums."""
    rows, nodes = values.shape
    cells = aligned(nodes, 2 * -(-rows // SHORT), np.int64(SHORT), _SINGLE)
    for i in range(nodes):
        for q in range(rows):
            cells[i, q // SHORT, q % SHORT] = values[q, i]
    return cells


@kernel
def read_sums(cells: NDArray[Any], out: Floats) -> None:
    blocks = cells.shape[1] // 2
    for i in range(len(cells)):
        for q in range(len(out)):
            out[q, i] = cells[i, blocks + q // SHORT, q % SHORT]


@kernel
def neighbour_sums(observed: Observed, values: Floats) -> Floats:
    """Return each row of values summed over every node's targets, and below those, over its sources."""
    (rows, nodes), cells = values.shape, to_cells(values)
    sums, outward = np.empty((2 * rows, nodes)), np.zeros(cells.shape, np.float32)
    _add_along_edges(observed, cells, outward)
    read_sums(outward, sums[:rows])
    read_sums(cells, sums[rows:])
    return sums


@kernel
def diffuse(observed: Observed, values: Floats, weights: Floats, steps: int) -> None:
    """Replace each row of values, this many times, by its sum over every node's neighbours over the node's weight."""
    cells = to_cells(values)
    blocks = cells.shape[1] // 2
    for step in range(steps):
        _add_along_edges(observed, cells, cells)
        for i in range(len(cells)):
            for block in range(blocks):
                means = load_short(cells, i, blocks + block) * spread_short(np.float32(1 / weights[i]))
                store(cells, i, block, means)
                store(cells, i, blocks + block, means if step == steps - 1 else spread_short(np.float32(0)))
    read_sums(cells, values)


@kernel
def _add_along_edges(observed: Observed, cells: NDArray[Any], outward: NDArray[Any]) -> None:
    """Add each edge's source to its target's sums in `cells`, and its target to its source's sums in `outward`."""
    blocks, last = cells.shape[1] // 2, len(observed.targets) - 1
    for i in range(len(cells)):
        for block in range(blocks):
            own, lanes = load_short(cells, i, block), load_short(outward, i, blocks + block)
            for edge in range(observed.offsets[i], observed.offsets[i + 1]):
                prefetch(cells, np.int64(observed.targets[np.uint64(min(edge + AHEAD, last))]), block)
                j = np.int64(observed.targets[np.uint64(edge)])
                lanes = lanes + load_short(cells, j, block)
                store(cells, j, blocks + block, load_short(cells, j, blocks + block) + own)
            store(outward, i, blocks + block, lanes)
