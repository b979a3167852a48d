"""Products with types x nodes arrays, a cache-sized run of nodes at a time. BLAS would bring its own threads."""

from typing import Any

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
    if stop - start < WIDTH:
        for r in range(len(out)):
            for q in range(len(x)):
                for i in range(np.uint64(start), np.uint64(stop)):
                    out[r, i] += matrix[r, q] * x[q, i]
        return
    last = stop - WIDTH - (stop - start) % WIDTH
    for first in range(start, last, WIDTH):
        for r in range(len(out)):
            store(out, r, first, _with_product(out, matrix, x, r, first))
    for r in range(len(out)):  # the remainder's run overlaps the last whole one, so both are read before either is set
        whole, remainder = _with_product(out, matrix, x, r, last), _with_product(out, matrix, x, r, stop - WIDTH)
        store(out, r, last, whole)
        store(out, r, stop - WIDTH, remainder)


@kernel
def _with_product(out: Floats, matrix: Floats, x: Floats, r: int, first: int | np.int64) -> Any:
    lanes = load(out, r, first)
    for q in range(len(x)):
        lanes = lanes + spread(matrix[r, q]) * load(x, q, first)
    return lanes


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
