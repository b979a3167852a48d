"""Z and A, as they cross the wire."""

from typing import Self

import numpy as np
from pydantic import model_validator

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.records import Record


class IdtmParameters(Record):
    """Z and A."""

    memberships: Floats
    connectivity: Floats

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        for field, matrix in self:
            if matrix.ndim != 2 or not matrix.size:
                raise InputError(field, f"must be a matrix, not of shape {matrix.shape}")
            if not np.isfinite(matrix).all():
                raise InputError(field, "holds NaN or infinity")
            if matrix.min() < 0 or matrix.max() > 1 + 1e-9:
                raise InputError(field, "values must lie between 0 and 1")
        sums = self.memberships.sum(axis=1)
        if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > 1e-3:
            raise InputError("memberships", f"each row must sum to 1, and one sums to {worst:.4g}")
        return self

    def check_fit(self, nodes: int, types: int, *, directed: bool, field: str = "") -> None:
        """Refuse parameters that belong to another model. `field` is the path to them."""
        for (name, matrix), rows in zip(self, (nodes, types), strict=True):
            if matrix.shape != (rows, types):
                raise InputError(field + name, f"must be {rows} x {types}, not {len(matrix)} x {matrix.shape[1]}")
        if not directed and not np.allclose(self.connectivity, self.connectivity.T):
            raise InputError(f"{field}connectivity", "must be symmetric, since the graph is undirected")
