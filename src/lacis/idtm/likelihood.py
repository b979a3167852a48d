"""The paper's log-likelihood, equation (1), and its gradients: the one objective of every optimiser.

Kernels hold Z transposed, types x nodes, so that their inner loops run along the nodes.
"""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel
from lacis.idtm.observed import Observed
from lacis.idtm.pairs import sum_pairs
from lacis.idtm.products import add_product, cross, transposed
from lacis.idtm.series import error_bound, heavy_nodes, sum_series

FAST, EXACT = np.dtype(np.float32), np.dtype(np.float64)
_ALWAYS_EXACT = 10**7  # pairs
_REPORTED_EXACTLY = 10**9
_NOBODY = np.empty(0, np.int32)


class Terms(NamedTuple):
    """How each pair enters the likelihood."""

    observed: Observed
    kept: float  # the chance that an edge is seen: below 1 in a fold that thins the edges
    series: bool  # whether the series stands in for `log(1 - p)`...
    heavy: Ints  # ...except between these nodes,
    core: Observed  # whose graph this is


def heavy_pairs(observed: Observed) -> int:
    """Return how many pairs can be summed exactly in about the time that the series takes."""
    return 30 * (observed.edges + 4 * observed.nodes)


def needs_series(observed: Observed) -> bool:
    return observed.pairs > max(_ALWAYS_EXACT, 3 * heavy_pairs(observed))


def exact_terms(observed: Observed, kept: float = 1.0) -> Terms:
    return Terms(observed, kept, False, _NOBODY, observed)


def series_terms(observed: Observed, heavy: Ints, kept: float = 1.0) -> Terms:
    return Terms(observed, kept, True, heavy, observed.among(heavy))


def terms_near(observed: Observed, z: Floats, a: Floats, kept: float = 1.0) -> Terms:
    """Return the terms that suit a graph's size, and parameters near these."""
    if not needs_series(observed):
        return exact_terms(observed, kept)
    most = isqrt(heavy_pairs(observed) * (2 - observed.directed))
    return series_terms(observed, heavy_nodes(z, a, most), kept)


@kernel
def log_likelihood(terms: Terms, z: Floats, a: Floats, dz: Floats, da: Floats, work: Floats, precision: Any) -> float:
    """Return L, and fill in `dz = R Z A' + R' Z A` and `da = Z' R Z`. A must keep `FLOOR` away from 0 and 1.

    `work` is scratch for two arrays like z.
    """
    (types, nodes), u, du = z.shape, work[0], work[1]
    everyone, turned = (np.int64(0), nodes), transposed(a, terms.kept)
    u.fill(0.0)
    add_product(u, turned, z, everyone)
    if terms.series:
        value = sum_series(terms.observed, u, z, du, dz) + _heavy_correction(terms, u, z, du, dz, precision)
    else:
        value = sum_pairs(terms.observed, u, z, du, dz, precision)
    add_product(dz, transposed(turned, np.float64(1)), du, everyone)
    slopes = cross(z, du, everyone)
    for q in range(types):
        for r in range(types):
            da[q, r] = terms.kept * (slopes[q, r] if terms.observed.directed else (slopes[q, r] + slopes[r, q]) / 2)
    return value


@kernel
def _heavy_correction(terms: Terms, u: Floats, z: Floats, du: Floats, dz: Floats, precision: Any) -> float:
    """Between heavy nodes, swap the series for the exact sum."""
    own = np.empty((6, len(z), len(terms.heavy)))
    for q in range(len(z)):
        for k, i in enumerate(terms.heavy):
            own[0, q, k], own[1, q, k] = u[q, i], z[q, i]
    value = sum_pairs(terms.core, own[0], own[1], own[2], own[3], precision)
    value -= sum_series(terms.core, own[0], own[1], own[4], own[5])
    for q in range(len(z)):
        for k, i in enumerate(terms.heavy):
            du[q, i] += own[2, q, k] - own[4, q, k]
            dz[q, i] += own[3, q, k] - own[5, q, k]
    return value


def evaluate(terms: Terms, z: Floats, a: Floats) -> tuple[float, Floats, Floats]:
    """Return L, dz and da, in double precision."""
    dz, da = np.empty(z.shape), np.empty(a.shape)
    return log_likelihood(terms, z, a, dz, da, np.empty((2, *z.shape)), EXACT), dz, da


def reported(observed: Observed, z: Floats, a: Floats) -> tuple[float, float]:
    """Return L and a bound on its error. It is exact wherever one pass over all pairs is affordable."""
    terms = exact_terms(observed) if observed.pairs <= _REPORTED_EXACTLY else terms_near(observed, z, a)
    return evaluate(terms, z, a)[0], error_bound(observed, z, a, terms.heavy) if terms.series else 0.0


@kernel
def negligible(value: float) -> float:
    """Return the gain on a log-likelihood that is too small to go on for. It is well above the noise of `FAST`."""
    return 2e-4 + 1e-7 * abs(value)
