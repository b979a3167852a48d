"""The likelihood as a function of free variables: `z = v² / |v|²` and `a = sin² t`.

These keep every constraint, and a maximum on the boundary is an ordinary smooth one. The vector x holds v, then t.
"""

from math import factorial
from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.likelihood import FAST, Terms, log_likelihood
from lacis.idtm.pairs import FLOOR

_FACTORS = 16  # memberships of a node that multiply without underflow
_SINE_SERIES = tuple((-1) ** k / factorial(2 * k + 1) for k in range(9, -1, -1))
_TINY = 1e-12  # keeps memberships clear of subnormal numbers, on which processors are slow


class Objective(NamedTuple):
    """What is maximised, with the arrays that each evaluation overwrites."""

    terms: Terms
    smoothing: float
    slack: float
    z: Floats
    a: Floats
    work: Floats  # for three arrays like z


def to_roots(z: Floats, a: Floats) -> Floats:
    """Exactly at 1, a probability would have no slope for `release` to read."""
    return np.concatenate((np.sqrt(z).ravel(), np.arcsin(np.sqrt(np.minimum(a, 1 - FLOOR))).ravel()))


@kernel
def _reduced(angle: float) -> float:
    """Return the angle within ±π/2 that differs by a multiple of π."""
    return float(angle - np.pi * np.rint(angle * (1 / np.pi)))


@kernel
def _sine(angle: float) -> float:
    """Return the sine, but for its sign, of any angle. Unlike the C library's, this lets a loop vectorise."""
    rest, series = _reduced(angle), 0.0
    for coefficient in _SINE_SERIES:
        series = series * rest * rest + coefficient
    return float(series * rest)


@kernel
def from_roots(x: Floats, z: Floats, a: Floats) -> Floats:
    """Fill in Z and A, and return each node's `1 / |v|²`."""
    types, nodes = z.shape
    inverse = np.zeros(nodes)
    for q in range(types):
        v = x[q * nodes :]
        for i in range(nodes):
            z[q, i] = v[i] * v[i] + _TINY
            inverse[i] += z[q, i]
    for i in range(nodes):
        inverse[i] = 1 / inverse[i]
    for q in range(types):
        for i in range(nodes):
            z[q, i] *= inverse[i]
    angles, flat = x[z.size :], a.reshape(-1)
    for k in range(len(flat)):
        flat[k] = FLOOR + (1 - 2 * FLOOR) * _sine(angles[k]) ** 2
    return inverse


@kernel
def normalise(x: Floats, z: Floats, a: Floats) -> None:
    """Give each node's v, whose length drifts freely, length 1 again."""
    from_roots(x, z, a)
    for k, membership in enumerate(z.flat):
        x[k] = np.sqrt(membership)


@kernel
def objective(goal: Objective, x: Floats, gradient: Floats, scale: Floats) -> float:
    """Return L plus any smoothing. Fill in Z, A, the gradient, and as `scale` a rough inverse of each curvature.

    The curvature of v grows with the expected degrees of the type and of the node, and that of t with the pairs
    between its two types. Each also grows with its slope, which is what bends a variable held at the boundary.
    """
    z, a, smoothing, observed = goal.z, goal.a, goal.smoothing, goal.terms.observed
    types, nodes = z.shape
    inverse, dz, da = from_roots(x, z, a), goal.work[2], np.empty((types, types))
    value = log_likelihood(goal.terms, z, a, dz, da, goal.work, FAST)
    if smoothing:
        value += _smooth(smoothing, z, a, dz, da)
    share = (1.0 if observed.directed else 0.5) * (0.5 if observed.first_side else 1.0)
    sizes, type_degree, degree, mean_dz = np.zeros(types), np.zeros(types), np.zeros(nodes), np.zeros(nodes)
    for q in range(types):
        size = 0.0
        for i in range(nodes):
            size += z[q, i]
        sizes[q] = size
    angles, t_gradient, slopes = x[z.size :], gradient[z.size :], da.reshape(-1)
    for k in range(len(angles)):
        rest = _reduced(angles[k])
        t_gradient[k] = slopes[k] * 2 * _sine(rest) * abs(_sine(np.pi / 2 - rest))  # sin 2t
    for q in range(types):
        t_scale = scale[z.size + q * types :]
        for r in range(types):
            type_degree[q] += share * (a[q, r] + a[r, q]) * sizes[r]
        for r in range(types):
            bend = 1 + share * sizes[q] * sizes[r] + 2 * abs(da[q, r]) + 2 * smoothing / (a[q, r] * (1 - a[q, r]))
            t_scale[r] = 1 / bend
        for i in range(nodes):
            degree[i] += z[q, i] * type_degree[q]
            mean_dz[i] += z[q, i] * dz[q, i]
    for q in range(types):
        v, v_gradient, v_scale, base = x[q * nodes :], gradient[q * nodes :], scale[q * nodes :], 1 + type_degree[q]
        for i in range(nodes):
            slope = dz[q, i] - mean_dz[i]
            v_gradient[i] = 2 * v[i] * slope * inverse[i]
            v_scale[i] = z[q, i] / (((base + degree[i] / 2 + 2 * abs(slope)) * z[q, i] + 2 * smoothing) * inverse[i])
    return value


@kernel
def _smooth(weight: float, z: Floats, a: Floats, dz: Floats, da: Floats) -> float:
    """Return `weight * (Σ log z + Σ log a(1 - a))`, and add to its gradients."""
    types, nodes = z.shape
    value, product, spreads = 0.0, np.ones(nodes), np.empty((types, types))
    for q in range(types):
        for i in range(nodes):
            dz[q, i] += weight / z[q, i]
            product[i] *= z[q, i]
        if q % _FACTORS == _FACTORS - 1 or q == types - 1:
            value += _sum_of_logs(product)
            product.fill(1.0)
        for r in range(types):
            spreads[q, r] = a[q, r] * (1 - a[q, r])
            da[q, r] += weight * (1 - 2 * a[q, r]) / spreads[q, r]
    value += _sum_of_logs(spreads.reshape(-1))
    return weight * value


@kernel
def _sum_of_logs(factors: Floats) -> float:
    """Take one logarithm for as many factors as multiply without underflow."""
    value, product = 0.0, 1.0
    for factor in factors:
        product *= factor
        if product < 1e-100:
            value, product = value + np.log(product), 1.0
    return float(value + np.log(product))


@kernel
def release(x: Floats, gradient: Floats, scale: Floats, memberships: int, share: float, out: Floats) -> float:
    """Set `out` to x with the variables that are stuck at the boundary moved inward. Return the gain to first order.

    A variable at distance w from the boundary has slope `2 w pull`, which vanishes with w however hard the likelihood
    pulls on z or a. So this steps in w² instead, by `share` of what the curvature suggests.
    """
    promised = 0.0
    for k in range(len(x)):
        w = x[k] if k < memberships else np.tan(2 * x[k]) / 2  # t meets a boundary at each multiple of π/2
        pull = gradient[k] / (2 * w)
        step, out[k] = share * pull * scale[k], x[k]
        if step > w * w:
            out[k] += np.copysign(np.sqrt(w * w + step), w) - w
            promised += pull * step
    return promised
