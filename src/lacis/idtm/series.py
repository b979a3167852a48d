"""The sum over all pairs in time that grows with nodes plus edges, for graphs whose probabilities are mostly small.

Each pair with no edge gives `-p - p²/2` in place of `log(1 - p)`. Over all pairs those terms factor:
`Σ p = (Σ u)·(Σ z)` and `Σ p² = <U'U, Z'Z>`. The edges, the unobserved pairs and the loops are then taken out singly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel
from lacis.idtm.neighbours import AHEAD, read_sums, to_cells
from lacis.idtm.observed import Observed
from lacis.idtm.products import Span, add_product, cross, transposed
from lacis.lanes import SHORT, load_short, prefetch, spread_short, store, total

_LIGHT = 0.05  # the series is close enough for a node that has no higher probability
_ROUNDING = 1e-6  # the most that single precision can cost a listed pair


@kernel
def sum_series(observed: Observed, u: Floats, z: Floats, du: Floats, dz: Floats) -> float:
    """Return the series' log-likelihood when `p[i, j] = u[:, i] · z[:, j]`, and fill in its gradients du and dz."""
    nodes = z.shape[1]
    cells = to_cells(z)
    value = _listed(observed, u, cells, du)
    read_sums(cells, dz)
    zero = np.int64(0)
    if not observed.first_side:
        share = 1.0 if observed.directed else 0.5
        return value + _block(u, z, du, dz, (zero, nodes), (zero, nodes), share) + _loops(u, z, du, dz, share)
    first, second, share = (zero, observed.first_side), (observed.first_side, nodes), np.float64(1)
    value += _block(u, z, du, dz, first, second, share)
    return value + _block(u, z, du, dz, second, first, share) if observed.directed else value


@kernel
def _listed(observed: Observed, u: Floats, cells: NDArray[Any], du: Floats) -> float:
    """Return `Σ log p` over the edges, less the series over the edges and the unobserved pairs."""
    types, blocks, last = len(u), cells.shape[1] // 2, len(observed.targets) - 1
    own, value, product = np.zeros((2, blocks, SHORT), np.float32), 0.0, 1.0
    zero = spread_short(np.float32(0))
    for i in range(len(cells)):
        for q in range(types):
            own[0, q // SHORT, q % SHORT] = u[q, i]
        for block in range(blocks):
            store(own, 1, block, zero)
        for edge in range(observed.offsets[i], observed.offsets[i + 1]):
            ahead = np.int64(observed.targets[np.uint64(min(edge + AHEAD, last))])
            for block in range(0, 2 * blocks, 2):
                prefetch(cells, ahead, block)
            j, lanes = np.int64(observed.targets[np.uint64(edge)]), zero
            for block in range(blocks):
                lanes = lanes + load_short(own, 0, block) * load_short(cells, j, block)
            p = total(lanes)
            value, product = value + p * (1 + 0.5 * p), product * p
            if product < 1e-250:
                value, product = value + np.log(product), 1.0
            r = spread_short(np.float32(1) / p + np.float32(1) + p)
            for block in range(blocks):
                store(own, 1, block, load_short(own, 1, block) + r * load_short(cells, j, block))
                store(cells, j, blocks + block, load_short(cells, j, blocks + block) + r * load_short(own, 0, block))
        for q in range(types):
            du[q, i] = own[1, q // SHORT, q % SHORT]
        for pair in range(observed.hidden_offsets[i], observed.hidden_offsets[i + 1]):
            j, chance = np.int64(observed.hidden_targets[pair]), 0.0
            for q in range(types):
                chance += u[q, i] * cells[j, q // SHORT, q % SHORT]
            value += chance * (1 + chance / 2)
            for q in range(types):
                du[q, i] += (1 + chance) * cells[j, q // SHORT, q % SHORT]
                cells[j, blocks + q // SHORT, q % SHORT] += (1 + chance) * u[q, i]
    return float(value + np.log(product))


@kernel
def _block(u: Floats, z: Floats, du: Floats, dz: Floats, rows: Span, columns: Span, share: float) -> float:
    """Return a share of the series over a block of P, and add to its gradients."""
    uu, zz, value = cross(u, u, rows), cross(z, z, columns), 0.0
    add_product(du, transposed(zz, -share), u, rows)
    add_product(dz, transposed(uu, -share), z, columns)
    for q in range(len(u)):
        u_sum = z_sum = 0.0
        for i in range(np.uint64(rows[0]), np.uint64(rows[1])):
            u_sum += u[q, i]
        for j in range(np.uint64(columns[0]), np.uint64(columns[1])):
            z_sum += z[q, j]
            dz[q, j] -= share * u_sum
        for i in range(np.uint64(rows[0]), np.uint64(rows[1])):
            du[q, i] -= share * z_sum
        value += u_sum * z_sum
        for r in range(len(u)):
            value += uu[q, r] * zz[q, r] / 2
    return -share * value


@kernel
def _loops(u: Floats, z: Floats, du: Floats, dz: Floats, share: float) -> float:
    """Give back the series on the diagonal of P."""
    types, nodes = z.shape
    p, value = np.zeros(nodes), 0.0
    for q in range(types):
        for i in range(nodes):
            p[i] += u[q, i] * z[q, i]
    for q in range(types):
        for i in range(nodes):
            du[q, i] += share * (1 + p[i]) * z[q, i]
            dz[q, i] += share * (1 + p[i]) * u[q, i]
    for i in range(nodes):
        value += p[i] * (1 + p[i] / 2)
    return share * value


def heavy_nodes(z: Floats, a: Floats, most: int) -> Ints:
    """Return, in rising order, at most this many nodes: those on whose pairs the series can err the most."""
    (reach_out, squares_out), (reach_in, squares_in) = (_row_sizes(z, way, z @ z.T) for way in (a, a.T))
    heavy = np.flatnonzero(np.maximum(reach_out, reach_in) > _LIGHT)
    errors = (reach_out * squares_out + reach_in * squares_in)[heavy]
    return np.sort(heavy[np.argsort(-errors, kind="stable")[:most]]).astype(np.int32)


def error_bound(observed: Observed, z: Floats, a: Floats, heavy: Ints) -> float:
    """Bound what the series misses on the pairs that have a light node.

    The remainder over p² rises with p. So a row misses at most its `Σ p²` times that ratio at its highest p.
    """
    light, bound = np.delete(z, heavy, axis=1), 0.0
    for way, partners in ((a, z), (a.T, z[:, heavy])):
        p, squares = _row_sizes(light, way, partners @ partners.T)
        ratio = np.where(p < 0.1, p / (3 - 3 * p), (-np.log1p(-p) - p - p * p / 2) / (p * p))
        bound += float(ratio @ squares)
    return bound / (2 - observed.directed) + _ROUNDING * (observed.edges + len(observed.hidden_targets))


def _row_sizes(z: Floats, a: Floats, moments: Floats) -> tuple[Floats, Floats]:
    """Return for each row of P a bound on its entries, and their sum of squares over partners with these moments."""
    u = a.T @ z
    return u.max(axis=0), np.einsum("qi,qi->i", moments @ u, u)
