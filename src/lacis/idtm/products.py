"""Products with types x nodes arrays, a cache-sized run of nodes at a time. BLAS would bring its own threads."""

import numpy as np

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.lanes import WIDTH, load, spread, store

_RUN = 512

Span = tuple[int | np.int64, int | np.int64]  # a bare 0 in a kernel would compile its callee a second time


@kernel
def add_product(out: Floats, matrix: Floats, x: Floats, span: Span) -> None:
    """Add `matrix @ x` to `out`, in a span of columns."""
    start, stop = span
    whole = stop - (stop - start) % WIDTH
    for first in range(start, whole, WIDTH):
        for r in range(len(out)):
            lanes = load(out, r, first)
            for q in range(len(x)):
                lanes = lanes + spread(matrix[r, q]) * load(x, q, first)
            store(out, r, first, lanes)
    for r in range(len(out)):
        for q in range(len(x)):
            weight = matrix[r, q]
            for i in range(np.uint64(whole), np.uint64(stop)):
                out[r, i] += weight * x[q, i]


@kernel
def cross(x: Floats, y: Floats, span: Span) -> Floats:
    """Return `x @ y.T`, over a span of columns."""
    out = np.zeros((len(x), len(y)))
    for first in range(span[0], span[1], _RUN):
        for q in range(len(x)):
            for r in range(len(y)):
                total = 0.0
                for i in range(np.uint64(first), np.uint64(min(first + _RUN, span[1]))):
                    total += x[q, i] * y[r, i]
                out[q, r] += total
    return out


@kernel
def transposed(matrix: Floats, factor: float) -> Floats:
    """Return `factor * matrix.T`, in C order."""
    out = np.empty((matrix.shape[1], len(matrix)))
    for q in range(len(matrix)):
        for r in range(len(out)):
            out[r, q] = factor * matrix[q, r]
    return out
