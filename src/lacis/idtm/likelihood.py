"""The paper's log-likelihood, equation (1), and its gradients.

Kernels hold Z transposed, types x nodes, so that their inner loops run along the nodes.
"""

from typing import Any

import numpy as np

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.observed import Observed
from lacis.idtm.pairs import sum_pairs

FAST, EXACT = np.dtype(np.float32), np.dtype(np.float64)


@kernel
def log_likelihood(observed: Observed, z: Floats, a: Floats, dz: Floats, da: Floats, precision: Any) -> float:
    """Return L, and fill in `dz = R Z A' + R' Z A` and `da = Z' R Z`. A must keep `FLOOR` away from 0 and 1."""
    types, nodes = z.shape
    u, du = np.zeros((types, nodes)), np.empty((types, nodes))
    for q in range(types):
        for r in range(types):
            weight = a[q, r]
            for i in range(nodes):
                u[r, i] += weight * z[q, i]
    value = sum_pairs(observed, u, z, du, dz, precision)
    for q in range(types):
        for r in range(types):
            weight, slope = a[q, r], 0.0
            for i in range(nodes):
                dz[q, i] += weight * du[r, i]
                slope += z[q, i] * du[r, i]
            da[q, r] = slope
    if not observed.directed:
        for q in range(types):
            for r in range(q):
                da[q, r] = da[r, q] = (da[q, r] + da[r, q]) / 2
    return value


def exact_log_likelihood(observed: Observed, z: Floats, a: Floats) -> float:
    return log_likelihood(observed, z, a, np.empty(z.shape), np.empty(a.shape), EXACT)


@kernel
def negligible(value: float) -> float:
    """Return the gain on a log-likelihood that is too small to go on for. It is well above the noise of `FAST`."""
    return 2e-4 + 1e-7 * abs(value)
