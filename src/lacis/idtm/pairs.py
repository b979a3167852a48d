"""The sum over all pairs of nodes: the only part of a fit whose time is quadratic.

It goes through tiles of 4 rows by `WIDTH` columns that never leave the registers. A pair's outcome is one number, its
mark c: 0 for an edge and 1 for none. Then `|p - c|` is the outcome's probability, and `1 / (p - c)` is the paper's r.
A pair that does not count is marked with infinity: its r is 0, and its probability is capped at 1.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.observed import Observed
from lacis.lanes import WIDTH, frexp, greatest, least, load, product, spread, store, total

_ROWS = 4
FLOOR = 1e-9  # the least probability: a product of _ROWS of them still fits in a float32


@kernel
def sum_pairs(observed: Observed, u: Floats, z: Floats, du: Floats, dz: Floats, precision: Any) -> float:
    """Return the log-likelihood when `p[i, j] = u[:, i] · z[:, j]`, and fill in its gradients du and dz.

    `precision` is the dtype of a tile's arithmetic. The log-likelihood is summed in float64 either way.
    """
    types, nodes = z.shape
    tiles, width = -(-nodes // WIDTH), np.int64(WIDTH)  # a constant would compile `aligned` once more
    # Rows and columns past the last node hold zeros, and so add nothing.
    z_tiles, dz_tiles = aligned(tiles, types, width, precision), aligned(tiles, types, width, precision)
    u_strip = np.zeros((types, _ROWS), precision)
    marks = aligned(tiles, u_strip.shape[1], width, precision)
    du_strip = aligned(types, u_strip.shape[1], width, precision)
    for tile in range(tiles):
        for row in range(_ROWS):
            store(marks, tile, row, spread(precision.type(1)))
        for q in range(types):
            for lane in range(min(WIDTH, nodes - tile * WIDTH)):
                z_tiles[tile, q, lane] = z[q, np.uint64(tile * WIDTH + lane)]
    value = 0.0
    for top in range(0, nodes, _ROWS):
        rows = min(_ROWS, nodes - top)
        (low, high), (last_low, last_high) = _partners(observed, top), _partners(observed, top + rows - 1)
        span = min(low, last_low) // WIDTH, -(-max(high, last_high) // WIDTH)
        for row in range(rows):
            _mark(observed, top + row, row, span, marks)
        for q in range(types):
            for row in range(_ROWS):
                u_strip[q, row] = u[q, top + row] if row < rows else 0.0
                store(du_strip, q, row, spread(precision.type(0)))
        value += _strip(span, marks, u_strip, z_tiles, du_strip, dz_tiles)
        for q in range(types):
            for row in range(rows):
                du[q, top + row] = total(load(du_strip, q, row))
    for tile in range(tiles):
        for q in range(types):
            for lane in range(min(WIDTH, nodes - tile * WIDTH)):
                dz[q, np.uint64(tile * WIDTH + lane)] = dz_tiles[tile, q, lane]
    return value


@kernel
def _partners(observed: Observed, node: int) -> tuple[int, int]:
    """Return the span of columns that a row of P counts, but for its loop."""
    nodes = len(observed.offsets) - 1
    if not observed.first_side:
        return 0 if observed.directed else node, nodes
    if node < observed.first_side:
        return observed.first_side, nodes
    return (0, observed.first_side) if observed.directed else (nodes, nodes)


@kernel
def _mark(observed: Observed, node: int, row: int, span: tuple[int, int], marks: NDArray[Any]) -> None:
    for edge in range(observed.offsets[node], observed.offsets[node + 1]):
        other = np.uint32(observed.targets[np.uint64(edge)])
        marks[other // WIDTH, row, other % WIDTH] = 0
    for pair in range(observed.hidden_offsets[node], observed.hidden_offsets[node + 1]):
        other = np.uint32(observed.hidden_targets[np.uint64(pair)])
        marks[other // WIDTH, row, other % WIDTH] = np.inf
    low, high = _partners(observed, node)
    for column in range(span[0] * WIDTH, low):
        marks[column // WIDTH, row, column % WIDTH] = np.inf
    for column in range(high, min(span[1] * WIDTH, len(observed.offsets) - 1)):
        marks[column // WIDTH, row, column % WIDTH] = np.inf
    if not observed.first_side:
        marks[node // WIDTH, row, node % WIDTH] = np.inf


@kernel
def _strip(
    span: tuple[int, int], marks: NDArray[Any], u: NDArray[Any], z: NDArray[Any], du: NDArray[Any], dz: NDArray[Any]
) -> float:
    """Add four rows' share to the gradients, return their log-likelihood, and leave the marks at 1."""
    real = z.dtype.type
    zero, one, below_one = spread(real(0)), spread(real(1)), spread(real(1 - np.finfo(z.dtype).eps))
    significand, exponent = one, zero  # the running product of probabilities: one logarithm serves the strip
    for tile in range(span[0], span[1]):
        p0 = p1 = p2 = p3 = zero
        for q in range(len(u)):
            z_q = load(z, tile, q)
            p0 = p0 + spread(u[q, 0]) * z_q
            p1 = p1 + spread(u[q, 1]) * z_q
            p2 = p2 + spread(u[q, 2]) * z_q
            p3 = p3 + spread(u[q, 3]) * z_q
        t0 = least(p0, below_one) - load(marks, tile, 0)
        t1 = least(p1, below_one) - load(marks, tile, 1)
        t2 = least(p2, below_one) - load(marks, tile, 2)
        t3 = least(p3, below_one) - load(marks, tile, 3)
        r0, r1, r2, r3 = one / t0, one / t1, one / t2, one / t3
        floor = zero - one
        signed = greatest(t0, floor) * greatest(t1, floor) * greatest(t2, floor) * greatest(t3, floor)
        significand, carry = frexp(significand * greatest(signed, zero - signed))
        exponent = exponent + carry
        for row in range(_ROWS):
            store(marks, tile, row, one)
        for q in range(len(u)):
            z_q, dz_q = load(z, tile, q), load(dz, tile, q)
            dz_q = dz_q + spread(u[q, 0]) * r0 + spread(u[q, 1]) * r1 + spread(u[q, 2]) * r2 + spread(u[q, 3]) * r3
            store(dz, tile, q, dz_q)
            store(du, q, 0, load(du, q, 0) + r0 * z_q)
            store(du, q, 1, load(du, q, 1) + r1 * z_q)
            store(du, q, 2, load(du, q, 2) + r2 * z_q)
            store(du, q, 3, load(du, q, 3) + r3 * z_q)
    return float(np.log(np.float64(product(significand))) + np.log(2.0) * total(exponent))


@kernel
def aligned(blocks: int, rows: int, width: np.int64, precision: Any) -> NDArray[Any]:
    """Return zeros that begin on a cache line, so that no vector straddles two."""
    size = blocks * rows * width
    memory = np.zeros(size + WIDTH, precision)
    skip = -np.int64(memory.ctypes.data) % 64 // memory.itemsize
    return memory[skip : skip + size].reshape((blocks, rows, width))
