"""Sums along edges. Edges reach nodes in no order, so each node's values and sums are packed side by side: a cell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.lanes import SHORT, load_short, prefetch, spread_short, store
from lacis.idtm.observed import Observed
from lacis.idtm.pairs import aligned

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
    (rows, nodes), cells, last = values.shape, to_cells(values), len(observed.targets) - 1
    sums, blocks, outward = np.empty((2 * rows, nodes)), cells.shape[1] // 2, np.empty((1, SHORT), np.float32)
    for i in range(nodes):
        for block in range(blocks):
            own, lanes = load_short(cells, i, block), spread_short(np.float32(0))
            for edge in range(observed.offsets[i], observed.offsets[i + 1]):
                prefetch(cells, np.int64(observed.targets[np.uint64(min(edge + AHEAD, last))]), block)
                j = np.int64(observed.targets[np.uint64(edge)])
                lanes = lanes + load_short(cells, j, block)
                store(cells, j, blocks + block, load_short(cells, j, blocks + block) + own)
            store(outward, 0, 0, lanes)
            for lane in range(min(SHORT, rows - block * SHORT)):
                sums[block * SHORT + lane, i] = outward[0, lane]
    read_sums(cells, sums[rows:])
    return sums
