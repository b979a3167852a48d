"""One answer among the many: `(Z H, H⁻¹ A H⁻ᵀ)` has the same P for any invertible H whose rows sum to 1.

Of the feasible versions, lacis takes the one with the purest nodes, the largest `trace(Z Z')`. It gets there by
linear programs in `D = H - I`, inside a box that keeps `H⁻¹ A H⁻ᵀ` close to `A - D A - A D'`.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.options import MOST_PURIFIED
from lacis.idtm.pairs import FLOOR
from lacis.idtm.products import add_product, transposed

_PROGRAMS = 60
_WORK = 2**32  # programs times Q⁶
_SETTLED = 1e-4  # a step too short to matter
_TOLERANCE = 1e-8
_SAME = 1e-5
_WATCHED = 1_000  # nodes whose memberships a program keeps non-negative at first


def identifiable(z: Floats, a: Floats, *, directed: bool) -> tuple[Floats, Floats]:
    """Return the purest version of Z (types x nodes) and A that steps uphill reach. The types keep their places."""
    if not np.ptp(a):
        return z, a
    z, a = _tightened(z, a) if len(z) > MOST_PURIFIED else _purest(z, a)
    z, a = np.maximum(z, 0), np.clip(a if directed else (a + a.T) / 2, FLOOR, 1 - FLOOR)
    return z / z.sum(axis=0), a


def sides_matched(z: Floats, a: Floats, first_side: int) -> tuple[Floats, Floats]:
    """Swap two types on one side of a bipartite graph wherever that keeps P and joins each type more to itself."""
    for q, r in combinations(range(len(a)) if first_side else (), 2):
        swap = np.arange(len(a))
        swap[[q, r]] = r, q
        if a[q, r] + a[r, q] > a[q, q] + a[r, r] and np.abs(a[swap] - a[:, swap]).max() < _SAME * a.max():
            z, a = np.hstack((z[:, :first_side], z[swap, first_side:])), (a[swap] + a[:, swap]) / 2
    return z, a


def in_order(z: Floats, a: Floats) -> tuple[Floats, Floats]:
    """Put the largest type first. Of two of one size, the first is the one that holds more of the earlier nodes."""
    order = np.lexsort((z @ np.arange(z.shape[1]), -z.mean(axis=1).round(6)))
    return z[order], a[np.ix_(order, order)]


def _changed(z: Floats, a: Floats, h: Floats) -> tuple[Floats, Floats]:
    inverse = np.linalg.inv(h)
    return h.T @ z, inverse @ a @ inverse.T


def _tightened(z: Floats, a: Floats) -> tuple[Floats, Floats]:
    """Take from every node the share of each type that all nodes have."""
    shared = z.min(axis=1)
    return _changed(z, a, (np.eye(len(z)) - shared) / (1 - shared.sum())) if shared.sum() < 1 - _SETTLED else (z, a)


def _purest(z: Floats, a: Floats) -> tuple[Floats, Floats]:
    feasible, radius, last = (z, a), 0.4 / len(z), np.zeros(a.shape)
    watched = np.arange(0, z.shape[1], -(-z.shape[1] // _WATCHED))
    for _ in range(min(_PROGRAMS, max(4, _WORK // len(z) ** 6))):
        solved, step = _best_step(np.ascontiguousarray(z[:, watched]), a, z @ z.T, radius)
        if not solved:
            (z, a), radius = feasible, radius / 4
            continue
        settled = np.abs(step).max() < _SETTLED
        if settled and z is feasible[0]:
            break
        moved = _changed(z, a, np.eye(len(z)) + step)
        if len(watched) < z.shape[1] and len(missed := np.setdiff1d(_most_negative(moved[0]), watched)):
            watched = np.r_[watched, missed]
            continue
        (z, a), radius, last = moved, radius / 2 if np.vdot(step, last) < 0 else radius, step
        if min(z.min(), a.min() / a.max(), 1 - a.max()) > -10 * _TOLERANCE:
            feasible = z, a
    return feasible


def _most_negative(z: Floats) -> NDArray[np.intp]:
    lowest = np.argpartition(z, 4 * len(z), axis=1)[:, : 4 * len(z)]
    return lowest[np.take_along_axis(z, lowest, axis=1) < -5 * _TOLERANCE]


@kernel
def _best_step(z: Floats, a: Floats, slope: Floats, radius: float) -> tuple[bool, Floats]:
    """Maximise `<slope, D>` by the dual simplex method: from the box's best corner, mend the worst constraint in turn.

    D's rows sum to 0, so its diagonal is no variable. Row k of `edges` is the move that tightens constraint k alone.
    """
    types = len(z)
    size = types * types
    step, edges, prices = np.zeros((types, types)), np.zeros((size, size)), np.zeros(size)
    normal, weights, scratch = np.empty((types, types)), np.empty(size), np.empty(z.shape)
    for q in range(types):
        for r in range(types):
            if q != r:
                k, gain = q * types + r, slope[q, r] - slope[q, q]
                edges[k, k], prices[k] = np.copysign(1.0, gain), abs(gain)
                step[q, r] = radius * edges[k, k]
    for _ in range(12 * size):
        excess = _worst(z, a, step, radius, normal, scratch)
        if excess < _TOLERANCE:
            return True, step
        weights.fill(0.0)
        for q in range(types):
            for r in range(types):
                weight = normal[q, r] - normal[q, q]
                if weight:
                    for k in range(size):
                        weights[k] += weight * edges[k, q * types + r]
        leaving, least = -1, np.inf
        for k in range(size):
            if weights[k] > 1e-7 and (prices[k] + 1e-9) < least * weights[k]:
                leaving, least = k, (prices[k] + 1e-9) / weights[k]
        if leaving < 0:
            break
        edge, price = edges[leaving], prices[leaving] / weights[leaving]
        for m in range(size):
            edge[m] /= weights[leaving]
            step[m // types, m % types] -= excess * edge[m]
        for k in range(size):
            if k != leaving and weights[k]:
                weight = weights[k]
                prices[k] = max(0.0, prices[k] - price * weight)
                for m in range(size):
                    edges[k, m] -= weight * edge[m]
        prices[leaving] = price
    return False, step


@kernel
def _worst(z: Floats, a: Floats, step: Floats, radius: float, normal: Floats, scratch: Floats) -> float:
    """Complete D's diagonal. Return the largest excess of any constraint, and set `normal` to its gradient in D."""
    (types, nodes), worst, scale = z.shape, 0.0, 1e-300
    for q in range(types):
        step[q, q] = 0.0
        for r in range(types):
            step[q, q], scale = step[q, q] - (q != r) * step[q, r], max(scale, a[q, r])
    scratch.fill(0.0)
    add_product(scratch, transposed(step, np.float64(1)), z, (np.int64(0), nodes))
    for r in range(types):
        node = -1
        for i in range(nodes):
            if -z[r, i] - scratch[r, i] > worst:
                node, worst = i, -z[r, i] - scratch[r, i]
        if node >= 0:
            normal.fill(0.0)
            for q in range(types):
                normal[q, r] = -z[q, node]
        for q in range(types):
            if q != r and abs(step[q, r]) - radius > worst:
                normal.fill(0.0)
                worst, normal[q, r] = abs(step[q, r]) - radius, np.copysign(1.0, step[q, r])
            entry = a[q, r]
            for k in range(types):
                entry -= step[q, k] * a[k, r] + a[q, k] * step[r, k]
            if max(-entry, entry - 1) / scale > worst:
                normal.fill(0.0)
                worst, factor = max(-entry, entry - 1) / scale, np.copysign(1 / scale, -entry)
                for k in range(types):
                    normal[q, k] += factor * a[k, r]
                    normal[r, k] += factor * a[q, k]
    return worst
